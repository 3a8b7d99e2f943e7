"""A port for a program that cannot say which one it chose."""

import socket


def reserved_port():
    """It is left in TIME_WAIT, so no other test is given it meanwhile, but a server with SO_REUSEADDR can take it."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()
        return server.getsockname()[1]
