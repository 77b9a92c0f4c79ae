"""Every figure that shows users' names, with many long ones that hold dollar signs."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from dmlib import plots
from dmlib.association import Apriori
from dmlib.classification import DecisionTree, NaiveBayes
from dmlib.clustering import Agnes
from dmlib.plots import (
    association,
    bayes,
    clusters,
    components,
    dendrograms,
    density,
    discriminant,
    ensembles,
    evaluation,
    labels,
    logistic,
    neighbours,
    partitions,
    practice,
    presenting,
    project,
    trees,
)
from dmlib.reduction import PCA

# They differ only at the end. As mathematics, the text between their dollar signs would be an error.
NAMES = [f"Renda real (R$) ^^ por domicílio, em R$ de 2010, da faixa {i:02}" for i in range(30)]
NAME = "Classe de despesa (R$) ^^ declarada pelo município, em R$ mil"
RNG = np.random.RandomState(0)
X = pd.DataFrame(RNG.normal(size=(300, 30)), columns=NAMES)
PLANE, ROWS = X.iloc[:, :2], X.iloc[:30, :2].set_axis(NAMES)
MANY = pd.Series(NAMES * 10, name=NAME)
FEW = pd.Series(np.take(NAMES[-3:], np.digitize(X.iloc[:, :4].sum(axis=1), [-1, 1])), name=NAME)
IS_FIRST = FEW.eq(NAMES[-3]).to_numpy()
VALUES = pd.Series(np.linspace(0.6, 0.9, 30), NAMES)
RANGES = pd.DataFrame(dict.fromkeys(["estimate", "value", "accuracy", "odds ratio"], VALUES))
RANGES = RANGES.assign(low=VALUES - 0.1, high=VALUES + 0.05, contender=True)
BASKETS = [set(RNG.choice(NAMES, 8)) for _ in range(60)]
CATEGORIES = pd.DataFrame({NAMES[0]: MANY, NAMES[1]: FEW.sample(frac=1, random_state=0).to_numpy()})


def rules():
    return Apriori(0.06).fit(BASKETS).rules(0.3).nlargest(12, "lift")


FIGURES = {
    "bars": lambda: project.bars(VALUES, NAME, NAME),
    "intervals": lambda: project.intervals(RANGES, NAME, NAME),
    "histogram": lambda: project.histogram(X[NAMES[0]]),
    "predictions": lambda: project.predictions(X[NAMES[0]], X[NAMES[1]]),
    "scatter_classes": lambda: plots.scatter_classes(PLANE, MANY),
    "scatter_clusters": lambda: clusters.scatter_clusters(PLANE, FEW, title=NAME, legend=True),
    "confusion of many": lambda: evaluation.confusion(MANY, np.where(IS_FIRST, NAMES[3], MANY)),
    "confusion of few": lambda: evaluation.confusion(FEW, FEW[::-1].to_numpy()),
    "roc": lambda: evaluation.roc(IS_FIRST, dict(X.items())),
    "precision_recall": lambda: evaluation.precision_recall(IS_FIRST, dict(X.items())),
    "tree": lambda: trees.draw(DecisionTree(max_depth=3).fit(X, FEW)),
    "tree of many classes": lambda: trees.draw(DecisionTree(max_depth=2).fit(X, MANY)),
    "branches": lambda: trees.branches(CATEGORIES, FEW),
    "fold": lambda: practice.fold(X[NAMES[0]][:9], FEW[:9], IS_FIRST[:9], IS_FIRST[9:18]),
    "panels of intervals": lambda: practice.intervals({NAME: RANGES, NAMES[0]: RANGES}),
    "estimates": lambda: presenting.estimates(RANGES, NAME),
    "icon_array": lambda: presenting.icon_array(dict.fromkeys(NAMES, 3)),
    "odds_ratios": lambda: logistic.odds_ratios(RANGES),
    "importances": lambda: ensembles.importances(pd.DataFrame({NAME: VALUES, "b": VALUES}), NAMES[:2]),
    "projection": lambda: discriminant.projection(PLANE, FEW, np.array([1.0, 1.0])),
    "name_rows": lambda: neighbours.name_rows(clusters.scatter_clusters(ROWS), ROWS[:6]),
    "neighbourhoods": lambda: density.neighbourhoods(ROWS[:6], FEW[:6], 1, NAMES[:1]),
    "score_histograms": lambda: density.score_histograms(np.exp(PLANE), IS_FIRST),
    "profiles": lambda: partitions.heat_table(X[:4], NAME, ".1f"),
    "square table": lambda: partitions.heat_table(X.corr(), NAME, ".1f"),
    "loadings": lambda: components.loadings(PCA().fit(X)),
    "biplot": lambda: components.biplot(PCA().fit(X), X, FEW),
    "dendrogram": lambda: dendrograms.dendrogram(Agnes().fit(ROWS), classes=FEW[:30]),
    "merge_steps": lambda: dendrograms.merge_steps(Agnes().fit(ROWS[:5]), ""),
    "basket_grid": lambda: association.basket_grid(BASKETS[:12], NAMES[:1], NAMES[1:2]),
    "lattice": lambda: association.lattice(Apriori(0.3).fit([NAMES[:5], NAMES[:3], NAMES[2:5]])),
    "rule_bars": lambda: association.rule_bars(rules()),
    "rule_graph": lambda: association.rule_graph(rules()),
    "probability_tree": lambda: bayes.probability_tree(pd.crosstab(CATEGORIES[NAMES[1]], FEW)),
    "class_shares": lambda: bayes.class_shares(pd.crosstab(MANY.rename("value"), FEW)),
    "evidence_steps": lambda: bayes.evidence_steps(NaiveBayes().fit(X, FEW), X[:1].round(1), ""),
    "likelihoods of many": lambda: bayes.likelihood_bars(NaiveBayes().fit(CATEGORIES, FEW), NAMES[0]),
    "likelihoods of few": lambda: bayes.likelihood_bars(NaiveBayes().fit(CATEGORIES, FEW), NAMES[1]),
    "bell_curves": lambda: bayes.bell_curves(NaiveBayes().fit(PLANE, FEW), PLANE, FEW, NAMES[0]),
    "reliability": lambda: bayes.reliability(dict((X.iloc[:, :4].rank() / 300).items()), IS_FIRST),
}


@pytest.fixture(autouse=True)
def styled(monkeypatch):
    for module in (bayes, dendrograms):  # of a step-through figure, only the last frame is drawn
        monkeypatch.setattr(module, "step_through", lambda states, draw, *_, **__: draw([*states][-1]))
    with plt.rc_context():
        plots.use_style()
        yield


def drawn_texts(figure, monkeypatch):
    """Each text that is really drawn, with its box."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = Text.get_window_extent(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    figure.canvas.draw()
    return found


