"""LoRA adapters: each a standard PEFT folder, named by its content."""

import os
import shutil
from collections.abc import Callable, Iterable
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

from burnish.errors import BadInput
from burnish.storage.home import Home

FILES = ("adapter_config.json", "adapter_model.safetensors")
LEARNT = "learnt.txt"
"""The keys of the rows that it was trained on, by which they are kept away from the gate."""


def name_of(folder: Path) -> str:
    return blake2b((folder / FILES[1]).read_bytes(), digest_size=8).hexdigest()


def keep_adapter(home: Home, write: Callable[[Path], None], learnt: Iterable[str]) -> str:
    """It is there whole or not at all."""
    home.adapters.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=home.adapters, prefix=".") as outer:
        write(draft := Path(outer, "draft"))
        (draft / LEARNT).write_text("\n".join(sorted(learnt)))
        for path in draft.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        with home.lock("adapter", name := name_of(draft)):
            if not (home.adapters / name).exists():
                draft.rename(home.adapters / name)
    return name


def whole(folder: Path, name: str) -> Path:
    """PEFT would look for a missing file on the hub."""
    if not all((folder / file).is_file() for file in FILES) or name_of(folder) != name:
        raise BadInput(f"{folder}: should hold the adapter {name}, which is missing or changed")
    return folder


def stored(home: Home, name: str) -> Path:
    return whole(home.adapters / name, name)


def learnt_keys(home: Home, name: str) -> set[str]:
    return set((stored(home, name) / LEARNT).read_text().split())


def copy_adapter(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for file in FILES:
        shutil.copyfile(source / file, target / file)
