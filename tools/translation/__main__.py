"""Usage: python -m tools.translation update | tree | site

update  adds new English texts to the catalogues, and writes lessons/pt, book/pt and README.pt-BR.md again
tree    runs the Portuguese notebooks, and writes the sources of their site in _build/pt
site    does the same, and builds that site in _build/html/pt
"""

import sys

from tools.translation import ROOT, catalogues, site
from tools.translation.edition import edition, stored_files


def update() -> None:
    needed = catalogues.all_updated()
    for path in set(catalogues.existing()) - set(needed):
        path.unlink()
    for path, catalogue in needed.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(str(catalogue), encoding="utf-8", newline="\n")
    for path, text in stored_files(edition()).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")


def main(task: str = "") -> None:
    if task not in ("update", "tree", "site"):
        sys.exit(__doc__)
    for path, catalogue in catalogues.all_updated().items():
        if count := len(catalogues.unfinished(catalogue)):
            print(f"{path.relative_to(ROOT)}: {count} texts have no translation yet, and stay in English.")
    if task == "update":
        update()
    else:
        site.write_tree(edition())
    if task == "site":
        site.build()


if __name__ == "__main__":
    main(*sys.argv[1:2])
