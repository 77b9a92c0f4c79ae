from html import unescape

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from dmlib.worked import Formula, Table, Text

RENDER = MarkdownIt().enable("table").use(dollarmath_plugin).render
NAMES = [
    "<script>x</script>",
    "R$ 5 a R$ 9",
    "a|b",
    "*a*",
    "_a_",
    "a_b_c",
    "[a](b)",
    "`a`",
    "a\\",
    "&amp;",
    "$`$",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_users_text_is_shown_as_it_is(name):
    for block, tag in [(Text("{}", name), "p"), (Table(["h"], [[name]]), "td")]:
        inside = RENDER(block.markdown()).split(f"<{tag}")[1].partition(">")[2].split(f"</{tag}>")[0]
        inside = inside.removeprefix("<code>").removesuffix("</code>")
        assert "<" not in inside and unescape(inside) == name


def test_plain_text_keeps_the_grouping_of_a_formula():
    assert Formula(r"\frac{a + b}{\sqrt{c^{2} - 1}}").plain().strip() == "(a + b)/(√(c^2 - 1))"
    assert Formula(r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}").plain().strip() == "[1, 2; 3, 4]"


def test_a_plain_table_is_aligned():
    assert Table(["", "n"], [["abc", 10], ["d", 0.5]]).plain() == "       n\nabc   10\nd    0.5"
