"""Exercises on impurity, splitting, pruning, validation and regression trees."""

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
from dmlib.text.language import marked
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
    second, best = sorted(gain(counts, "gini") for counts in wear_splits(data).values())[-2:]
    require(best - second > 0.01)
    return data


def wear_splits(data: Data) -> dict[float, np.ndarray]:
    """The class counts on both sides of each threshold."""
    hours, worn = data.table["hours"].to_numpy(), (data.table["worn"] == "yes").to_numpy()
    midpoints = (np.sort(hours)[1:] + np.sort(hours)[:-1]) / 2
    return {t: np.bincount(2 * (hours > t) + worn, minlength=4).reshape(2, 2) for t in midpoints}


def wear_stump(data: Data) -> DecisionTree:
    return DecisionTree(max_depth=1).fit(data.table[["hours"]], data.table["worn"])


def wear_answer(data: Data, measure: Callable = lambda counts: gain(counts, "gini")) -> dict[str, float]:
    tree = wear_stump(data).tree_
    return {"threshold": tree.threshold[0], "gain": measure(tree.counts[1:])}


def wear_working(data: Data) -> Document:
    lines = [
        [t, *(Text("{no} no, {yes} yes", no=no, yes=yes) for no, yes in n.tolist()), decimal(gain(n, "gini"))]
        for t, n in wear_splits(data).items()
    ]
    return document(
        Text("Sort the tools by their hours, and try each midpoint."),
        Table([Text("threshold"), Text("at or below"), Text("above"), Text("gain")], lines),
        explain(wear_stump(data)),
    )


def draw_branch(rng: RandomState) -> Data:
    leaves = pd.DataFrame(rng.randint(1, 25, (rng.randint(3, 5), 2)), columns=["bad", "good"])
    require((leaves["bad"] != leaves["good"]).all() and leaves["bad"].sum() != leaves["good"].sum())
    data = Data(leaves=leaves, n=int(rng.choice([200, 250, 400, 500])))
    require(errors_avoided(data) > 2)
    # No split inside the branch, however it is arranged, may be a weaker link than the branch itself.
    parts = [leaves[i:j] for i in range(len(leaves)) for j in range(i + 2, len(leaves) + 1)]
    require(
        min(errors_avoided(Data(leaves=p)) / (len(p) - 1) for p in parts)
        == errors_avoided(data) / (len(leaves) - 1)
    )
    return data


def errors_avoided(data: Data) -> int:
    counts = data.leaves.to_numpy()
    return counts.sum(axis=0).min() - counts.min(axis=1).sum()


def branch_alpha(data: Data) -> float:
    counts = data.leaves.to_numpy()
    return gain(counts, "error") * counts.sum() / data.n / (len(counts) - 1)


def branch_working(data: Data) -> Document:
    totals, wrong, leaves = data.leaves.sum(), data.leaves.min(axis="columns"), len(data.leaves)
    return document(
        Step("Step 1. Count the errors with and without the subtree"),
        Text(
            "Each leaf misclassifies the rows of its smaller class: {terms} = {errors} rows.",
            terms=" + ".join(map(str, wrong)),
            errors=wrong.sum(),
        ),
        Text(
            "A single leaf would have {bad} bad loans and {good} good loans, and would misclassify {errors}.",
            **totals,
            errors=totals.min(),
        ),
        Step("Step 2. Divide the increase in the error rate by the number of leaves removed"),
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
            [Text("cell"), Text("$O$"), Text("$E$"), Text("$(O - E)^2 / E$")],
            [[", ".join(cell), o, decimal(e), decimal(square / e)] for (cell, o), e, square in lines],
        ),
        Text(
            "The sum of the last column is {statistic}. With one degree of freedom, its p-value is {p}.",
            statistic=decimal(region_statistic(data), 2),
            p=decimal(p),
        ),
        Text("This is above 0.05, so CHAID merges the regions.")
        if p > 0.05
        else Text("This is below 0.05, so CHAID does not merge the regions."),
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
        proportions = counts[counts > 0] / counts.sum()
        return -(proportions * np.log2(proportions)).sum()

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


def sum_of_squares(values: np.ndarray) -> float:
    return ((values - values.mean()) ** 2).sum()


