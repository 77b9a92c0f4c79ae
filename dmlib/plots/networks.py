"""Figures for small neural networks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from dmlib.classification.network import Network
from dmlib.plots.labels import short
from dmlib.plots.plane import scatter_classes
from dmlib.plots.style import BACKING, GREY, INK, box, colour, figure, heading, tint, write
from dmlib.text.messages import message


def diagram(network: Network, inputs: Sequence[str], *, height: float = 3.4) -> Axes:
    """A small network, with its units numbered, a weight on each link and a bias under each neuron."""
    ax, sizes = figure(height=height), [len(inputs), *map(len, network.biases)]
    places = [[(layer, (size - 1) / 2 - j) for j in range(size)] for layer, size in enumerate(sizes)]
    for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
        for (i, j), weight in np.ndenumerate(weights):
            ends = np.array([places[layer][i], places[layer + 1][j]])
            ax.plot(*ends.T, color=GREY, lw=1.2, zorder=0)
            x, y = np.average(ends, axis=0, weights=[0.7, 0.3])
            write(ax, x, y, f"{weight:.3g}", bbox=BACKING)
        for place, bias in zip(places[layer + 1], biases, strict=True):
            ax.annotate(f"θ = {bias:.3g}", place, (0, -32), textcoords="offset points", ha="center")
    for number, (layer, y) in enumerate((place for column in places for place in column), 1):
        write(ax, layer, y, number, bbox=box(colour(2) if layer else GREY, 0.18, "circle,pad=0.6"))
    are_symbols = all(name.startswith("$") and name.endswith("$") for name in inputs)
    for name, place in zip(inputs if are_symbols else short(ax, inputs, 16), places[0], strict=True):
        ax.annotate(name, place, (-22, 0), textcoords="offset points", ha="right", va="center")
    hidden = [message("hidden layer")] * (len(sizes) - 2)
    for layer, title in enumerate([message("input layer"), *hidden, message("output layer")]):
        heading(ax, layer, max(sizes) / 2 - 0.2, title)
    ax.set(xlim=(-0.5, len(sizes) - 0.7), ylim=(0.1 - max(sizes) / 2, max(sizes) / 2 - 0.1))
    ax.set_axis_off()
    return ax


def two_views(network: Network, X: np.ndarray, y: Sequence[int]) -> tuple[Axes, Axes]:
    """A 2 → 2 → 1 network's output over its inputs, and over the outputs of its two hidden neurons."""
    if [w.shape for w in network.weights] != [(2, 2), (2, 1)]:
        raise ValueError(
            message("two_views() draws a network of two inputs, two hidden neurons and one output.")
        )
    axes, last = figure(1, 2, height=3), Network(network.weights[1:], network.biases[1:])
    shades = LinearSegmentedColormap.from_list("", [tint(colour(0), 0.4), (1, 1, 1), tint(colour(1), 0.4)])
    across, up = np.meshgrid(*[np.linspace(-0.15, 1.15, 80)] * 2)
    for ax, part, points in zip(axes, [network, last], network.forward(np.asarray(X, float)), strict=False):
        output = part.forward(np.column_stack([across.ravel(), up.ravel()]))[-1].reshape(across.shape)
        ax.contourf(across, up, output, levels=np.linspace(0, 1, 12), cmap=shades)
        if output.min() < 0.5 < output.max():
            ax.contour(across, up, output, levels=[0.5], colors=INK, linewidths=1)
        scatter_classes(points, y, ax=ax, legend=False).set(aspect="equal", xticks=[0, 1], yticks=[0, 1])
    axes[0].set(title=message("Inputs"), xlabel="$x_1$", ylabel="$x_2$")
    axes[1].set(title=message("Hidden outputs"), xlabel="$O_3$", ylabel="$O_4$")
    return axes[0], axes[1]