@pytest.mark.filterwarnings("error", "ignore::DeprecationWarning:(matplotlib|pyparsing)")
@pytest.mark.parametrize("name", FIGURES)
def test_long_names_fit_the_page_and_cover_neither_the_data_nor_each_other(name, monkeypatch):
    FIGURES[name]()
    figure = plt.gcf()
    texts, page = drawn_texts(figure, monkeypatch), figure.bbox.padded(0.1 * figure.dpi)
    assert figure.get_figwidth() == 5.4
    assert [
        t.get_text() for t, box in texts.items() if not all(page.contains(*p) for p in box.corners())
    ] == []
    names = [(t.get_text(), box.padded(-2)) for t, box in texts.items() if set(t.get_text()) & set("[$")]
    assert names and [(a, b) for (a, one), (b, other) in combinations(names, 2) if one.overlaps(other)] == []
    assert sum(ax.bbox.width for ax in figure.axes) > 1.7 * figure.dpi
    assert max(ax.bbox.height for ax in figure.axes) > 0.8 * figure.dpi
    assert not any("…" in text for text, _ in names)


def test_a_name_keeps_its_number_throughout_a_figure_and_short_names_need_no_key():
    ax = plots.figure()
    assert labels.short(ax, ["R$ 5", "b"], 4) == [r"R\$ 5", "b"] and ax.figure.get_supxlabel() == ""
    assert labels.short(ax, ["north", "south"], 4) == ["[1]", "[2]"]
    assert labels.short(ax, ["south", "east"], 4) == ["[2]", "[3]"]
    assert ax.figure.get_supxlabel() == "[1] north\n[2] south\n[3] east"
