"""``dmlib report``, judged by what a browser shows without a network."""

import json
from base64 import b64encode
from io import BytesIO

import pytest
from PIL import Image

from dmlib.cli import main
from dmlib.exercises.notebooks import code, markdown, notebook


def png(width):
    Image.new("RGB", (width, 20)).save(file := BytesIO(), "png")
    return file.getvalue()


def ran(count, *outputs):
    return code("secret()") | {"execution_count": count, "outputs": list(outputs)}


def shown(data):
    return {"output_type": "display_data", "data": data, "metadata": {}}


@pytest.fixture
def export(tmp_path):
    def run(*cells):
        (tmp_path / "my report.ipynb").write_text(json.dumps(notebook(list(cells))))
        assert main(["report", str(tmp_path / "my report.ipynb")]) == 0
        return tmp_path / "my report.html"

    return run


def test_formulas_pictures_and_wide_tables_show_offline_on_a_phone_and_on_paper(browser, export, tmp_path):
    (tmp_path / "área 1.png").write_bytes(png(30))
    pasted = {"attachments": {"a b.png": {"image/png": b64encode(png(1500)).decode()}}}
    money = "R$ 5 e R$ 9, R$5 e US$9, custo (R$) e ganho (R$)"
    table = "<table><tr>" + "<td>população_residente</td>" * 12 + "</tr></table>"
    file = export(
        markdown(f"# Vendas & *custos*\n\n{money}\n\nWith $ x^2 $ and\n$$\\frac{{a}}{{b}}$$"),
        markdown('![](attachment:a%20b.png) <img width="30" src="área 1.png">') | pasted,
        markdown("private") | {"metadata": {"tags": ["instructions"]}},
        ran(1, shown({"image/png": b64encode(png(900)).decode()}), shown({"text/html": table})),
        ran(2, shown({"image/svg+xml": '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'})),
        ran(
            3, {"output_type": "stream", "name": "stdout", "text": "<b>$1$</b>"}, shown({"text/latex": "$y$"})
        ),
        code("%run -m dmlib report 'my report.ipynb'"),
        code("# only a comment"),
    )
    (tmp_path / "área 1.png").unlink()
    page = browser.new_page(offline=True, viewport={"width": 390, "height": 800})
    page.goto(file.as_uri())
    text = page.locator("body").inner_text()
    assert page.title() == "Vendas & custos" and money in text and "<b>$1$</b>" in text
    assert not any(word in text for word in ["secret", "private", "incomplete"])
    assert [page.locator(tag).count() for tag in ["math", "msup", "mfrac"]] == [3, 1, 1]
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1500, 30, 900, 7]
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.set_viewport_size({"width": 660, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate("document.querySelector('td:last-child').getBoundingClientRect().right") <= 660


def test_what_is_missing_is_said_in_the_terminal_and_on_the_page(export, capsys):
    file = export(
        markdown("> **Write here.** ![](gone.png)"),
        ran(5, shown({"text/html": "<div></div><script>draw()</script>"})),
        ran(2, {"output_type": "error", "ename": "KeyError", "evalue": "'<age>'", "traceback": []}),
        code("later()"),
    )
    page, said = file.read_text(encoding="utf-8"), capsys.readouterr().out
    for words in [
        "is incomplete",
        "not run: 1 (cell 4,",
        "Cell 3 stopped",
        "KeyError",
        "gone.png is not",
        "cell 2 is",
    ]:
        assert words in page and words in said
    assert "<age>" not in page and "<script" not in page
    assert "not run from top to bottom" in said and '"Write here": 1 (cell 1,' in said


def test_an_edited_report_is_kept_and_a_notebook_is_never_replaced(export, tmp_path, capsys):
    export(markdown("first"))
    file = export(markdown("second"))
    assert not (tmp_path / "kept").exists()
    file.write_text("edited by hand")
    assert "third" in export(markdown("third")).read_text(encoding="utf-8")
    assert (tmp_path / "kept" / file.name).read_text() == "edited by hand"
    source = str(file.with_suffix(".ipynb"))
    assert main(["report", source, "--out", source]) == 1 and "ends in .html" in capsys.readouterr().err
    assert main(["report", source, "--out", str(tmp_path / "new" / "a.html")]) == 0
    assert (tmp_path / "new" / "a.html").read_bytes() == file.read_bytes()
    assert main(["report", str(file)]) == 1 and "not a Jupyter notebook" in capsys.readouterr().err
