"""The files in a folder or a platform's zip.

A zip is never unpacked: its members are read in memory, so no name in it can write anywhere.
"""

import os
import re
import stat
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from itertools import islice
from pathlib import Path
from threading import Lock
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from dmlib.grading.intake.senders import Sender, senders_of
from dmlib.text.messages import message
from dmlib.text.notices import system_reason

LARGEST_NOTEBOOK = 20_000_000
LARGEST_ZIP = 4_000_000_000  # packed or unpacked
MOST_FILES = 10_000

CLUTTER = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/|__pycache__/|~\$|Thumbs\.db$|desktop\.ini$)", re.I)


class Unreadable(Exception):
    """A file that is not a notebook. The message gives the cause."""


@dataclass(frozen=True)
class Upload:
    file: str
    read: Callable[[], bytes]
    sender: Sender | None = None

    def version(self) -> str:
        with suppress(Unreadable):
            return version_of_file(self.read())
        return version_of_file(None)


def version_of_file(content: bytes | None) -> str:
    """A short fingerprint of a file's contents, which are None if it cannot be read."""
    return "unread" if content is None else "v" + sha256(content).hexdigest()[:8]


def _check_size(size: int) -> None:
    if size > LARGEST_NOTEBOOK:
        raise Unreadable(
            message(
                "The size of the file is {size:.0f} MB, and the limit is {most:.0f} MB.",
                size=size / 1e6,
                most=LARGEST_NOTEBOOK / 1e6,
            )
        )


def _check_count(source: Path, count: int) -> None:
    if count > MOST_FILES:
        raise ValueError(
            message(
                "{source} holds more than {most} files. Is it really the submissions?",
                source=source,
                most=MOST_FILES,
            )
        )


def _read_file(path: Path) -> bytes:
    try:
        if not stat.S_ISREG((status := path.lstat()).st_mode):
            raise Unreadable(message("This is a link or a device, not a file."))
        _check_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(
            message("The file cannot be opened ({reason}).", reason=system_reason(error))
        ) from None


def _read_member(archive: ZipFile, lock: Lock, member: ZipInfo) -> bytes:
    if stat.S_ISLNK(member.external_attr >> 16):
        raise Unreadable(message("This is a link, not a file."))
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others cannot be unpacked within a limit
        raise Unreadable(
            message("The zip compresses this file with an unusual method. Unzip it, and grade the folder.")
        )
    _check_size(member.file_size)
    try:
        with lock, archive.open(member) as file:
            return file.read(LARGEST_NOTEBOOK)
    except (BadZipFile, zlib.error, RuntimeError, EOFError):
        raise Unreadable(message("The zip's copy of this file is damaged or has a password.")) from None


def _member_name(member: ZipInfo) -> str:
    if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _in_zip(source: Path, archive: ZipFile) -> list[Upload]:
    members, lock = [member for member in archive.infolist() if not member.is_dir()], Lock()
    _check_count(source, len(members))
    if sum(member.file_size for member in members) > LARGEST_ZIP:
        raise ValueError(
            message(
                "{source} unpacks to more than {most:.0f} GB, which is the limit.",
                source=source,
                most=LARGEST_ZIP / 1e9,
            )
        )
    return [
        Upload(_member_name(m).replace("\\", "/"), partial(_read_member, archive, lock, m)) for m in members
    ]


def _in_folder(source: Path, skip: set[Path]) -> Iterator[Upload]:
    for folder, folders, names in os.walk(source.resolve()):
        folders[:] = [name for name in folders if not name.startswith(".") and Path(folder, name) not in skip]
        for path in (Path(folder, name) for name in names):
            if path not in skip:
                yield Upload(path.relative_to(source.resolve()).as_posix(), partial(_read_file, path))


def _tidy(uploads: list[Upload]) -> list[Upload]:
    """The files of one zip or folder, without clutter, and with their senders."""
    names = [
        unicodedata.normalize("NFC", upload.file.encode("utf-8", "replace").decode()) for upload in uploads
    ]
    senders = senders_of([name for name in names if not CLUTTER.search(name)])
    return [
        Upload(name, u.read, senders[name]) for name, u in zip(names, uploads, strict=True) if name in senders
    ]


def _named_apart(uploads: list[Upload]) -> Iterator[Upload]:
    """In order, and each under a name of its own."""
    seen: Counter[str] = Counter()
    for upload in sorted(uploads, key=lambda upload: upload.file):
        seen[upload.file] += 1
        yield (
            upload
            if seen[upload.file] == 1
            else replace(upload, file=f"{upload.file} (copy {seen[upload.file]})")
        )


def _in_source(source: Path, skip: set[Path], cleanup: ExitStack) -> list[Upload]:
    if source.is_dir():
        uploads = list(islice(_in_folder(source, skip), MOST_FILES + 1))
        _check_count(source, len(uploads))
        return uploads
    if source.stat().st_size > LARGEST_ZIP:
        raise ValueError(
            message(
                "{source} is larger than {most:.0f} GB, which is the limit.",
                source=source,
                most=LARGEST_ZIP / 1e9,
            )
        )
    if source.suffix.lower() == ".ipynb":
        return [Upload(source.name, partial(_read_file, source))]
    try:
        return _in_zip(source, cleanup.enter_context(ZipFile(source)))
    except BadZipFile:
        raise ValueError(
            message(
                "{source} is neither a folder nor a whole zip. Was its download interrupted?", source=source
            )
        ) from None


@contextmanager
def open_uploads(sources: Sequence[Path], skip: set[Path]) -> Iterator[list[Upload]]:
    """The files of some folders, zips or single notebooks, less the instructor's own in ``skip``."""
    with ExitStack() as cleanup:
        yield list(_named_apart([u for source in sources for u in _tidy(_in_source(source, skip, cleanup))]))
