"""A real CalDAV server on loopback, with the user kim."""

import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from tests.support.ports import reserved_port

PASSWORD = "app-pässword"


@contextmanager
def radicale(folder):
    """Gives a client that is signed in as kim."""
    address = f"127.0.0.1:{reserved_port()}"
    (folder / "users").write_text(f"kim:{PASSWORD}", "utf-8")
    options = {
        "config": "",
        "server-hosts": address,
        "auth-type": "htpasswd",
        "auth-htpasswd-filename": folder / "users",
        "auth-htpasswd-encryption": "plain",
        "auth-delay": 0,
        "storage-filesystem-folder": folder / "collections",
        "logging-level": "error",
    }
    server = subprocess.Popen([sys.executable, "-m", "radicale", *(f"--{k}={v}" for k, v in options.items())])
    try:
        with httpx.Client(base_url=f"http://{address}", auth=("kim", PASSWORD), timeout=60) as client:
            while not _answers(client):
                assert server.poll() is None
                time.sleep(0.05)
            yield client
    finally:
        server.terminate()
        server.wait()


def _answers(client):
    try:
        return client.request("PROPFIND", "/kim/").status_code == 207
    except httpx.ConnectError:
        return False