def repair_splits(data: Data) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """The numbers of repairs on both sides of each threshold. The table is sorted by age."""
    age, repairs = data.table["age"].to_numpy(), data.table["repairs"].to_numpy()
    return {t: (repairs[age <= t], repairs[age > t]) for t in (age[1:] + age[:-1]) // 2}


def repair_errors(data: Data) -> dict[int, float]:
    return {t: sum(map(sum_of_squares, sides)) for t, sides in repair_splits(data).items()}


def draw_repairs(rng: RandomState) -> Data:
    age = 2 * np.sort(rng.choice(np.arange(3, 48), 6, replace=False))
    data = Data(table=pd.DataFrame({"age": age, "repairs": age // 10 + rng.randint(0, 6, 6)}))
    best, second = sorted(repair_errors(data).values())[:2]
    require(second - best > 1)
    return data


def repair_answer(
    data: Data, centre: Callable = np.mean, error: Callable = sum_of_squares
) -> dict[str, float]:
    errors = repair_errors(data)
    threshold = min(errors, key=lambda t: errors[t])
    left, right = repair_splits(data)[threshold]
    return {"threshold": threshold, "sse": error(left) + error(right), "prediction": centre(right)}


def repair_working(data: Data) -> Document:
    lines = [
        [t, *(decimal(sum_of_squares(side), 2) for side in sides), decimal(repair_errors(data)[t], 2)]
        for t, sides in repair_splits(data).items()
    ]
    threshold = int(repair_answer(data)["threshold"])
    _, older = repair_splits(data)[threshold]
    return document(
        Step("Step 1. For each midpoint, add the squared deviations from the mean of each branch"),
        Table([Text("threshold"), Text("at or below"), Text("above"), Text("SSE")], lines),
        Text("The threshold {threshold} has the smallest SSE.", threshold=threshold),
        Step("Step 2. The prediction above the threshold is the mean of that branch"),
        Formula(rf"\frac{{{' + '.join(map(str, older))}}}{{{len(older)}}} = {decimal(older.mean(), 2)}"),
    )


UNWEIGHTED = marked("This is the simple mean of the branches: weight each one by its proportion of the rows.")
AFTER = marked("This is the impurity after the split: subtract it from the impurity before the split.")
NATS = marked("This uses natural logarithms. Use base 2 to obtain bits.")

EXERCISES = [
    ByHand(
        name="weld_gains",
        title="The gains of two attributes",
        statement="""
            The table lists invented welds (*soldas*), and whether each `cracked`. Compute the information gain,
            in bits, of splitting the table on `"shift"` and on `"alloy"`, with one branch for each value, as ID3
            does. Keep four decimals in the intermediate results.
        """,
        hint="Count no and yes in each branch. Weight each branch's entropy by its proportion of the rows.",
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
            The table gives the `hours` of use of eight invented cutting tools, and whether each is `worn`. Find
            the first split of CART, "hours ≤ threshold". Give the `"threshold"`, which is the midpoint of two
            consecutive values, and its `"gain"` in the Gini index.
        """,
        hint="Sort the rows first. The best threshold always lies between two tools of different classes.",
        generate=draw_wear,
        solution=wear_answer,
        working=wear_working,
        form=Record({"threshold": Whole(), "gain": Number(decimals=3)}),
        labels=["threshold", "Gini gain"],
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
        title="The penalty that prunes a subtree",
        statement=r"""
            A tree was grown on `data.n` invented loans. The table gives the class counts in the leaves under
            one of its nodes. The cost-complexity of a tree is its training error rate, from 0 to 1, plus
            $\alpha$ for each leaf. Suppose that these leaves are replaced by a single leaf. For which $\alpha$
            does the cost-complexity stay the same?
        """,
        hint="A leaf misclassifies its smaller class. The denominator of the error rate is the number of all loans.",
        generate=draw_branch,
        solution=branch_alpha,
        working=branch_working,
        form=Number(significant=3),
        mistakes={
            "One leaf remains after pruning, so divide by the number of leaves minus one.": (
                lambda data: errors_avoided(data) / data.n / len(data.leaves)
            ),
            "The error rate is a proportion of all the tree's rows, not only of those in this node.": (
                lambda data: branch_alpha(data) * data.n / data.leaves.to_numpy().sum()
            ),
            "This counts rows: divide by $n$ to get an error rate.": lambda data: branch_alpha(data) * data.n,
            "This is the increase in the error rate: divide it by the number of leaves removed.": (
                lambda data: errors_avoided(data) / data.n
            ),
        },
    ),
    ByHand(
        name="merge_or_not",
        title="A chi-square test of two regions",
        statement=r"""
            The table counts the invented customers who left and who stayed in two regions. To decide whether
            to merge the regions, CHAID computes Pearson's $\chi^2 = \sum (O - E)^2 / E$. What is its value?
        """,
        hint="A cell's expected count is its row total times its column total, divided by the total of the table.",
        generate=draw_regions,
        solution=region_statistic,
        working=region_working,
        form=Number(decimals=2),
        mistakes={
            "Each squared difference is divided by the expected count, not by the observed one.": (
                lambda data: (region_terms(data)[1] / data.counts.to_numpy()).sum()
            ),
            "This has only the customers who left: add all four cells.": (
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
            "This uses the misclassification error. The Gini index squares the proportion of each class.": (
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
        hint="Omit a class with no rows from the sum, because the logarithm of zero is not finite.",
        generate=draw_branches,
        solution=information_gain,
        form=Number(decimals=4),
        mistakes={
            UNWEIGHTED: lambda branches: unweighted(branches, entropy),
            AFTER: lambda branches: mean_after(branches, entropy),
            NATS: lambda branches: gain(branches, "entropy") * np.log(2),
            "A count of zero makes the result NaN: omit such classes from the sum.": (
                lambda branches: gain(branches, "entropy") if np.all(branches) else np.nan
            ),
        },
    ),
    Analyse(
        name="choose_the_depth",
        title="Choosing the depth",
        statement="""
            `data.train`, `data.valid` and `data.test` are your own samples of the simulated radar signals.
            On the training rows alone, fit a `DecisionTree` for `emitter` with each `max_depth` of 2, 3, 4
            and 6. Choose a depth by the procedure of the lesson. If two are tied, take the smaller. Report
            that `"depth"`, and your estimate of that tree's `"accuracy"` on new signals, from 0 to 1.
        """,
        hint="Fit on one sample, choose the depth on another, and measure the accuracy on the third.",
        generate=lambda rng: sample_data(rng, radar(), train=150, valid=100, test=100),
        solution=analyse_depth,
        form=Record({"depth": Whole(), "accuracy": Number(decimals=3)}),
        partial_credit=False,
        mistakes={
            "This is the validation accuracy, which tends to be too high after a choice: report the test accuracy.": (
                lambda data: analyse_depth(Data(train=data.train, valid=data.valid, test=data.valid))
            ),
            "This depth is the best on the test rows: choose it on the validation rows.": (
                lambda data: analyse_depth(Data(train=data.train, valid=data.test, test=data.test))
            ),
        },
    ),
    Analyse(
        name="prune_the_tree",
        title="The effect of pruning",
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
        mistakes=measured_on_training_rows(analyse_pruning),
    ),
    Explain(
        name="perfect_tree",
        only="practice",
        title="A tree with no training errors",
        statement="""
            A colleague's tree classifies all its 5000 training loans correctly. Its first split uses the contract
            number, and it has 900 leaves. Why does this accuracy not show that the tree is good? Say how you
            would obtain a better tree, and an unbiased estimate of its accuracy.
        """,
        hint="What would the training accuracy of a full tree be if the classes were assigned at random?",
        model_answer="""
            A full tree can separate any rows that differ, so it would make no training error even with random
            classes. The many small leaves fit the noise of the sample, and the contract number gives no
            information about a new applicant. I would remove that column, reserve validation and test rows, and
            grow a tree on the other rows. I would choose the amount of pruning on the validation rows, and
            report the accuracy of the chosen tree on the test rows.
        """,
        guide=[
            "Says that a full tree can fit any classes, so its training accuracy does not measure its quality.",
            "Limits or prunes the tree by validation or cross-validation, and measures it on separate test rows.",
        ],
    ),
    Explain(
        name="two_analysts",
        only="handout",
        title="Two different trees",
        statement="""
            Two analysts grow trees on different random halves of one table. The trees are about equally
            accurate, but they use different attributes. The first starts with income and never uses the years
            in the job. The second starts with the years in the job and never uses income. How can that happen?
            Can the first analyst conclude that the years in the job give no information about the class? Why?
        """,
        hint="How large is the gain of an attribute after a split on a similar attribute?",
        model_answer="""
            The search is greedy. The two attributes have nearly equal gains, so the choice between them depends
            on the sample. All the nodes below then receive different rows. If the attributes are also correlated,
            the other attribute then has a small gain, and may never be chosen. So the conclusion is wrong:
            an unused attribute may be informative but redundant, as the second tree shows.
        """,
        guide=[
            "Explains that a greedy choice between nearly equal gains depends on the sample.",
            "Rejects the conclusion, because a correlated attribute can replace the unused one.",
        ],
    ),
    ByHand(
        name="regression_split",
        title="A split of a regression tree",
        statement="""
            The table gives the `age`, in months, and the number of `repairs` of six invented trucks. A regression
            tree predicts the repairs with one split, "age ≤ threshold". Give the best `"threshold"`, which is the
            midpoint of two consecutive ages. Give also the sum of squared errors of the two leaves together,
            `"sse"`, and the tree's `"prediction"` for a truck that is older than the threshold.
        """,
        hint=r"Try the five midpoints. A branch with $n$ values has the SSE $\sum y^2 - (\sum y)^2 / n$.",
        generate=draw_repairs,
        solution=repair_answer,
        working=repair_working,
        form=Record({"threshold": Whole(), "sse": Number(decimals=2), "prediction": Number(decimals=2)}),
        labels=["threshold", "SSE", "prediction"],
        mistakes={
            "This adds the variances of the leaves. Add the squared errors, and do not divide them.": (
                lambda data: repair_answer(data, error=np.var)
            ),
            "This adds the absolute errors: square each error first.": (
                lambda data: repair_answer(data, error=lambda values: np.abs(values - values.mean()).sum())
            ),
            "This prediction is the median of the leaf. The mean minimises the squared error.": (
                lambda data: repair_answer(data, centre=np.median)
            ),
        },
    ),
]
