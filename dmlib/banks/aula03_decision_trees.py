"""Exercises on impurity, splitting, pruning and validation."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.classification import ID3, DecisionTree, entropy, gini, misclassification
from dmlib.classification.trees.chi_square import chi_square, log_p_value
from dmlib.classification.trees.impurity import gain
from dmlib.datasets import churn, radar
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, Number, Record, Whole, require
from dmlib.exercises.mistakes import each_part, measured_on_training_rows
from dmlib.exercises.sampling import invent_cases, sample_data, sample_rows
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Table, Text, document, explain

TITLE = "Decision trees"

WELDS = {"shift": ["day", "evening", "night"], "alloy": ["steel", "titanium"]}


def draw_welds(rng: RandomState) -> Data:
    data = Data(table=invent_cases(rng, rng.choice([10, 12]), WELDS, "cracked"))
    shift, alloy = weld_gains(data).values()
    require(min(shift, alloy, abs(shift - alloy)) > 0.03)
    return data


def weld_counts(data: Data, name: str) -> np.ndarray:
    cells = 2 * pd.factorize(data.table[name])[0] + (data.table["cracked"].to_numpy() == "yes")
    return np.bincount(cells, minlength=2 * len(WELDS[name])).reshape(-1, 2)


def weld_gains(data: Data, measure: Callable = lambda counts: gain(counts, "entropy")) -> dict[str, float]:
    return {name: measure(weld_counts(data, name)) for name in WELDS}


def draw_wear(rng: RandomState) -> Data:
    hours = 10 * np.sort(rng.choice(np.arange(10, 90), 8, replace=False))
    worn = np.where(rng.rand(8) < np.linspace(0.15, 0.85, 8), "yes", "no")
    require(3 <= (worn == "yes").sum() <= 5)
    data = Data(
        table=pd.DataFrame({"hours": hours, "worn": worn}).iloc[rng.permutation(8)].reset_index(drop=True)
    )
    second, best = sorted(gain(counts, "gini") for counts in wear_cuts(data).values())[-2:]
    require(best - second > 0.01)
    return data


def wear_cuts(data: Data) -> dict[float, np.ndarray]:
    """The class counts on both sides of each threshold."""
    hours, worn = data.table["hours"].to_numpy(), (data.table["worn"] == "yes").to_numpy()
    middles = (np.sort(hours)[1:] + np.sort(hours)[:-1]) / 2
    return {t: np.bincount(2 * (hours > t) + worn, minlength=4).reshape(2, 2) for t in middles}


def wear_stump(data: Data) -> DecisionTree:
    return DecisionTree(max_depth=1).fit(data.table[["hours"]], data.table["worn"])


def wear_answer(data: Data, measure: Callable = lambda counts: gain(counts, "gini")) -> dict[str, float]:
    tree = wear_stump(data).tree_
    return {"threshold": tree.threshold[0], "gain": measure(tree.counts[1:])}


def wear_working(data: Data) -> Document:
    lines = [
        [t, *(str(tuple(side)) for side in n.tolist()), decimal(gain(n, "gini"))]
        for t, n in wear_cuts(data).items()
    ]
    return document(
        Text("Sort the tools by their hours, and try each midpoint. The counts are (no, yes)."),
        Table(["threshold", "at or below", "above", "gain"], lines),
        explain(wear_stump(data)),
    )


def draw_branch(rng: RandomState) -> Data:
    leaves = pd.DataFrame(rng.randint(1, 25, (rng.randint(3, 5), 2)), columns=["bad", "good"])
    require((leaves["bad"] != leaves["good"]).all() and leaves["bad"].sum() != leaves["good"].sum())
    data = Data(leaves=leaves, n=int(rng.choice([200, 250, 400, 500])))
    require(errors_saved(data) > 2)
    # No split inside the branch, however it is arranged, may be a weaker link than the branch itself.
    parts = [leaves[i:j] for i in range(len(leaves)) for j in range(i + 2, len(leaves) + 1)]
    require(
        min(errors_saved(Data(leaves=p)) / (len(p) - 1) for p in parts)
        == errors_saved(data) / (len(leaves) - 1)
    )
    return data


def errors_saved(data: Data) -> int:
    counts = data.leaves.to_numpy()
    return counts.sum(axis=0).min() - counts.min(axis=1).sum()


def branch_alpha(data: Data) -> float:
    counts = data.leaves.to_numpy()
    return gain(counts, "error") * counts.sum() / data.n / (len(counts) - 1)


def branch_working(data: Data) -> Document:
    totals, wrong, leaves = data.leaves.sum(), data.leaves.min(axis="columns"), len(data.leaves)
    return document(
        Step("Step 1. Count the errors both ways"),
        Text(
            "Each leaf gets its smaller class wrong: {} = {} rows.", " + ".join(map(str, wrong)), wrong.sum()
        ),
        Text("One leaf would hold {} bad and {} good, and get {} wrong.", *totals, totals.min()),
        Step("Step 2. Divide the error rate saved by the extra leaves"),
        Formula(
            rf"\alpha = \frac{{({totals.min()} - {wrong.sum()})/{data.n}}}{{{leaves} - 1}}"
            f" = {decimal(branch_alpha(data), 6)}"
        ),
    )


def draw_regions(rng: RandomState) -> Data:
    sizes = rng.choice([20, 30, 40, 60, 80], 2, replace=False)
    left = np.array([rng.randint(6, size - 5) for size in sizes])
    data = Data(counts=pd.DataFrame({"left": left, "stayed": sizes - left}, index=["north", "south"]))
    require(1 < region_statistic(data) < 12)
    return data


def region_statistic(data: Data) -> float:
    return float(chi_square(data.counts.to_numpy())[0])


def region_terms(data: Data) -> tuple[np.ndarray, np.ndarray]:
    """The expected counts, and the squares of their differences from the observed ones."""
    observed = data.counts.to_numpy()
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    return expected, (observed - expected) ** 2


def region_working(data: Data) -> Document:
    cells, (expected, squares) = data.counts.stack(), region_terms(data)
    lines = zip(cells.items(), expected.ravel(), squares.ravel(), strict=True)
    p = np.exp(log_p_value(data.counts.to_numpy()))
    return document(
        Text("Each expected count is row total × column total / $n$."),
        Table(
            ["cell", Text("$O$"), Text("$E$"), Text("$(O - E)^2 / E$")],
            [[", ".join(cell), o, decimal(e), decimal(square / e)] for (cell, o), e, square in lines],
        ),
        Text(
            "The last column adds up to {}. With one degree of freedom its p-value is {}, so CHAID {}.",
            decimal(region_statistic(data), 2),
            decimal(p),
            "merges the regions" if p > 0.05 else "keeps the regions apart",
        ),
    )


def gini_gain(left: list[int], right: list[int]) -> float:
    """The Gini gain of a split, from the count of each class in its two branches."""

    def impurity(counts: list[int]) -> float:
        return 1 - sum((count / sum(counts)) ** 2 for count in counts)

    after = (sum(left) * impurity(left) + sum(right) * impurity(right)) / (sum(left) + sum(right))
    return impurity([a + b for a, b in zip(left, right, strict=True)]) - after


def draw_sides(rng: RandomState) -> tuple[list[int], list[int]]:
    sides = rng.randint(0, 12, (2, rng.randint(2, 5)))
    require(sides.any(axis=1).all())
    return sides[0].tolist(), sides[1].tolist()


def information_gain(branches: list[list[int]]) -> float:
    """The information gain in bits, from the count of each class in each branch."""

    def bits(counts: np.ndarray) -> float:
        shares = counts[counts > 0] / counts.sum()
        return -(shares * np.log2(shares)).sum()

    table = np.array(branches)
    return bits(table.sum(axis=0)) - sum(row.sum() * bits(row) for row in table) / table.sum()


def draw_branches(rng: RandomState) -> tuple[list[list[int]]]:
    table = rng.randint(0, 7, (rng.randint(2, 5), rng.randint(2, 4)))
    require(table.any(axis=1).all())
    return (table.tolist(),)


def unweighted(table: Any, impurity: Callable) -> float:
    return impurity(np.sum(table, axis=0)) - impurity(np.transpose(table)).mean()


def mean_after(table: Any, impurity: Callable) -> float:
    return np.average(impurity(np.transpose(table)), weights=np.sum(table, axis=1))


def analyse_depth(data: Data) -> dict[str, float]:
    from dmlib.classification import DecisionTree

    X, y = ["PRF", "FREQ", "PW"], "emitter"
    trees = {d: DecisionTree(max_depth=d).fit(data.train[X], data.train[y]) for d in [2, 3, 4, 6]}
    depth = max(trees, key=lambda d: trees[d].score(data.valid[X], data.valid[y]))
    return {"depth": depth, "accuracy": trees[depth].score(data.test[X], data.test[y])}


def draw_customers(rng: RandomState) -> Data:
    table = churn()[["contract", "tenure", "monthly_charges", "churn"]]
    train, test = sample_rows(rng, table, 250, 200)
    return Data(train=train, test=test, alpha=float(rng.choice([0.005, 0.007, 0.009])))


def analyse_pruning(data: Data) -> dict[str, float]:
    from dmlib.classification import DecisionTree

    X = ["contract", "tenure", "monthly_charges"]
    full = DecisionTree().fit(data.train[X], data.train["churn"])
    pruned = full.pruned(data.alpha)
    return {
        "leaves": pruned.get_n_leaves(),
        "full": full.score(data.test[X], data.test["churn"]),
        "pruned": pruned.score(data.test[X], data.test["churn"]),
    }


UNWEIGHTED = "This is the plain mean of the branches: weight each one by its share of the rows."
AFTER = "This is the impurity that is left after the split: subtract it from the impurity before."
NATS = "This uses natural logarithms. Bits need base 2."

EXERCISES = [
    ByHand(
        name="weld_gains",
        title="Which question first?",
        statement="""
            The table lists invented welds, and whether each `cracked`. Compute the information gain, in bits,
            of splitting the table on `"shift"` and on `"alloy"`, with one branch for each value, as ID3 does.
            Carry four decimals as you work.
        """,
        hint="Count no and yes in each branch. Weight each branch's entropy by its share of the rows.",
        generate=draw_welds,
        solution=weld_gains,
        working=lambda data: explain(ID3(max_depth=1).fit(data.table[list(WELDS)], data.table["cracked"])),
        form=Record({"shift": Number(decimals=3), "alloy": Number(decimals=3)}),
        mistakes={
            UNWEIGHTED: lambda data: weld_gains(data, lambda counts: unweighted(counts, entropy)),
            AFTER: lambda data: weld_gains(data, lambda counts: mean_after(counts, entropy)),
            NATS: each_part(weld_gains, lambda bits: bits * np.log(2)),
            "These are gains in the Gini index. Information gain uses the entropy.": (
                lambda data: weld_gains(data, lambda counts: gain(counts, "gini"))
            ),
        },
    ),
    ByHand(
        name="best_threshold",
        title="The best threshold",
        statement="""
            Eight invented cutting tools were used for some `hours`, and then found `worn` or not. Find the
            question "hours ≤ threshold?" that CART would ask first. Give the `"threshold"`, midway between
            two neighbouring values, and its `"gain"` in the Gini index.
        """,
        hint="Sort the rows first. The best cut always lies between two tools of different classes.",
        generate=draw_wear,
        solution=wear_answer,
        working=wear_working,
        form=Record({"threshold": Whole(), "gain": Number(decimals=3)}),
        mistakes={
            UNWEIGHTED: lambda data: wear_answer(data, lambda counts: unweighted(counts, gini)),
            AFTER: lambda data: wear_answer(data, lambda counts: mean_after(counts, gini)),
            r"This is the gain in entropy. The Gini index is $1 - \sum_c p_c^2$.": (
                lambda data: wear_answer(data, lambda counts: gain(counts, "entropy"))
            ),
        },
    ),
    ByHand(
        name="price_of_a_leaf",
        title="When is a branch cut off?",
        statement=r"""
            A tree was grown on `data.n` invented loans. The table gives the class counts in the leaves under
            one of its nodes. A tree costs its training error rate, from 0 to 1, plus $\alpha$ for each leaf.
            At what $\alpha$ does it cost the same to keep these leaves as to make that node a single leaf?
        """,
        hint="A leaf gets its smaller class wrong. The error rate divides by all the rows of the tree.",
        generate=draw_branch,
        solution=branch_alpha,
        working=branch_working,
        form=Number(significant=3),
        mistakes={
            "One leaf is left after the cut, so divide by the number of leaves less one.": (
                lambda data: errors_saved(data) / data.n / len(data.leaves)
            ),
            "The error rate is a share of all the tree's rows, not only of those in this node.": (
                lambda data: branch_alpha(data) * data.n / data.leaves.to_numpy().sum()
            ),
            "This counts rows: divide by $n$ to get an error rate.": lambda data: branch_alpha(data) * data.n,
            "This is the whole error saved: divide it by the number of extra leaves.": (
                lambda data: errors_saved(data) / data.n
            ),
        },
    ),
    ByHand(
        name="merge_or_not",
        title="Do the two regions differ?",
        statement=r"""
            The table counts the invented customers who left and who stayed in two regions. To decide whether
            to merge the regions, CHAID computes Pearson's $\chi^2 = \sum (O - E)^2 / E$. What is it?
        """,
        hint="A cell's expected count is its row total times its column total, over the grand total.",
        generate=draw_regions,
        solution=region_statistic,
        working=region_working,
        form=Number(decimals=2),
        mistakes={
            "Each squared difference is divided by the expected count, not by the observed one.": (
                lambda data: (region_terms(data)[1] / data.counts.to_numpy()).sum()
            ),
            "This has only the customers who left: add up all four cells.": (
                lambda data: (region_terms(data)[1] / region_terms(data)[0])[:, 0].sum()
            ),
            "Divide each squared difference by its expected count before adding.": (
                lambda data: region_terms(data)[1].sum()
            ),
        },
    ),
    Implement(
        name="gini_gain",
        only="practice",
        title="The gain of a split",
        statement="""
            `left` and `right` give the count of each class in the two branches of a split, in the same order.
            There may be more than two classes. Return the split's gain in the Gini index.
        """,
        hint="Add the two lists, class by class, to get the counts before the split.",
        generate=draw_sides,
        solution=gini_gain,
        form=Number(decimals=4),
        mistakes={
            UNWEIGHTED: lambda *sides: unweighted(sides, gini),
            AFTER: lambda *sides: mean_after(sides, gini),
            "This uses the misclassification error. The Gini index squares every class's share.": (
                lambda *sides: misclassification(np.add(*sides)) - mean_after(sides, misclassification)
            ),
        },
    ),
    Implement(
        name="information_gain",
        only="handout",
        title="Information gain",
        statement="""
            `branches` has one list for each branch of a split, with the count of each class in that branch.
            Return the information gain in bits. A class may have a count of zero in a branch.
        """,
        hint="Leave a class with no rows out of the sum, since the logarithm of zero is not finite.",
        generate=draw_branches,
        solution=information_gain,
        form=Number(decimals=4),
        mistakes={
            UNWEIGHTED: lambda branches: unweighted(branches, entropy),
            AFTER: lambda branches: mean_after(branches, entropy),
            NATS: lambda branches: gain(branches, "entropy") * np.log(2),
            "A count of zero makes the result NaN: leave such classes out of the sum.": (
                lambda branches: gain(branches, "entropy") if np.all(branches) else np.nan
            ),
        },
    ),
    Analyse(
        name="choose_the_depth",
        title="Choose, then test",
        statement="""
            `data.train`, `data.valid` and `data.test` are your own samples of the simulated radar signals.
            On the training rows alone, fit a `DecisionTree` for `emitter` with each `max_depth` of 2, 3, 4
            and 6. Choose a depth in the proper way, taking the smaller on a tie. Report that `"depth"`, and
            the `"accuracy"`, from 0 to 1, that you would promise for that tree on new signals.
        """,
        hint="One sample fits, another chooses, and the third measures.",
        generate=lambda rng: sample_data(rng, radar(), train=150, valid=100, test=100),
        solution=analyse_depth,
        form=Record({"depth": Whole(), "accuracy": Number(decimals=3)}),
        partial_credit=False,
        mistakes={
            "This is the validation accuracy, which the choice has flattered: report the test accuracy.": (
                lambda data: analyse_depth(Data(train=data.train, valid=data.valid, test=data.valid))
            ),
            "This depth is the best on the test rows: choose it on the validation rows.": (
                lambda data: analyse_depth(Data(train=data.train, valid=data.test, test=data.test))
            ),
        },
    ),
    Analyse(
        name="prune_the_tree",
        title="What does pruning buy?",
        statement="""
            `data.train` and `data.test` are your own samples of the churn data. Grow a full `DecisionTree`,
            from `dmlib.classification`, on the three attributes of the training rows, in the table's order.
            Prune it with `ccp_alpha` equal to `data.alpha`. Report the pruned tree's number of `"leaves"`,
            and the test accuracies, from 0 to 1, of the `"full"` tree and of the `"pruned"` one.
        """,
        hint="`model.pruned(alpha)` returns a pruned copy, and `get_n_leaves()` counts its leaves.",
        generate=draw_customers,
        solution=analyse_pruning,
        form=Record({"leaves": Whole(), "full": Number(decimals=3), "pruned": Number(decimals=3)}),
        mistakes=measured_on_training_rows(analyse_pruning, why="where the full tree always wins"),
    ),
    Explain(
        name="perfect_tree",
        only="practice",
        title="A perfect tree",
        statement="""
            A colleague's tree is right on every one of its 5,000 training loans. Its first question is about
            the contract number, and it has 900 leaves. Why is this no reason to trust it? Say how you would
            get a better tree, and an honest figure for its accuracy.
        """,
        hint="What accuracy would a full tree reach on its own rows if the classes were coin tosses?",
        model_answer="""
            A full tree can separate any rows that differ, so it would be perfect on random classes too. The
            many small leaves have memorised accidents of the sample, and the contract number says nothing
            lasting about an applicant. I would drop that column, set validation and test rows aside, grow a
            tree on the rest, choose how far to prune it on the validation rows, and report the accuracy of
            that one tree on the test rows.
        """,
        guide=[
            "Says that a full tree memorises its rows, so its training accuracy shows nothing.",
            "Limits or prunes the tree by validation or cross-validation, and measures it on separate test rows.",
        ],
    ),
    Explain(
        name="two_analysts",
        only="handout",
        title="Two analysts, two trees",
        statement="""
            Two analysts grow trees on different random halves of one table. The trees are about equally
            accurate, but one starts with income and never uses the years in the job, while the other does the
            reverse. How can that happen? May the first conclude that years in the job say nothing of the class,
            and why?
        """,
        hint="What is left for an attribute to gain, once a similar one has been asked about?",
        model_answer="""
            The search is greedy. The two attributes have nearly equal gains, so the accidents of each sample
            decide which wins, and all the nodes below then get different rows. If the attributes are also
            correlated, the loser has little left to add and may never be chosen. So the conclusion is wrong:
            an unused attribute may be informative but redundant, as the second tree shows.
        """,
        guide=[
            "Explains that a greedy choice between nearly equal gains depends on the sample.",
            "Rejects the conclusion, since a correlated attribute can stand in for the unused one.",
        ],
    ),
]
