"""Certificates for servers on loopback."""

import subprocess
from shutil import which

import pytest


def self_signed(folder, name):
    """The certificate's and the key's paths. `name` is like `DNS:site.test` or `IP:127.0.0.1`."""
    if not which("openssl"):
        pytest.skip("openssl makes the certificate")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={name}"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key
