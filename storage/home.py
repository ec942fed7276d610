"""The history folder: its layout, format version and locks."""

import os
import secrets
from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from burnish.digest import digest
from burnish.errors import BadInput
from burnish.storage.schema import FORMAT


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


class Home:
    """Reading never creates the folder."""

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = (
            Path(path or os.environ.get("BURNISH_HOME") or ".burnish").expanduser().resolve()
        )
        self._marker = self.path / "FORMAT"
        if self._marker.exists() and (found := self._marker.read_text().strip()) != str(FORMAT):
            raise BadInput(
                f"{self._marker}: this history has format {found}, and this Burnish reads format "
                f"{FORMAT}; upgrade Burnish, or set BURNISH_HOME to another folder"
            )

    def create(self) -> None:
        if self._marker.exists():
            return
        try:
            if not self.path.exists():
                self.path.mkdir(parents=True, exist_ok=True)
                (self.path / ".gitignore").write_text("# History holds your rows.\n*\n")
            for folder in ("tables", "locks", "checkpoints"):
                (self.path / folder).mkdir(exist_ok=True)
            draft = self._marker.with_suffix(f".{secrets.token_hex(4)}")
            draft.write_text(f"{FORMAT}\n")
            draft.replace(self._marker)
        except OSError as error:
            raise BadInput(
                f"{self.path}: cannot hold the history: {error.strerror}; set BURNISH_HOME"
            ) from None

    def table(self, name: str) -> Path:
        return self.path / "tables" / name

    def segments(self, table: str, run_id: str | None = None) -> list[Path]:
        """One file per attempt, from one listing. A sealed file stands in for its journal."""
        folder = self.table(table)
        paths = sorted(folder.iterdir()) if folder.exists() else []
        by_stem = {path.stem: path for path in paths if path.suffix in (".jsonl", ".parquet")}
        return [path for path in by_stem.values() if run_id in (None, run_of(path))]

    def checkpoint(self, run_id: str) -> Path:
        return self.path / "checkpoints" / f"{run_id}.sqlite"

    def lock(self, kind: str, name: str) -> BaseFileLock:
        """An operating-system lock, which a killed process releases."""
        return FileLock(self.path / "locks" / f"{kind}-{digest(name)}", thread_local=False)

    def is_running(self, run_id: str) -> bool:
        try:
            with self.lock("run", run_id).acquire(timeout=0):
                return False
        except Timeout:
            return True
        except PermissionError:  # A read-only copy of a history.
            return False


def run_of(segment: Path) -> str:
    """Segments are named RUN.ATTEMPT.jsonl, and RUN.ATTEMPT.parquet once sealed."""
    return segment.stem.rpartition(".")[0]
