"""Markdown with ``$maths$`` as HTML. By default a browser typesets it by itself, with no script and no network."""

import re
from functools import cache, lru_cache
from html import escape

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

# A browser stretches brackets only with a font for maths, so the page's style draws them.
MATRIX = re.compile(r"<mo[^>]*>&#x0005B;</mo><mtable>((?:(?!<mtable).)*?)</mtable><mo[^>]*>&#x0005D;</mo>")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: bool) -> str:
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    try:
        mathml = str(convert(latex, display="block" if display else "inline"))
    except Exception:  # the converter has an exception class for each kind of LaTeX that it lacks
        return f"<code>{escape(latex)}</code>"
    mathml = MATRIX.sub(r'<mtable class="matrix">\1</mtable>', mathml)
    return re.sub(r"<(?!/?(?:m[a-z]+|none)\b)", "&lt;", mathml)  # it leaves the inside of \text{} unescaped


def _delimited(latex: str, display: bool) -> str:
    return rf"\[{escape(latex)}\]" if display else rf"\({escape(latex)}\)"


@cache
def _parser(for_mathjax: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    typeset = _delimited if for_mathjax else _mathml
    return parser.use(
        dollarmath_plugin,
        allow_space=False,  # so that "R$ 5 to R$ 9" is money
        renderer=lambda latex, options: typeset(latex, options["display_mode"]),
    )


def to_html(markdown: str, *, for_mathjax: bool = False, inline: bool = False) -> str:
    """Any HTML in the Markdown stays text. With ``inline``, the result is not wrapped in a paragraph."""
    parser = _parser(for_mathjax)
    return str(parser.renderInline(markdown) if inline else parser.render(markdown))
