"""Translating Markdown one heading, paragraph, list item or table row at a time."""

import re
from collections.abc import Callable

from tools.translation import Lookup
from tools.translation.code import translate_code

BREAK = r">?\s*$|\s*(?:[-*]|\d+\.) |\s*(?:```|:::|\$\$|<!--|\|)|#+ |\s*</?(?:li|ol|div|figure|details|p|input|label)\b"
BLOCK = re.compile(
    rf"""
    ^[ ]*```(?P<language>\w*|\{{raw\}}[ ]\w+)\n(?P<code>(?s:.*?))^[ ]*```$(?<!\}})
    | ^(?:```|:::+)\{{(?:rubric|grid-item-card|admonition|dropdown)\}}[ ](?P<title>.+)
    | ^:(?:alt|caption):[ ](?P<option>.+)
    | ^[ ]*\$\$\n(?P<formula>(?s:.*?))\n[ ]*\$\$
    | ^<!--(?s:.*?)-->
    | ^(?:```|:).* | ^>$
    | ^(?P<row>\|.*)
    | ^\#+[ ](?P<heading>.+)
    | ^[ ]*(?:(?:[-*]|\d+\.|>)[ ])?(?P<paragraph>\S.*(?:\n(?!{BREAK.replace(" ", "[ ]").replace("#", "[#]")}).+)*)
    """,
    re.M | re.X,
)
# A directive's fence is hidden while blocks of code are found, since its last line looks like their first.
DIRECTIVE_END = re.compile(r"(^```\{(?!raw)(?s:.*?)^)```$", re.M)
NOT_WORDS = re.compile(r"<!--.*?-->|<(?![^>]*(?:aria-label|placeholder|alt)=)[^>]*>|\$[^$]*\$|`[^`]*`")
FORMULA_WORDS = re.compile(r"\\(?:text|operatorname|mathrm)\w*\{[^}]*[a-zA-Z]{2}")
LINK = re.compile(r"(?<=\]\()[^)\s]+(?=\))")
HEADING = re.compile(r"^#{1,3} +(.+)", re.M)


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", NOT_WORDS.sub("", text)) or FORMULA_WORDS.search(text))


def _code(language: str, code: str, lookup: Lookup) -> str:
    if language == "python":
        return translate_code(code, lookup)
    if language == "console":
        return re.sub(r"(?<=# ).+", lambda comment: lookup(comment[0], ""), code)
    return lookup(code.rstrip("\n"), "") + "\n"


def translate_markdown(source: str, lookup: Lookup) -> str:
    """The same structure with its words translated. A paragraph becomes one line, however it was wrapped."""

    def translate(block: re.Match[str]) -> str:
        kind = block.lastgroup
        if kind is None:
            return block[0]
        text = block[kind]
        if kind == "code":
            text = _code(block["language"], text, lookup)
        elif kind == "formula":
            text = lookup(text, "") if FORMULA_WORDS.search(text) else text
        elif _has_words(text):
            text = lookup(re.sub(r"\s*\n\s*(?:> )?", " ", text).strip(), "")
        return (
            block.string[block.start() : block.start(kind)]
            + text
            + block.string[block.end(kind) : block.end()]
        )

    return BLOCK.sub(translate, DIRECTIVE_END.sub("\\1```\0", source)).replace("\0", "")


def with_links(source: str, change: Callable[[str], str]) -> str:
    """The Markdown with each link that has no scheme changed."""
    return LINK.sub(lambda link: link[0] if re.match(r"\w+:", link[0]) else change(link[0]), source)


def anchors(source: str) -> list[str]:
    """The anchors of the headings, in order, as the site and GitHub make them."""
    found: list[str] = []
    seen: list[str] = []
    for heading in HEADING.findall(re.sub(r"^```\w+\n.*?^```", "", source, flags=re.M | re.S)):
        anchor = re.sub(r"[^\w\- ]", "", re.sub(r"\$.*?\$", "", heading).lower()).replace(" ", "-")
        found.append(f"{anchor}-{seen.count(anchor)}" if anchor in seen else anchor)
        seen.append(anchor)
    return found
