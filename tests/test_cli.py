import re
import shlex
import subprocess
import sys
import sysconfig

import pytest

from dmlib.cli import main, parser
from dmlib.text.language import speaking
from tests.support import ROOT


def test_start_copies_the_course_and_overwrites_nothing(tmp_path):
    mine = tmp_path / "lessons" / "aula01_naive_bayes.ipynb"
    mine.parent.mkdir()
    mine.write_text("my notes")
    assert main(["start", str(tmp_path)]) == 0
    assert mine.read_text() == "my notes"
    for name in (
        "_toc.yml",
        "book/index.md",
        "book/_static/course.css",
        "lessons/exercises/aula01_exercises.ipynb",
    ):
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_importing_the_package_or_its_command_loads_nothing_heavy():
    program = "import sys, dmlib, dmlib.cli; print(sorted({'numpy', 'pandas', 'sklearn'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize("name", ["README.md", "README.pt-BR.md"])
def test_the_readmes_example_prints_what_the_readme_shows(capsys, name):
    readme = (ROOT / name).read_text(encoding="utf-8")
    program, output = (readme.split(f"```{kind}\n")[1].split("```")[0] for kind in ("python", "text"))
    with speaking("en"):
        exec(program, {})
    assert capsys.readouterr().out == output


def test_every_command_in_the_guides_is_valid_in_a_started_folder(tmp_path):
    assert main(["start", str(tmp_path)]) == 0
    guides = [path for path in (tmp_path / "book").glob("*.md") if path.stem not in ("contributing", "speed")]
    text = "\n".join(path.read_text(encoding="utf-8") for path in guides).replace("\\\n", " ")
    commands = re.findall(r"^dmlib (.*)", text, re.M)
    assert len(commands) > 15 and all(parser().parse_args(shlex.split(command)) for command in commands)
    for target in {"book", "pdf", *re.findall(r"(?:^|`)make (\w+)(?:`|$)", text, re.M)}:
        plan = subprocess.check_output(
            ["make", "--dry-run", "--ignore-errors", target], cwd=tmp_path, text=True
        )
        assert f'"{sysconfig.get_path("scripts")}"/' in plan and "pip install" not in plan


def test_a_started_folder_has_its_language_and_the_source_that_lessons_link_to(tmp_path):
    assert main(["start", str(tmp_path), "--language", "pt_BR"]) == 0
    command = ["make", "--dry-run", "-C", tmp_path, "lab"]
    assert "preferred_dir=lessons/pt" in subprocess.run(command, capture_output=True, text=True).stdout
    source = "dmlib/classification/smo.py"
    assert (tmp_path / source).read_bytes() == (ROOT / source).read_bytes()
    assert not (tmp_path / "dmlib" / "__init__.py").exists()  # or it would replace the installed package
