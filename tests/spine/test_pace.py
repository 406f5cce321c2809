import fakeredis

from worker.tasks.pace import RETRY_WITHOUT_REDIS, RedisPace


def two_workers():
    server = fakeredis.FakeServer()
    return server, *(RedisPace(fakeredis.FakeRedis(server=server)) for _ in range(2))


def test_a_turn_is_shared_by_all_workers_and_holds_up_no_other_host():
    _, first, second = two_workers()
    assert first.take("slow.example", 600) == 0
    assert 500 < second.take("slow.example", 600) <= 600
    assert second.take("other.example", 600) == 0


def test_a_hold_stops_even_an_unpaced_service_and_is_never_shortened():
    _, first, second = two_workers()
    assert [first.take("service", 0), second.take("service", 0)] == [0, 0]
    first.hold("service", 600)
    first.hold("service", 1)
    assert second.take("service", 0) > 500


def test_without_redis_nobody_takes_a_turn():
    server, first, _ = two_workers()
    server.connected = False
    assert first.take("host.example", 1) == RETRY_WITHOUT_REDIS
