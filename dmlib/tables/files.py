"""A user's file as bytes, unpacked if it is a zip or a gzip, and as text."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from charset_normalizer import from_bytes

from dmlib.text.language import marked
from dmlib.text.messages import message

LARGEST_FILE = 200_000_000  # bytes, after unpacking
ZIP, GZIP, OLD_EXCEL = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_FILE:
        template = marked("{file} holds more than we can read: the limit is {most:.0f} MB, after unpacking.")
        raise ValueError(message(template, file=path.name, most=LARGEST_FILE / 1e6))


def _unzipped(path: Path, content: bytes) -> bytes:
    """A zip's one file, or the zip itself if it is a workbook."""
    with ZipFile(BytesIO(content)) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return content
        names = [n for n in archive.namelist() if not n.endswith("/") and not Path(n).name.startswith(".")]
        if len(names) != 1:
            template = marked(
                "{file} holds {count} files, such as {names}. Unzip it, and read the one that you want."
            )
            raise ValueError(message(template, file=path.name, count=len(names), names=names[:3]))
        inner = archive.read(names[0])
    return _unzipped(path, inner) if inner.startswith(ZIP) and names[0].endswith((".xlsx", ".ods")) else inner


def read_bytes(path: Path) -> bytes:
    _check_size(path, path.stat().st_size)
    content = path.read_bytes()
    try:
        if content.startswith(GZIP):
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(LARGEST_FILE + 1)
            _check_size(path, len(content))
        return _unzipped(path, content) if content.startswith(ZIP) else content
    except (BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError):
        template = marked("{file} cannot be unpacked. It is damaged or incomplete, or it has a password.")
        raise ValueError(message(template, file=path.name)) from None


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, OLD_EXCEL))


def decoded(path: Path, content: bytes) -> str:
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    text = "\0" if match is None else str(match)
    if "\0" in text or text.startswith("%PDF"):
        template = marked(
            "{file} is neither text that we can read nor a workbook. Save it as CSV UTF-8, or xlsx."
        )
        raise ValueError(message(template, file=path.name))
    if text[:200].lstrip().lower().startswith(("<html", "<!doctype", "<table", "<?xml")):
        template = marked(
            "{file} is a web page. Open it in a spreadsheet, and save it as CSV UTF-8, or xlsx."
        )
        raise ValueError(message(template, file=path.name))
    return text
