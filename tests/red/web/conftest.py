import socket

import pytest


@pytest.fixture
def stays_in_the_lab(monkeypatch):
    """For tests that press every button: only servers that the test itself runs can be reached."""
    ours, bind, connect, resolve = (
        set(),
        socket.socket.bind,
        socket.socket.connect,
        socket.getaddrinfo,
    )

    def binding(self, address):
        bind(self, address)
        ours.add(self.getsockname())

    def connecting(self, address):
        if address not in ours:
            raise ConnectionRefusedError(f"{address} is not in the lab")
        connect(self, address)

    def resolving(host, *more, **named):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, f"{host} is not in the lab")
        return resolve(host, *more, **named)

    monkeypatch.setattr(socket.socket, "bind", binding)
    monkeypatch.setattr(socket.socket, "connect", connecting)
    monkeypatch.setattr(socket, "getaddrinfo", resolving)
