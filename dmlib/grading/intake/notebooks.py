"""A handed-in file as a list of cells, however it was saved."""

import json
from dataclasses import dataclass
from typing import Any

from dmlib.exercises.receipts import MEDIA_TYPE
from dmlib.grading.intake.uploads import Unreadable
from dmlib.text.messages import message

MOST_CELLS = 2000


@dataclass(frozen=True)
class Cell:
    """``count`` is the number that the cell had when it was run, and ``receipts`` what ``check`` saved under it."""

    source: str
    is_code: bool = True
    id: str = ""
    count: int | None = None
    receipts: tuple[Any, ...] = ()


def _what_it_is(start: bytes) -> str:
    if not start:
        return message("The file is empty.")
    if start.startswith(b"%PDF"):
        return message("This is a PDF, not a notebook.")
    if start.startswith(b"PK\x03\x04"):
        return message("This is a zip or an office document, not a notebook.")
    if start.startswith(b"<"):
        return message("This is a web page, not a notebook.")
    if start.startswith((b"\x89PNG", b"\xd8\xff")):  # PNG or JPEG
        return message("This is an image, not a notebook.")
    return message("This is another kind of file, not a notebook.")


def _part(value: Any, name: str, kind: type) -> Any:
    """A part of a cell that the grader can do without, if it is there and of its proper type."""
    part = value.get(name) if isinstance(value, dict) else None
    return part if isinstance(part, kind) else kind()


def _cell(stored: dict[str, Any]) -> Cell:
    saved = (
        _part(_part(output, "data", dict), MEDIA_TYPE, dict) for output in _part(stored, "outputs", list)
    )
    return Cell(
        "".join(stored.get("source", "")),
        stored.get("cell_type") == "code",
        _part(stored, "id", str)
        or _part(_part(stored, "metadata", dict), "id", str),  # Colab uses the second
        _part(stored, "execution_count", int) or None,
        tuple(filter(None, saved)),
    )


def read_cells(content: bytes) -> list[Cell]:
    start = content[:100].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n\t")
    if not start.startswith(b"{"):
        raise Unreadable(_what_it_is(start))
    try:
        cells = [_cell(stored) for stored in json.loads(content)["cells"]]
    except (ValueError, RecursionError):
        raise Unreadable(message("The notebook is incomplete or damaged: it is not valid JSON.")) from None
    except (KeyError, TypeError, AttributeError):
        raise Unreadable(message("This is JSON, but not a Jupyter notebook.")) from None
    if len(cells) > MOST_CELLS:
        raise Unreadable(
            message(
                "The notebook has {cells} cells, and the limit is {most}.",
                cells=len(cells),
                most=MOST_CELLS,
            )
        )
    return cells
