"""Writing a command's files again without destroying what a person has typed in them."""

import json
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from dmlib.tables.writing import as_bytes, write, write_json
from dmlib.text.language import marked
from dmlib.text.messages import message

FINGERPRINTS = ".dmlib-written.json"
KEPT = "kept"


class OutputFolder:
    """A folder that remembers what was written in it. Use it in a ``with`` block.

    A file that is not as it was written is moved to the folder ``kept`` before it is replaced or removed.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.kept: list[Path] = []
        self.written: dict[str, str] = {}
        with suppress(OSError, ValueError):  # then every file counts as edited
            self.written = json.loads((path / FINGERPRINTS).read_bytes())

    def __enter__(self) -> "OutputFolder":
        return self

    def __exit__(self, *_: object) -> None:
        if self.written:
            write_json(self.path / FINGERPRINTS, self.written)

    def _fingerprint(self, name: str) -> str | None:
        return sha256((self.path / name).read_bytes()).hexdigest() if (self.path / name).exists() else None

    def is_edited(self, name: str) -> bool:
        return self._fingerprint(name) not in (None, self.written.get(name))

    def _keep_if_edited(self, name: str) -> None:
        if self.is_edited(name):
            path = self.path / name
            places = (self.path / KEPT / f"{path.stem}{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
            place = next(place for place in places if not place.exists())
            place.parent.mkdir(exist_ok=True)
            try:
                self.kept.append(path.rename(place))
            except PermissionError:
                template = marked("{file} cannot be moved. If it is open in a spreadsheet, close it.")
                raise ValueError(message(template, file=path)) from None

    def write(self, name: str, content: str | bytes) -> None:
        fingerprint = sha256(as_bytes(content)).hexdigest()
        if self._fingerprint(name) != fingerprint:
            self._keep_if_edited(name)
            write(self.path / name, content)
        self.written[name] = fingerprint

    def remove(self, name: str) -> None:
        self._keep_if_edited(name)
        (self.path / name).unlink(missing_ok=True)
        self.written.pop(name, None)
