"""Run the lessons and store their outputs, and regenerate the practice notebooks from the banks.

Usage: python tools/refresh.py [aula01 ...]
"""

import re
import sys
from base64 import b64decode
from functools import cache
from io import BytesIO
from pathlib import Path

import nbformat
import numpy as np
from nbclient import NotebookClient
from PIL import Image, ImageFilter

from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.notebooks import notebook, practice_notebook

LESSONS = Path(__file__).resolve().parent.parent / "lessons"
PNG = re.compile(r"iVBORw0KGgo[A-Za-z0-9+/=]+")  # a PNG file in base64
UNSEEN = 12  # of 255 levels: the largest difference of colour that a new palette or smoother edges may cause


@cache
def pixels(png: str) -> np.ndarray:
    """An image, slightly blurred so that the smoothing of one edge does not count as a change."""
    image = Image.open(BytesIO(b64decode(png))).convert("RGB")
    return np.asarray(image.filter(ImageFilter.BoxBlur(1)))


def look_the_same(first: str, second: str) -> bool:
    a, b = pixels(first), pixels(second)
    return a.shape == b.shape and bool((np.maximum(a, b) - np.minimum(a, b)).max() <= UNSEEN)


def with_stored_images(new: str, stored: str) -> str:
    """A notebook's text, in which each image that looks like a stored one is that stored image.

    Images are most of the repository's history, and their bytes vary with the libraries' versions.
    """
    images = PNG.findall(stored)

    def kept(match: re.Match[str]) -> str:
        if match[0] in images:
            return match[0]
        return next((image for image in images if look_the_same(image, match[0])), match[0])

    return PNG.sub(kept, new)


def fold_drawing_code(cell: nbformat.NotebookNode) -> None:
    """On the site, a lesson folds the code of each cell that draws a figure."""
    tags = [tag for tag in cell.metadata.pop("tags", []) if tag != "hide-input"]
    if any("image/png" in output.get("data", {}) for output in cell.get("outputs", [])):
        tags.append("hide-input")
    if tags:
        cell.metadata["tags"] = tags


def pass_on_alt_text(cell: nbformat.NotebookNode) -> None:
    """The site reads a figure's alt text from its cell, where ``plots.show`` cannot put it."""
    cell.metadata.pop("mystnb", None)
    for output in cell.get("outputs", []):
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            cell.metadata["mystnb"] = {"image": {"alt": alt}}


def run(book: nbformat.NotebookNode, folder: Path) -> None:
    resources = {"metadata": {"path": folder}}
    NotebookClient(
        book, kernel_name="python3", record_timing=False, coalesce_streams=True, resources=resources
    ).execute()
    book.metadata = notebook([])["metadata"]  # nothing about the machine that ran it
    for cell in book.cells:
        pass_on_alt_text(cell)


def refresh(book: nbformat.NotebookNode, path: Path) -> None:
    run(book, path.parent)
    for cell in book.cells if path.parent == LESSONS else []:
        fold_drawing_code(cell)
    stored = path.read_text(encoding="utf-8") if path.exists() else ""
    text = with_stored_images(nbformat.writes(nbformat.from_dict(book)), stored)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")
    pixels.cache_clear()
    print("refreshed", path.relative_to(LESSONS.parent))


def main(prefixes: tuple[str, ...]) -> None:
    written = sorted([*LESSONS.glob("*.ipynb"), *LESSONS.glob("project/*.ipynb")])
    lessons = [path for path in written if path.name.startswith(prefixes)]
    banks = [load_bank(name) for name in lesson_names() if name.startswith(prefixes)]
    if not lessons and not banks:
        sys.exit(f"No lesson's name starts with {' or '.join(prefixes)}.")
    for path in lessons:
        refresh(nbformat.read(path, as_version=4), path)
    for bank in banks:
        path = LESSONS / "exercises" / f"{bank.short_name}_exercises.ipynb"
        nbformat.write(nbformat.from_dict(practice_notebook(bank)), path)  # not run: it has no id yet
        print("wrote", path.relative_to(LESSONS.parent))


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or ("",))
