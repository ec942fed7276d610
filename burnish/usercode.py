"""Import the Python files that users keep beside their task and graph files."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from burnish.digest import digest
from burnish.errors import BadInput


def load_module(name: str, folder: Path) -> ModuleType:
    """Load `folder/name.py` afresh, so that edits count in a notebook; else import the name."""
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    path = folder / f"{name}.py"
    try:
        spec = spec_from_file_location(f"burnish_user_{digest(str(path.resolve()))}", path)
        if spec is None or not path.is_file():
            return import_module(name)
        module = sys.modules[spec.name] = module_from_spec(spec)
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    except Exception as error:
        raise BadInput(f"{path}: cannot be imported: {type(error).__name__}: {error}") from error
    return module


def source_of(module: ModuleType) -> str:
    """A digest of a module's file, by which a resumed run notices an edit."""
    return digest(Path(module.__file__).read_bytes().hex() if module.__file__ else module.__name__)
