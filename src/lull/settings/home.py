"""Where Lull keeps its files."""

import os
from pathlib import Path
from typing import BinaryIO, NamedTuple


class Home(NamedTuple):
    """The folders for settings and for data, and the path of each file in them. LULL_HOME makes them one."""

    config_dir: Path
    data_dir: Path

    @classmethod
    def find(cls) -> "Home":
        if folder := os.environ.get("LULL_HOME"):
            return cls.at(Path(folder).expanduser().absolute())
        import platformdirs

        folders = platformdirs.PlatformDirs("lull", appauthor=False)
        return cls(folders.user_config_path, folders.user_data_path)

    @classmethod
    def at(cls, folder: Path) -> "Home":
        return cls(folder, folder)

    def create(self) -> None:
        for folder in self:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def resolve(self, path: str) -> Path:
        """A path from config.toml, which counts from that file's folder."""
        return self.config_dir / os.path.expanduser(path)  # noqa: PTH111 (pathlib raises on ~typo)

    @property
    def config(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def soul(self) -> Path:
        return self.config_dir / "soul.md"

    @property
    def database(self) -> Path:
        return self.data_dir / "lull.db"

    @property
    def token(self) -> Path:
        return self.data_dir / "token"

    @property
    def secrets(self) -> Path:
        return self.data_dir / "secrets.json"

    @property
    def address(self) -> Path:
        """Holds the running server's URL."""
        return self.data_dir / "address"

    @property
    def lock(self) -> Path:
        return self.data_dir / "lock"

    @property
    def agent_reports(self) -> Path:
        return self.data_dir / "agent-reports"

    @property
    def outbox(self) -> Path:
        """Messages that were sent while no server ran."""
        return self.data_dir / "outbox"


def file_version(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file does. None if it is not there, which reading it will explain."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def open_private(path: Path) -> BinaryIO:
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def write_private(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, readable by its owner alone."""
    path = path.resolve()  # A config.toml that links into a dotfiles repo stays a link.
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with open_private(draft) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
