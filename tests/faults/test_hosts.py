"""Workers on other hosts: network namespaces that see no folder of the workspace's and have no way out."""

import ctypes
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from tests.faults.conftest import Night
from tests.support.home import until

HUB = "10.77.0.1"


class Network:
    """A hub namespace with a bridge. The tests' loopback servers are relayed to the hub's address."""

    def __init__(self):
        self.hub, self.hosts, self._listeners = f"hub-{uuid4().hex[:8]}", [], []

    def ip(self, namespace, *commands):
        subprocess.run(["ip", "-n", namespace, "-batch", "-"], input="\n".join(commands), text=True, check=True)

    def build(self):
        if os.geteuid() or not shutil.which("ip") or subprocess.run(["ip", "netns", "add", self.hub]).returncode:
            pytest.skip("network namespaces need root and iproute2")
        # Without an address of its own a bridge takes a port's, and cutting that port off would silence the others.
        bridge = "link add hub address 02:00:00:00:00:01 type bridge"
        self.ip(self.hub, bridge, f"addr add {HUB}/24 dev hub", "link set hub up")

    def add_host(self):
        number, name = len(self.hosts) + 2, f"{self.hub}-{len(self.hosts)}"
        subprocess.run(["ip", "netns", "add", name], check=True)
        self.hosts.append(name)
        self.ip(
            self.hub, f"link add v{number} type veth peer name eth netns {name}", f"link set v{number} master hub up"
        )
        self.ip(name, f"addr add 10.77.0.{number}/24 dev eth", "link set eth up", "link set lo up")
        return name

    def cut_off(self, name):
        self.ip(self.hub, f"link set v{self.hosts.index(name) + 2} nomaster")

    def relay(self, url):
        def listen_in_hub():
            with open(f"/run/netns/{self.hub}") as namespace:  # noqa: PTH123
                assert ctypes.CDLL(None).setns(namespace.fileno(), 0) == 0
            return socket.create_server((HUB, port), backlog=256)

        def copy(source, sink):
            with suppress(OSError), sink:
                while data := source.recv(65536):
                    sink.sendall(data)
                sink.shutdown(socket.SHUT_RDWR)

        def accept():
            with suppress(OSError):
                while near := listener.accept()[0]:
                    far = socket.create_connection(("127.0.0.1", port))
                    for ends in ((near, far), (far, near)):
                        ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        threading.Thread(target=copy, args=ends, daemon=True).start()

        port = urlsplit(url).port
        with ThreadPoolExecutor(1) as thread:  # only that thread enters the namespace
            listener = thread.submit(listen_in_hub).result()
        self._listeners.append(listener)
        threading.Thread(target=accept, daemon=True).start()
        return url.replace("127.0.0.1", HUB)

    def remove(self):
        for listener in self._listeners:
            listener.shutdown(socket.SHUT_RDWR)
            listener.close()
        for name in (*self.hosts, self.hub):
            subprocess.run(["ip", "netns", "delete", name], check=True)


@pytest.fixture
def network():
    made = Network()
    made.build()
    yield made
    made.remove()


def test_the_night_finishes_when_one_of_two_hosts_is_cut_off(network, home, web, db):
    web.url = network.relay(web.url)
    night = Night(home, web)
    remote = {name: network.relay(home.settings[name]) for name in ("NIGHTDESK_DATABASE_URL", "NIGHTDESK_BROKER_URL")}
    remote |= {"NIGHTDESK_ALLOW_NETWORKS": f"{HUB}/32", "HF_HUB_OFFLINE": "1"}
    hide_workspace = ["sh", "-c", 'mount -t tmpfs none "$0" && cd "$0" && exec "$@"', home.root]

    def start_worker():
        host = network.add_host()
        settings = [f"{name}={value}" for name, value in remote.items()]
        home.start("worker", prefix=["ip", "netns", "exec", host, *hide_workspace, "env", *settings])
        return host

    first = start_worker()
    home.start("scheduler")
    night.drop()
    night.halfway(db)
    start_worker()
    until(lambda: db.value("SELECT count(*) FROM worker WHERE queue <> 'scheduler'") == 4)
    network.cut_off(first)
    night.go_on()
    night.assert_finished(db)
