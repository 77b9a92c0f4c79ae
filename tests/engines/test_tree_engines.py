"""The engines of the trees, each against a plain loop over one node and one attribute at a time."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2, chi2_contingency

from dmlib.classification import ID3
from dmlib.classification.trees.chaid import merge
from dmlib.engines import value_index
from dmlib.engines.contingency_tables import contingency_tables
from dmlib.engines.segments import Segments
from dmlib.engines.split_search import candidate_cuts
from dmlib.engines.tree_columns import MISSING, training_rows
from dmlib.engines.tree_levels import NO_BRANCH, Level, Splits
from dmlib.engines.value_groups import chi_square_tail

SEEDS = pytest.mark.parametrize("seed", range(8))
N_NODES = 4


def random_level(seed, n_bins=None, n=120):
    """Rows of mixed columns, placed in nodes at random. Odd seeds have missing values."""
    rng = np.random.RandomState(seed)
    X = pd.DataFrame(
        {
            "binary": rng.randint(2, size=n),
            "measure": rng.randn(n),
            "word": rng.choice(list("abcdefg"), n),
            "grade": pd.Categorical(rng.randint(6, size=n), ordered=True),
            "constant": 1.0,
        }
    )
    y = (rng.randint(2, size=n) + (X["word"] < "c") + (X["measure"] > 0)) % (2 + seed % 3)
    sample = training_rows(ID3(), X.mask(rng.rand(*X.shape) < 0.1 * (seed % 2)), y, n_bins=n_bins)
    row = np.arange(len(sample.y))
    return Level(sample, row, rng.permutation(row) % N_NODES, sample.weight, sample.size, np.arange(N_NODES))


def plain_table(level, node, attribute):
    """The class counts of each code, counted row by row."""
    table = {}
    for row, weight in zip(level.row[level.node == node], level.weight[level.node == node], strict=True):
        counts = table.setdefault(level.sample.codes[attribute, row], [0] * level.sample.n_classes)
        counts[level.sample.y[row]] += weight
    return dict(sorted(table.items()))


def test_sums_on_each_side_of_each_element():
    segments = Segments.of_equal(np.array([7, 7, 7, 2, 9, 9]))
    left, right = segments.sums_on_each_side(np.array([1, 2, 4, 8, 16, 32]))
    assert (left.tolist(), right.tolist()) == ([1, 3, 7, 8, 16, 48], [6, 4, 0, 0, 32, 0])
    assert segments.select(np.array([2, 0]))[1].tolist() == [4, 5, 0, 1, 2]


def test_only_identical_rows_are_merged_however_many_columns_there_are():
    X = np.random.RandomState(0).randint(3, size=(6, 200))[[0, 1, 2, 0, 3, 4, 5, 2, 1]]
    X[-1, 0] += 1
    sample = training_rows(ID3(), X, [0, 0, 0, 0, 1, 1, 1, 1, 0])
    assert sample.position.tolist() == [0, 1, 2, 0, 3, 4, 5, 6, 7]
    assert (sample.X[sample.position] == X).all()


@SEEDS
@pytest.mark.parametrize("counters", [0, 4, 10**6])
def test_the_counts_are_the_same_by_sorting_and_by_counters(seed, counters, monkeypatch):
    monkeypatch.setattr(value_index, "COUNTERS_PER_ROW", counters)
    level = random_level(seed)
    drawn = np.random.RandomState(seed).rand(N_NODES, 5).argsort(axis=1)[:, :3]
    for index, n_tried in [(level.value_index(drawn), 3), (level.presorted().value_index(), 5)]:
        counts = index.counts(level.weight).T.tolist()
        assert len(set(zip(index.node, index.attribute, strict=True))) == N_NODES * n_tried
        for t, (first, last) in enumerate(zip(index.entries.first, index.entries.last, strict=True)):
            found = [(index.code[entry], counts[entry]) for entry in range(first, last + 1)]
            assert found == list(plain_table(level, index.node[t], index.attribute[t]).items())


@pytest.mark.parametrize("largest", [9, 2**62])
def test_keys_of_any_size_are_sorted_with_their_positions(largest):
    keys, positions = value_index._sorted_together(np.array([largest, 3, 5]), np.array([0, 4, 6]))
    assert (keys.tolist(), positions.tolist()) == ([3, 5, largest], [4, 6, 0])


def plain_left_sides(level, node, attribute):
    """The codes on the left of each cut that the documentation promises."""
    table = plain_table(level, node, attribute)
    orders = [list(table)]
    if level.sample.categorical[attribute]:
        classes = range(level.sample.n_classes)
        orders = [sorted(table, key=lambda code, k=k: table[code][k] / sum(table[code])) for k in classes]
    elif MISSING in table:
        orders.append([*list(table)[1:], MISSING])
    return [order[:size] for order in orders for size in range(1, len(order))]


def gini_after(left, right):
    return sum(
        side.sum(axis=0) - (side**2).sum(axis=0) / (side.sum(axis=0) + 1e-300) for side in (left, right)
    )


@SEEDS
def test_the_lowest_cut_is_the_best_of_a_plain_search(seed):
    level = random_level(seed)
    sample = level.sample
    cuts = candidate_cuts(level)
    splits = cuts.split_at_midpoints(cuts.lowest_of_each_node(gini_after(cuts.left, cuts.right)))
    children = level.children(splits).class_counts()
    for node in range(N_NODES):
        costs = []
        for attribute in range(5):
            for codes in plain_left_sides(level, node, attribute):
                is_left = np.isin(sample.codes[attribute], codes)
                sides = [(level.node == node) & side for side in (is_left, ~is_left)]
                costs.append(gini_after(*(np.bincount(sample.y[s], sample.weight[s]) for s in sides)))
        assert gini_after(children[:, 2 * node], children[:, 2 * node + 1]) == pytest.approx(min(costs))


def test_rows_follow_thresholds_and_routes():
    routes = np.array([[0, MISSING, 1], [1, 2, 0], [1, 1, 1]])
    splits = Splits(np.array([2, 2]), np.array([0, 1]), np.array([5, np.nan]), routes)
    X = np.array([[5, 1], [6, 2], [np.nan, -1]])
    assert splits.branch_taken(X, np.arange(3), np.zeros(3, int)).tolist() == [0, 1, 1]
    assert splits.branch_taken(X, np.arange(3), np.ones(3, int)).tolist() == [1, 0, NO_BRANCH]


@SEEDS
def test_there_is_a_table_for_each_attribute_that_varies(seed):
    level = random_level(seed, n_bins=5)
    tables = contingency_tables(level)
    plain = [list(plain_table(level, node, j).values()) for node in range(N_NODES) for j in range(5)]
    plain = [table for table in plain if len(table) > 1]
    assert [table.tolist() for table in tables] == plain
    assert tables.apply(lambda stack: stack[:, -1, 0]).tolist() == [table[-1][0] for table in plain]


def plain_p_value(first, second):
    table = np.array([first, second])[:, first + second > 0]
    return chi2_contingency(table, correction=False).pvalue


def plain_merge(table, is_ordered, has_missing, alpha, min_size):
    """The groups of values, testing every pair again after each merge."""
    groups = [[value] for value in range(len(table))]
    while len(groups) > 2:
        counts = [table[group].sum(axis=0) for group in groups]
        floats = has_missing and groups[0] == [0]
        pairs = [
            (a, b)
            for a, b in combinations(range(len(groups)), 2)
            if not is_ordered or b == a + 1 or (floats and a == 0)
        ]
        p = {(a, b): round(plain_p_value(counts[a], counts[b]), 10) for a, b in pairs}
        if max(p.values()) <= alpha:
            pairs = [(a, b) for a, b in pairs if min(counts[a].sum(), counts[b].sum()) < min_size]
        if not pairs:
            break
        a, b = max(pairs, key=p.get)
        groups[b] = sorted(groups[a] + groups[b])
        del groups[a]
    return groups


@pytest.mark.parametrize(("seed", "alpha", "min_size"), [(0, 0.05, 1), (1, 0.6, 1), (3, 0.9, 5), (5, 0.3, 3)])
def test_merging_all_tables_at_once_gives_the_groups_of_one_at_a_time(seed, alpha, min_size):
    tables = contingency_tables(random_level(seed, n_bins=5))
    labels = merge(tables, alpha, min_size)
    for t, (table, merged) in enumerate(zip(tables, tables.merged(labels), strict=True)):
        groups = plain_merge(table, tables.is_ordered[t], tables.has_missing[t], alpha, min_size)
        own = labels[tables.entries.labels() == t]
        assert [np.flatnonzero(own == g).tolist() for g in range(len(merged))] == groups
        assert merged.tolist() == [table[group].sum(axis=0).tolist() for group in groups]


def test_the_chi_square_tail_is_scipys():
    statistic, freedom = np.meshgrid([0, 0.1, 3.84, 50, 900], [1, 2, 7])
    assert chi_square_tail(statistic, freedom) == pytest.approx(chi2.sf(statistic, freedom), rel=1e-12, abs=0)
