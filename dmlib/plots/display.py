"""Putting figures in a notebook: with alt text, and as step-through figures that need no kernel."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import Any, TypeVar

import matplotlib.pyplot as plt
from IPython.display import display
from PIL import Image

from dmlib.text.messages import message

State = TypeVar("State")

# The slider shows the frame at its position. The script is in the element, so it survives any export.
MOVE = (
    "this.closest('figure').querySelectorAll('.frame').forEach((frame, i) => frame.hidden = i != this.value)"
)
# JupyterLab uses the arrow keys itself, except on an element with this attribute. Shift+Enter must still reach it.
KEEP_ARROWS = (
    "this.toggleAttribute('data-lm-suppress-shortcuts', event.key.startsWith('Arrow'))"  # not for users
)


@dataclass(frozen=True)
class Frame:
    """One picture, and the words that go with it."""

    png: str  # base64
    caption: str

    @classmethod
    def capture(cls, caption: str) -> "Frame":
        """Take the current figure off Matplotlib's hands. A palette makes the file a third of the size."""
        figure, drawn, packed = plt.gcf(), BytesIO(), BytesIO()
        # The picture is the whole figure, and grows to hold any label that reaches past it.
        parts = [figure.patch, *figure.get_default_bbox_extra_artists()]
        bounds: Any = {"bbox_inches": "tight", "bbox_extra_artists": parts, "pad_inches": 0.02}
        figure.savefig(drawn, format="png", pil_kwargs={"compress_level": 1}, **bounds)
        plt.close()
        image = Image.open(drawn).convert("RGB")
        image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(packed, format="png")
        return cls(b64encode(packed.getvalue()).decode(), caption)


def _display(still: Frame, alt: str, others: dict[str, str]) -> None:
    display({"image/png": still.png} | others, raw=True, metadata={"image/png": {"alt": alt, "width": 640}})


def show(alt: str) -> None:
    """Display the current figure. ``alt`` says what it shows, for readers who cannot see it."""
    _display(Frame.capture(alt), alt, {"text/plain": f"Figure: {alt}"})


def _picture(frame: Frame, number: int, count: int, alt: str) -> str:
    step = message("Step {number}.", number=number)
    heading = message("Step {number} of {count}.", number=number, count=count)
    return (
        f'<div class="frame"{" hidden" * (number > 1)}>'
        f'<img src="data:image/png;base64,{frame.png}" alt="{escape(alt)} {step}" width="640"'
        ' style="max-width:100%;height:auto">'
        f'<p style="min-height:4.5em;margin:.4em 0 0"><b>{heading}</b> {escape(frame.caption)}</p></div>'
    )


def _slider(frames: list[Frame], alt: str) -> str:
    pictures = "".join(_picture(frame, number, len(frames), alt) for number, frame in enumerate(frames, 1))
    label = message("Drag to step")
    return (
        '<figure class="step-through tex2jax_ignore mathjax_ignore" style="max-width:640px;margin:0">'
        f'<label style="display:flex;gap:1em;align-items:center;margin:.4em 0">{label}'
        f'<input type="range" min="0" max="{len(frames) - 1}" value="0" autocomplete="off" style="flex:1"'
        f' oninput="{MOVE}" onkeydown="{KEEP_ARROWS}"></label>{pictures}</figure>'
    )


def step_through(states: Iterable[State], draw: Callable[[State], str], alt: str, still: int = -1) -> None:
    """Display one frame for each state, under a slider.

    ``draw(state)`` draws a new figure and returns its caption. Where a slider cannot work, as on paper,
    the frame at position ``still`` stands in for it.
    """
    frames = [Frame.capture(draw(state)) for state in states]
    if not frames:
        raise ValueError(message("step_through() needs at least one state to draw."))
    words = "\n".join([f"Figure: {alt}", *(frame.caption for frame in frames)])
    _display(frames[still], alt, {"text/html": _slider(frames, alt), "text/plain": words})
