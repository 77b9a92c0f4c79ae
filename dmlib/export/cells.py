"""A saved notebook's cells, and their text, pictures and outputs as HTML. Decks and reports share these."""

import json
import mimetypes
import re
from base64 import b64encode
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from dmlib.text.language import language_code
from dmlib.text.messages import message

Cell = dict[str, Any]
Output = dict[str, Any]

PICTURE_KINDS = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
PICTURE_ADDRESS = re.compile(r"""(<img\b[^>]*?\ssrc=)(["'])(?!data:)(.*?)\2""", re.I)
LANGUAGE_CALL = re.compile(r"""^(?:dmlib\.)?use_language\(\s*["']([\w-]+)["']""", re.M)
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def read_cells(path: Path) -> list[Cell]:
    """The cells of a notebook, each with its source as one string."""
    try:
        return [cell | {"source": "".join(cell["source"])} for cell in json.loads(path.read_bytes())["cells"]]
    except (ValueError, KeyError, TypeError):
        raise ValueError(message("{file} is not a Jupyter notebook.", file=path)) from None


def language_of(cells: list[Cell]) -> str | None:
    """The language that a notebook chooses in its first code cell, or in the one after an installation cell."""
    code = [cell["source"] for cell in cells if cell.get("cell_type") == "code"]
    call = LANGUAGE_CALL.search("\n".join(code[:2]))
    return language_code(call[1]) if call else None


def without_comments(cell: Cell) -> str:
    return re.sub(r"<!--.*?-->", "", cell["source"], flags=re.S).strip()


def formats(output: Output) -> dict[str, str]:
    """The forms in which an output is stored, by their media types."""
    return {kind: "".join(value) for kind, value in output.get("data", {}).items() if "json" not in kind}


def _data_address(kind: str, stored: str) -> str:
    """A notebook stores a picture in base64, except that an SVG output is stored as text."""
    encoded = b64encode(stored.encode()).decode() if "<" in stored else "".join(stored.split())
    return escape(f"data:{kind};base64,{encoded}")


def figure(output: Output, *, captioned: bool = False) -> str:
    """An output's picture with its alt text, which may also be its caption; or nothing if it has no picture."""
    stored = formats(output)
    for kind in filter(stored.__contains__, PICTURE_KINDS):
        alt = escape(output.get("metadata", {}).get(kind, {}).get("alt", ""))
        caption = f'<figcaption aria-hidden="true">{alt}</figcaption>' if captioned and alt else ""
        return f'<figure><img src="{_data_address(kind, stored[kind])}" alt="{alt}">{caption}</figure>'
    return ""


def printed(output: Output) -> str:
    """An output as plain text. Warnings are left out."""
    text = "".join(output.get("text", "")) if output.get("name") == "stdout" else ""
    text = COLOUR_CODE.sub("", formats(output).get("text/plain", text))
    return f"<pre>{escape(text.rstrip())}</pre>" if text.strip() else ""


def _picture(address: str, cell: Cell, folder: Path) -> str | None:
    for kind, stored in cell.get("attachments", {}).get(address.removeprefix("attachment:"), {}).items():
        return _data_address(kind, "".join(stored))
    kind = mimetypes.guess_type(address)[0] or ""
    if kind.startswith("image/") and "//" not in address and (folder / address).is_file():
        return _data_address(kind, b64encode((folder / address).read_bytes()).decode())
    return None


def with_pictures(html: str, cell: Cell, folder: Path) -> str:
    """The HTML of a cell, holding the pictures that were pasted in it or that it takes from files."""

    def embedded(match: re.Match[str]) -> str:
        picture = _picture(unquote(unescape(match[3])), cell, folder)
        return f'{match[1]}"{picture}"' if picture else match[0]

    return PICTURE_ADDRESS.sub(embedded, html)


def absent_pictures(html: str) -> list[str]:
    """The addresses of the pictures that are not inside the page."""
    return [unquote(unescape(match[3])) for match in PICTURE_ADDRESS.finditer(html)]
