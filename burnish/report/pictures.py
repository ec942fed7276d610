"""Save a figure where the user asks."""

from pathlib import Path

from matplotlib.figure import Figure

from burnish.errors import BadInput, writing


def save(figure: Figure, path: Path) -> None:
    if not (maker := {".svg": "Creator", ".png": "Software"}.get(path.suffix.lower())):
        raise BadInput(f"{path}: a picture's name ends in .svg or .png")
    with writing(path):
        figure.savefig(path, dpi=120, metadata={maker: None})
