"""Running the Portuguese notebooks, and building their site from a tree like the English one."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import nbformat
from filelock import FileLock

import dmlib
from dmlib.exercises.repository import SETTING
from tools.refresh import run
from tools.translation import LANGUAGE, ROOT, pages

BUILD = ROOT / "_build"
TREE = BUILD / "pt"
RUNS = BUILD / "pt-runs"
SITE = BUILD / "html" / "pt"
PICTURES = ROOT / "book" / "_static" / LANGUAGE  # these replace the English ones of the same name


@cache
def _library_version() -> bytes:
    files = sorted(file for file in Path(dmlib.__file__).parent.rglob("*") if file.suffix in (".py", ".po"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def with_outputs(page: str, text: str) -> str:
    """A translated notebook after running it. The run is kept, and used again until its code or dmlib changes."""
    notebook = nbformat.reads(text, as_version=4)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    version = hashlib.sha256(_library_version() + json.dumps(code).encode()).hexdigest()[:16]
    kept = RUNS / Path(page).stem / f"{version}.json"
    RUNS.mkdir(parents=True, exist_ok=True)
    with FileLock(kept.parent.with_suffix(".lock")):
        if not kept.exists():
            run(notebook, (ROOT / page).parent)
            shutil.rmtree(kept.parent, ignore_errors=True)
            kept.parent.mkdir()
            kept.write_text(json.dumps([cell for cell in notebook.cells if cell.cell_type == "code"]))
        results = iter(json.loads(kept.read_text()))
    cells = [cell | next(results) if cell.cell_type == "code" else cell for cell in notebook.cells]
    return pages.as_text(notebook | {"cells": cells})


def is_run(page: str) -> bool:
    """Whether the page is a notebook that the English site shows with its outputs."""
    return page.endswith(".ipynb") and any(
        c.get("outputs") for c in pages.read_notebook(ROOT / page)["cells"]
    )


def _tree(texts: dict[str, str]) -> dict[Path, bytes]:
    notebooks = [page for page in texts if is_run(page)]
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    with ProcessPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        texts = texts | dict(
            zip(notebooks, pool.map(with_outputs, notebooks, map(texts.get, notebooks)), strict=True)
        )
    texts["_config.yml"] = texts["_config.yml"].replace("language: en", f"language: {LANGUAGE}")
    shared = [file for file in (ROOT / "book").rglob("*") if file.is_file()]
    files = {file.relative_to(ROOT): file.read_bytes() for file in shared}
    files = {path: data for path, data in files.items() if {"pt", "__pycache__"}.isdisjoint(path.parts)}
    pictures = {Path("book/_static", file.name): file.read_bytes() for file in PICTURES.glob("*")}
    return files | pictures | {Path(page): text.encode() for page, text in texts.items()}


def write_tree(texts: dict[str, str]) -> None:
    """Write the sources of the Portuguese site, at the English pages' paths, unless they are already current."""
    files = _tree(texts)
    version = hashlib.sha256(_library_version() + b"".join(files[path] for path in sorted(files))).hexdigest()
    stamp = TREE / f".{version}"
    if not stamp.exists():
        shutil.rmtree(TREE, ignore_errors=True)
        for path, data in files.items():
            (TREE / path).parent.mkdir(parents=True, exist_ok=True)
            (TREE / path).write_bytes(data)
        stamp.touch()


def build() -> None:
    """Build the tree if it has changed, and put its site inside the English one."""
    stamp = TREE / f".built-{hashlib.sha256(os.environ.get(SETTING, '').encode()).hexdigest()}"
    if not (stamp.exists() and SITE.exists()):
        program = Path(sys.executable).with_name("jupyter-book")
        subprocess.run([program, "build", TREE, "--all", "-W", "--keep-going", "-n", "-q"], check=True)
        shutil.rmtree(SITE, ignore_errors=True)
        shutil.move(TREE / "_build/html", SITE)
        for earlier in TREE.glob(".built-*"):
            earlier.unlink()
        stamp.touch()
