"""Markdown with ``$maths$`` as HTML. By default a browser typesets it by itself, with no script and no network."""

import re
from functools import cache, lru_cache
from html import escape

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

# A browser stretches brackets only with a font for maths, so the page's style draws them.
MATRIX = re.compile(r"<mo[^>]*>&#x0005B;</mo><mtable>((?:(?!<mtable).)*?)</mtable><mo[^>]*>&#x0005D;</mo>")
BAR = '<mo stretchy="true">&#x000AF;</mo>'  # of \bar; stretched without a font for maths, it is not drawn
MODULUS = '<mo stretchy="false">&#x0007C;</mo>'  # a browser would space it as an operator
WITH_PUNCTUATION = re.compile(r'\(?<span class="math inline"><math .*?</math></span>[),.;:?]*')
CURRENCY = re.compile(r"(?<![^\W_])(?:R|US)\$\Z")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: bool) -> str:
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    # The plain bars do not stretch.
    latex = re.sub(r"\\[lr]([Vv])ert\b", lambda m: r"\|" if m[1] == "V" else "|", latex)
    latex = re.sub(r"(\\ln|\\log(?:_\w)?) (?=[\w\\])", r"\1\\,", latex)  # the converter leaves no space there
    latex = re.sub(r"\\arg\s*\\(max|min)", r"\\operatorname{arg\1}", latex)
    try:
        mathml = str(convert(latex, display="block" if display else "inline"))
    except Exception:  # the converter has an exception class for each kind of LaTeX that it lacks
        return f"<code>{escape(latex)}</code>"
    mathml = MATRIX.sub(r'<mtable class="matrix">\1</mtable>', mathml)
    mathml = mathml.replace(BAR, BAR.replace("true", "false")).replace("<mi>&#x000B1;</mi>", "<mo>±</mo>")
    mathml = mathml.replace(MODULUS, MODULUS.replace("<mo", '<mo lspace="0" rspace="0"'))  # not for users
    return re.sub(r"<(?!/?(?:m[a-z]+|none)\b)", "&lt;", mathml)  # it leaves the inside of \text{} unescaped


def _delimited(latex: str, display: bool) -> str:
    return rf"\[{escape(latex)}\]" if display else rf"\({escape(latex)}\)"


def _currency(state: StateInline, silent: bool) -> bool:
    """A rule for the parser: the dollar sign of R$ or US$ never opens a formula."""
    if not CURRENCY.search(state.src, max(0, state.pos - 2), state.pos + 1):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


@cache
def _parser(for_mathjax: bool, as_jupyter: bool = False) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": as_jupyter}).enable("table")
    typeset = _delimited if for_mathjax else _mathml
    parser.use(
        dollarmath_plugin,
        allow_space=as_jupyter,
        double_inline=as_jupyter,
        renderer=lambda latex, options: typeset(latex, options["display_mode"]),
    )
    parser.inline.ruler.before("math_inline", "currency", _currency)
    if as_jupyter:
        parser.enable("strikethrough").use(amsmath_plugin, renderer=lambda latex: typeset(latex, True))
    return parser


def _unbroken(html: str) -> str:
    """A browser would break a line between a formula and the punctuation beside it."""
    return WITH_PUNCTUATION.sub(r'<span class="formula">\g<0></span>', html)  # not for users


def notebook_html(markdown: str) -> str:
    """Markdown as Jupyter reads it: HTML is kept, and a formula may have spaces inside its dollar signs."""
    return _unbroken(_parser(False, as_jupyter=True).render(markdown))


def to_html(markdown: str, *, for_mathjax: bool = False, inline: bool = False) -> str:
    """Any HTML in the Markdown stays text. With ``inline``, the result is not wrapped in a paragraph."""
    parser = _parser(for_mathjax)
    return _unbroken(parser.renderInline(markdown) if inline else parser.render(markdown))
