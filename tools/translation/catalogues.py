"""The gettext catalogues: one for each page, and one for each part of ``dmlib``."""

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import polib

from dmlib.text.language import CATALOGUES
from tools.translation import LANGUAGE, ROOT, Lookup, library, pages

HEADER = {"Language": LANGUAGE, "MIME-Version": "1.0", "Content-Type": "text/plain; charset=UTF-8"}
# In a folder that `dmlib start` made, dmlib is installed elsewhere, and its catalogues are left as they are.
HAS_LIBRARY = CATALOGUES.resolve().is_relative_to(ROOT / "dmlib")


def page_catalogue(page: str) -> Path:
    return (ROOT / "locale" / LANGUAGE / page).with_suffix(".po")


def library_catalogue(file: Path) -> Path:
    """That of the file's package, except that a bank has its own, and so does the site's code."""
    top, part, *_ = file.relative_to(ROOT).parts
    name = f"banks/{file.stem}" if part == "banks" else "site" if top == "book" else Path(part).stem
    return CATALOGUES / LANGUAGE / f"{'general' if part.endswith('.py') else name}.po"


def read(path: Path) -> polib.POFile:
    return polib.pofile(str(path), wrapwidth=0) if path.exists() else polib.POFile(wrapwidth=0)


def lookup_in(path: Path) -> Lookup:
    """An entry with a context applies only in that line of code. A text without a finished entry stays English."""
    known = {(entry.msgid, entry.msgctxt or ""): entry.msgstr for entry in read(path).translated_entries()}
    return lambda text, line: known.get((text, line)) or known.get((text, ""), text)


def page_texts(page: str) -> list[tuple[str, str]]:
    """Each text of a page, with the line of code that holds it."""
    found = []

    def record(text: str, line: str) -> str:
        found.append((text, line))
        return text

    pages.translate(page, record)
    return found


def wanted() -> Iterator[tuple[Path, list[tuple[str, str]]]]:
    """Each catalogue, with the texts that it must hold. A text that dmlib uses twice is in its first catalogue only."""
    for page in pages.written_pages():
        yield page_catalogue(page), page_texts(page)
    homes: dict[str, Path] = {}
    for file in library.sources() if HAS_LIBRARY else []:
        for text in library.texts(file):
            homes.setdefault(text, library_catalogue(file))
    for path in dict.fromkeys(homes.values()):
        yield path, [(text, "") for text, home in homes.items() if home == path]


def updated(path: Path, texts: list[tuple[str, str]], elsewhere: dict[str, polib.POEntry]) -> polib.POFile:
    """A catalogue with exactly these texts. One that was edited keeps its old translation, marked fuzzy."""
    old = {(entry.msgid, entry.msgctxt or ""): entry for entry in read(path)}
    present = {text for text, _ in texts}
    gone = {
        tuple(e.msgid.split()): e.msgstr for e in old.values() if e.msgid not in present and not e.msgctxt
    }
    entries: dict[tuple[str, str], polib.POEntry] = {}
    for text, line in texts:
        if (text, "") not in entries:
            entries[text, ""] = old.get((text, "")) or elsewhere.get(text) or polib.POEntry(msgid=text)
            if not entries[text, ""].msgstr and (similar := get_close_matches(tuple(text.split()), gone, 1)):
                entries[text, ""] = polib.POEntry(msgid=text, msgstr=gone[tuple(similar[0])], flags=["fuzzy"])
        if (text, line) in old:
            entries.setdefault((text, line), old[text, line])
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = HEADER
    catalogue.extend(entries.values())
    return catalogue


def existing() -> list[Path]:
    folders = [ROOT / "locale", *[CATALOGUES] * HAS_LIBRARY]
    return sorted(path for folder in folders for path in (folder / LANGUAGE).rglob("*.po"))


def all_updated() -> dict[Path, polib.POFile]:
    """Every catalogue as the English source now needs it. A text that moves within dmlib keeps its translation."""
    in_library = {e.msgid: e for path in existing() if path.is_relative_to(CATALOGUES) for e in read(path)}
    return {
        path: updated(path, texts, in_library if path.is_relative_to(CATALOGUES) else {})
        for path, texts in wanted()
    }


def unfinished(catalogue: polib.POFile) -> list[polib.POEntry]:
    return [entry for entry in catalogue if not entry.translated()]
