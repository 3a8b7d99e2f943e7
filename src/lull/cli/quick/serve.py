"""`lull serve`. It runs all day, and Typer would stay in its memory."""

from lull.cli.quick.arguments import Parser
from lull.errors import BadInput

HOST, PORT, HIGHEST_PORT = "127.0.0.1", 5855, 65535


def parser() -> Parser:
    parser = Parser("serve")
    parser.add_argument("--host", default=HOST)
    parser.add_argument("--port", type=int, default=PORT)
    parser.add_argument("--no-desktop", action="store_true")
    return parser


def main(arguments: list[str]) -> None:
    serve(**vars(parser().parse_args(arguments)))


def serve(host: str, port: int, no_desktop: bool) -> None:
    from lull.web import server

    if not 0 <= port <= HIGHEST_PORT:
        raise BadInput(f"--port: it must be from 0 to {HIGHEST_PORT}")
    server.serve(host, port, with_desktop=not no_desktop)
