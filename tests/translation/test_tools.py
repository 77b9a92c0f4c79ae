"""The generator and the checks, on small texts whose right results are written out."""

import pytest

from dmlib.text.language import language, language_code, speaking
from tests.support import need_program
from tools.translation import catalogues, checks, pages
from tools.translation.code import translate_code, without_text
from tools.translation.markdown import anchors, translate_markdown


def lookup(known):
    return lambda text, line: known.get((text, line), known.get(text, text))


def test_only_literals_and_comments_change_in_code():
    english = (
        'ação = {"leaves": 3}  # two\n# first\n# second\nprint(f"{ação[\'leaves\']:.1f} leaves", "leaves")'
    )
    known = {
        "leaves": 'fo"lhas',
        ("leaves", 'ação = {"leaves": 3}  # two'): "leaves",
        "{ação['leaves']:.1f} leaves": "folhas: {ação['leaves']:.1f}",
        "two": "dois",
        "first\nsecond": "um só",
    }
    portuguese = translate_code(english, lookup(known))
    assert (
        portuguese
        == 'ação = {"leaves": 3}  # dois\n# um só\nprint(f"folhas: {ação[\'leaves\']:.1f}", "fo\\"lhas")'
    )
    assert without_text(portuguese) == without_text(english) != without_text(english.replace("3", "4"))


def test_a_long_literal_is_cut_between_words_and_keeps_its_value():
    long = "palavra " * 9 + "{x + 1} {{chaves}} " + "outra " * 15 + "{{fim}}"
    code = translate_code('text = f"value {x + 1}".upper()', lookup({"value {x + 1}": long}))
    names = {"x": 1}
    exec(code, names)
    assert names["text"] == ("palavra " * 9 + "2 {chaves} " + "outra " * 15 + "{fim}").upper()


def test_markdown_keeps_its_structure():
    english = (
        "## One\n\nTwo\nlines.\n\n- Item\n  wrapped\n\n$$\nx = 1\n$$\n\n<!-- given: 3 -->\n\n"
        "| Name |\n|---|\n| 12 |\n\n```console\nmake book  # builds\n```\n\n> Quoted\n> twice"
    )
    assert translate_markdown(english, lambda text, _: text.upper()) == (
        "## ONE\n\nTWO LINES.\n\n- ITEM WRAPPED\n\n$$\nx = 1\n$$\n\n<!-- given: 3 -->\n\n"
        "| NAME |\n|---|\n| 12 |\n\n```console\nmake book  # BUILDS\n```\n\n> QUOTED TWICE"
    )


def test_links_follow_a_page_that_moves():
    assert anchors("# Aula 1. Ação\n\n## Ação\n\n### Ação") == ["aula-1-ação", "ação", "ação-1"]
    text = (
        "[a](glossary.md#x) [b](../lessons/a.ipynb) [c](api/index.md) [d](https://example.org/a.md) [e](#y)"
    )
    moved = pages.relinked(
        "book/index.md", text, lambda page, a: (pages.stored_at(page), a), "book/pt/index.md"
    )
    assert moved == (
        "[a](glossary.md#x) [b](../../lessons/pt/a.ipynb) [c](../api/index.md) [d](https://example.org/a.md) [e](#y)"
    )


@pytest.mark.parametrize(
    ("portuguese", "kind"),
    [
        ("Há {} de 0.5 em $x^2$, `fit` e [aqui](a.md).", "slots"),
        ("Há {n:.1f} de 0.5 em $x^2$, `fit` e [aqui](a.md).", "slots"),
        ("Há {n:.2f} de 0,5 em $x^2$, `fit` e [aqui](a.md).", "numbers"),
        ("Há {n:.2f} de 0.5 em $x^3$, `fit` e [aqui](a.md).", "maths"),
        ("Há {n:.2f} de 0.5 em $x^2$, `ajustar` e [aqui](a.md).", "code"),
        ("Há {n:.2f} de 0.5 em $x^2$, `fit` e [aqui](b.md).", "links"),
    ],
)
def test_a_translation_that_changes_more_than_words_is_found(portuguese, kind):
    english = "There are {n:.2f} of 0.5 in $x^2$, `fit` and [here](a.md)."
    assert checks.differences(english, "Em $x^2$, `fit` e [aqui](a.md) há {n:.2f} de 0.5.") == []
    assert [fault.partition(":")[0] for fault in checks.differences(english, portuguese)] == [kind]


def test_the_spelling_check_finds_a_missing_accent_and_english():
    need_program("hunspell")
    assert checks.misspelt(["A variavel `slack` tem the *margin* e a acurácia."]) == {"variavel", "the"}
    assert checks.misspelt(["Use sep=';' ou 'names' no DataFrame, com len(rows) e dmlib amend."]) == set()
    assert checks.misspelt(["Stone e o erro out-of-bag.", "Uma stone, uma bag e os names."]) == {
        "stone",
        "bag",
        "names",
    }


def test_an_edited_text_keeps_its_old_translation_for_review_and_is_shown_in_english(tmp_path):
    path = tmp_path / "page.po"
    path.write_text('msgid "The margin is wide."\nmsgstr "A margem é larga."\n', encoding="utf-8")
    (entry,) = catalogue = catalogues.updated(path, [("The margin is very wide.", "")], {})
    assert (entry.msgstr, entry.fuzzy) == ("A margem é larga.", True)
    path.write_text(str(catalogue), encoding="utf-8")
    assert catalogues.lookup_in(path)("The margin is very wide.", "") == "The margin is very wide."


def test_a_language_is_known_by_its_usual_names_and_lasts_for_its_block():
    with speaking("PT-br"):
        assert language() == "pt_BR"
    assert language() == "en"
    with pytest.raises(ValueError, match="en, pt_BR"):
        language_code("es")
