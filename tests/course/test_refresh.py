"""A refresh keeps a stored image when the new one looks the same, and only then."""

from base64 import b64decode, b64encode
from io import BytesIO

import pytest
from PIL import Image

from dmlib import plots
from dmlib.plots.display import Frame
from tools.refresh import with_stored_images


def drawn(label="0.856", point=2.0, colour="#0072B2"):
    ax = plots.figure()
    ax.plot([0, 1, 2], [1, 3, 2], color=colour)
    ax.scatter([1.5], [point], s=4, color="grey")
    ax.text(1, 1.5, label, size=7)
    return Frame.capture("").png


def saved_again(png):
    """As another version of the libraries might save it: with other compression, and colours two levels away."""
    file = BytesIO()
    image = Image.open(BytesIO(b64decode(png))).convert("RGB").point(lambda level: level // 3 * 3)
    image.save(file, format="png", compress_level=2)
    return b64encode(file.getvalue()).decode()


def test_an_image_that_looks_the_same_is_not_stored_again():
    stored, other = drawn(), drawn(point=1.2)
    new = saved_again(stored)
    assert new != stored
    assert with_stored_images(f'"{new}" <img src="base64,{new}">', f'"{other}" "{stored}"') == (
        f'"{stored}" <img src="base64,{stored}">'
    )


@pytest.mark.parametrize(
    "change", [{"label": "0.858"}, {"label": "0,856"}, {"point": 2.02}, {"colour": "#009E73"}]
)
def test_a_small_visible_change_is_stored(change):
    new = drawn(**change)
    assert with_stored_images(new, drawn()) == new
