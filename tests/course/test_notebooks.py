"""nbval runs the notebooks. These tests make sure that its passing means something."""

import re
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from dmlib.exercises.catalogue import lesson_names, load_bank
from dmlib.exercises.notebooks import practice_notebook
from tests.course.quoted import unsupported
from tests.support import ROOT

LESSONS = sorted((ROOT / "lessons").glob("*.ipynb"))
NOTEBOOKS = [*LESSONS, *sorted((ROOT / "lessons" / "project").glob("*.ipynb"))]  # those stored with outputs
every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
every_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@every_notebook
def test_no_cell_escapes_comparison(path):
    cells = code_cells(path)
    assert [cell.execution_count for cell in cells] == list(
        range(1, len(cells) + 1)
    )  # nbval passes unrun cells
    for cell in cells:
        assert not re.search(r"nbval|pytest_validate|raises.exception", f"{cell.source}{cell.metadata}", re.I)


@every_notebook
def test_outputs_are_clean(path):
    for output in (output for cell in code_cells(path) for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        text = output.get("text", "") + output.get("data", {}).get("text/plain", "")
        assert not re.search(r"site-packages|/(home|tmp|Users)/|np\.(float|int|str)\w*\(| at 0x", text), text
    assert path.stat().st_size < 1.5e6


@every_notebook
def test_every_figure_has_alt_text_of_its_own(path):
    for cell in code_cells(path):
        figures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        alts = [output.metadata.get("image/png", {}).get("alt") for output in figures]
        assert alts in ([], [cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")]), cell.source


@every_lesson
def test_each_result_in_the_text_is_printed_by_the_lesson(path):
    assert unsupported(nbformat.read(path, 4)) == []


def test_a_result_that_the_text_gets_wrong_is_found():
    def lesson(text):
        output = new_output("stream", text="accuracy 0.822 on 2100 rows, 3/9\n")
        return new_notebook(
            cells=[new_code_cell('fit(C=0.25, alt="7.5")', outputs=[output]), new_markdown_cell(text)]
        )

    assert (
        unsupported(
            lesson(r"Aula 12: 82.2% of 2,100 with $C = 0.25$, $\frac{3}{9}$; 9.5 <!-- given: 9.5 -->")
        )
        == []
    )
    assert unsupported(lesson(r"82.3% of 2,101, 7.5 and $\frac{4}{9}$.")) == ["82.3%", "2,101", "7.5", "4/9"]
    assert unsupported(lesson("92.4% and 92.5% <!-- from aula01: 92.4% 92.5% -->")) == ["92.5%"]


def test_a_changed_digit_fails_in_every_kind_of_output(tmp_path):
    """Under the project's own configuration: printed text, a table, a worked solution and a slider's caption."""
    notebook = nbformat.read(ROOT / "lessons" / "aula01_naive_bayes.ipynb", 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    cells = cells[: 1 + next(i for i, cell in enumerate(cells) if "evidence_steps" in cell.source)]
    changes = {"text": "0.010582", "text/html": "29.85", "text/markdown": "0.018286", "slider": "74.2%"}
    changed = set()
    for kind, number in changes.items():
        kind = kind.replace("slider", "text/html")
        holders = ((i, o.get("data", o)) for i, cell in enumerate(cells) for o in cell.outputs)
        i, holder = next((i, holder) for i, holder in holders if number in holder.get(kind, ""))
        holder[kind] = holder[kind].replace(number, re.sub(r"\d(?=%?$)", "7", number))
        changed.add(i)
    nbformat.write(new_notebook(cells=cells, metadata=notebook.metadata), tmp_path / "changed.ipynb")
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-c",
        "pyproject.toml",
        "-q",
        "-p",
        "no:cacheprovider",
        tmp_path,
    ]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert len(changed) == 4 and set(map(int, re.findall(r"^FAILED .*::Cell (\d+)", report, re.M))) == changed


def test_every_lesson_has_a_bank_and_a_practice_notebook():
    assert [path.stem for path in LESSONS] == lesson_names()
    practice = sorted(path.name for path in (ROOT / "lessons" / "exercises").glob("*.ipynb"))
    assert practice == [f"{name.partition('_')[0]}_exercises.ipynb" for name in lesson_names()]


@pytest.mark.parametrize("name", lesson_names())
def test_a_practice_notebook_matches_its_bank(name):
    bank = load_bank(name)
    stored = nbformat.read(ROOT / "lessons" / "exercises" / f"{bank.short_name}_exercises.ipynb", 4)
    fresh = practice_notebook(bank)
    assert [cell.source for cell in stored.cells] == [cell["source"] for cell in fresh["cells"]], (
        "run make refresh"
    )
    assert not any(cell.get("outputs") for cell in stored.cells)


@pytest.mark.parametrize("name", lesson_names())
def test_a_practice_notebook_asks_for_an_id_and_then_runs(name):
    """nbval leaves these notebooks out, since they have no outputs to compare."""
    path = ROOT / "lessons" / "exercises" / f"{name.partition('_')[0]}_exercises.ipynb"
    program, names = "\n".join(cell.source for cell in code_cells(path)), {}
    with pytest.raises(ValueError, match="Type your student id"):
        exec(program, {})
    exec(program.replace('STUDENT = ""', 'STUDENT = "2027001"'), names)
    work = names["work"]
    assert str(work.summary()).startswith(f"Right: 0. Wrong: 0. Open: {len(work.tasks)}.")
    for exercise in work.tasks:
        text = f"{work.show(exercise)}{work.help(exercise)}"
        assert not re.search(r"np\.(float|int|str)\w*\(| at 0x", text), text
