"""The whole Portuguese edition: every page's translation, with links that lead to the translated sections."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.notebooks import practice_notebook
from dmlib.text.language import speaking
from tools.translation import LANGUAGE, ROOT, pages
from tools.translation.catalogues import lookup_in, page_catalogue
from tools.translation.markdown import anchors

LINE_LENGTHS = {".ipynb": "88", ".md": "110"}  # as in lessons/.ruff.toml and pyproject.toml


def _practice_sheets(language: str) -> Iterator[tuple[str, str]]:
    with speaking(language):
        for bank in map(load_bank, lesson_names()):
            yield (
                f"lessons/exercises/{bank.short_name}_exercises.ipynb",
                pages.as_text(practice_notebook(bank)),
            )


def _formatted(texts: dict[str, str], kind: str) -> dict[str, str]:
    """The pages of one kind, with their code laid out again, since its literals have other lengths."""
    with TemporaryDirectory() as folder:
        files = {page: Path(folder, Path(page).name) for page in texts if page.endswith(kind)}
        for page, file in files.items():
            file.write_text(texts[page], encoding="utf-8")
        options = ["--quiet", "--isolated", "--no-cache", "--line-length", LINE_LENGTHS[kind]]
        subprocess.run([sys.executable, "-m", "ruff", "format", *options, folder], check=True)
        return {page: file.read_text(encoding="utf-8") for page, file in files.items()}


def edition() -> dict[str, str]:
    """The text of each translated page, by the path of the English one."""
    texts = {page: pages.translate(page, lookup_in(page_catalogue(page))) for page in pages.written_pages()}
    english = {page: (ROOT / page).read_text(encoding="utf-8") for page in texts} | dict(
        _practice_sheets("en")
    )
    texts |= _formatted(texts, ".ipynb") | _formatted(texts, ".md") | dict(_practice_sheets(LANGUAGE))
    new_anchor = {
        (page, old): new
        for page in texts
        for old, new in zip(*(anchors(pages.prose(page, t[page])) for t in (english, texts)), strict=True)
    }
    return {
        page: pages.relinked(
            page, text, lambda target, anchor: (target, new_anchor.get((target, anchor), anchor))
        )
        for page, text in texts.items()
    }


def stored_files(texts: dict[str, str]) -> dict[Path, str]:
    """The files that the repository keeps, for reading and running without a build. They link to one another."""

    def counterpart(target: str, anchor: str) -> tuple[str, str]:
        return "README.md" if target == pages.stored_at("README.md") else pages.stored_at(target), anchor

    return {
        ROOT / pages.stored_at(page): pages.relinked(page, text, counterpart, moved_to=pages.stored_at(page))
        for page, text in texts.items()
        if page not in pages.SETTINGS
    }
