"""Users' names in a figure. They stay text; a long one is wrapped, or is numbered and listed under the figure."""

from collections.abc import Iterable
from textwrap import wrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

LETTERS_TO_AN_INCH = 12.5  # in type of 10 points
LINE = 0.175  # the height of a line of that type, in inches
LONGEST = 100  # a longer name loses its middle
KEY_LETTERS = 68


def literal(name: Any) -> str:
    """A user's name for something, which Matplotlib will not take for maths."""
    return str(name).replace("$", r"\$")


def wrapped(name: Any, letters: int = 40) -> str:
    """A name on lines of at most so many letters, which Matplotlib will not take for maths."""
    text = "" if name is None else str(name)
    if len(text) > LONGEST:
        text = f"{text[: LONGEST // 2]}…{text[-LONGEST // 2 + 1 :]}"
    return literal("\n".join(part for line in text.split("\n") for part in wrap(line, letters)))


def whole_figure(ax: Axes) -> Figure:
    figure: Any = ax.figure
    return figure.figure


def grow(ax: Axes, inches: float) -> None:
    """Make the figure taller, so that added text takes no height from the data."""
    figure = whole_figure(ax)
    figure.set_figheight(figure.get_figheight() + max(inches, 0))
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("constrained")


def letters_across(ax: Axes) -> int:
    """About how many letters fit across these axes."""
    spec = ax.get_subplotspec()
    panels = spec.get_gridspec().ncols if spec else 1
    ticks = whole_figure(ax).axes[0].get_yticklabels()
    beside = max([6, *(len(line) for tick in ticks for line in tick.get_text().split("\n"))])
    return int(LETTERS_TO_AN_INCH * (whole_figure(ax).get_figwidth() - 0.4) - beside) // panels


def key(ax: Axes) -> dict[str, int]:
    """The names that this figure has replaced by numbers."""
    return vars(whole_figure(ax)).setdefault("_numbered_names", {})


def numbered(ax: Axes, names: Iterable[Any]) -> list[str]:
    """A number in brackets for each name, which a key under the figure explains."""
    texts, numbers, figure = list(map(str, names)), key(ax), whole_figure(ax)
    for text in texts:
        numbers.setdefault(text, len(numbers) + 1)
    lines = "\n".join(f"[{number}] {wrapped(text, KEY_LETTERS)}" for text, number in numbers.items())
    grow(ax, LINE * (len(lines.splitlines()) - len(figure.get_supxlabel().splitlines())))
    figure.supxlabel(lines, x=0.02, ha="left", size=10)
    for legend in figure.legends:  # the key takes their place
        legend.set_loc("outside upper center")
    return [f"[{numbers[text]}]" for text in texts]


def short(ax: Axes, names: Iterable[Any], letters: int) -> list[str]:
    """The names themselves if none has more than so many letters, and otherwise their numbers in the key."""
    texts = list(map(str, names))
    return numbered(ax, texts) if max(map(len, texts), default=0) > letters else list(map(literal, texts))


def panel_title(ax: Axes, name: Any) -> str:
    """A name for the top or the bottom of a panel."""
    text = wrapped(name, max(letters_across(ax), 12))
    return text if text.count("\n") < 3 else numbered(ax, [name])[0]


def names_down(ax: Axes, names: Iterable[Any], places: Any = None, letters: int = 32, **look: Any) -> None:
    """Name the ticks of the vertical axis, and make the figure tall enough for them."""
    labels = [wrapped(name, letters) for name in names]
    ax.set_yticks(range(len(labels)) if places is None else places, labels, **look)
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    needed = 0.9 + len(labels) * (LINE * lines * look.get("size", 10) / 10 + (0.05 if lines == 1 else 0.12))
    grow(ax, needed - whole_figure(ax).get_figheight())


def names_across(ax: Axes, names: Iterable[Any], places: Any = None, room: int | None = None) -> None:
    """Name the ticks of the horizontal axis: level if the names fit in ``room`` letters, or upright, or numbered."""
    texts = list(map(str, names))
    letters = max(1, (room or letters_across(ax)) // max(len(texts), 1))
    labels = [wrapped(text, letters) for text in texts]
    longest_word = max((len(word) for text in texts for word in text.split()), default=0)
    upright = longest_word > letters or any(label.count("\n") > 2 for label in labels)
    if upright:
        labels = short(ax, texts, 16)
        upright = max(map(len, labels)) > letters
    ax.set_xticks(range(len(labels)) if places is None else places, labels, rotation=90 * upright)
