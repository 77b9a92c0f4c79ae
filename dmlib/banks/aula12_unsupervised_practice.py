"""Exercises on preparing data for clustering, and on evaluating the result."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.clustering import KMeans, adjusted_rand, silhouette
from dmlib.datasets import journey_households, penguins
from dmlib.exercises import Analyse, ByHand, Data, Explain, Implement, ListOf, Number, Record, Whole, require
from dmlib.exercises.mistakes import FromAnswer
from dmlib.exercises.sampling import sample_data, standardised
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Table, Text, document

TITLE = "Unsupervised methods in practice"


def draw_household(rng: RandomState) -> Data:
    sd = np.array([rng.choice([4, 5, 10]), rng.choice([200, 400, 500])])
    rows = np.array([40, 2000]) + rng.randint(-4, 5, (3, 2)) * sd / 2
    table = pd.DataFrame([*rows, sd], ["centre 0", "centre 1", "household", "sd"], ["visits", "dollars"])
    raw, scaled = (np.diff(distances(Data(table=table), power))[0] for power in (0, 1))
    require(raw * scaled < 0)  # scaling changes which centre is nearer
    return Data(table=table)


def differences(data: Data, power: int = 1) -> np.ndarray:
    """The household minus each centre, divided by a power of the standard deviations."""
    *centres, household, sd = data.table.to_numpy()
    return (household - np.array(centres)) / sd**power


def distances(data: Data, power: int = 1) -> np.ndarray:
    return (differences(data, power) ** 2).sum(axis=1)


def household_working(data: Data) -> Document:
    rows = zip([0, 1], *differences(data).T, distances(data), strict=True)
    return document(
        Step("Divide each difference by its column's standard deviation, then square and add"),
        Text("The mean is subtracted from both rows, so it cancels in their difference."),
        Table([Text("centre"), Text("visits"), Text("dollars"), Text("sum of squares")], rows),
        Text(
            "Centre {centre} is nearer. In the original units, the other centre would be nearer.",
            centre=distances(data).argmin(),
        ),
    )


def draw_visits(rng: RandomState) -> Data:
    low, high = rng.randint(3, 9), rng.randint(10, 17)
    spread = rng.randint(-3, 4, 3)
    values = np.r_[low + rng.randint(1, 3) * np.array([-1, 1]), high + np.r_[spread, -spread.sum()]]
    require(values.mean() % 1 == 0 and values[:2].max() < values[2:].min())
    return Data(table=pd.DataFrame({"visits": values, "cluster": [0, 0, 1, 1, 1, 1]}))


def deviations(data: Data) -> tuple[pd.Series, pd.Series]:
    """Each value minus its cluster's mean, and minus the overall mean."""
    visits = data.table["visits"]
    return visits - visits.groupby(data.table["cluster"]).transform("mean"), visits - visits.mean()


def sums_of_squares(data: Data, power: int = 2) -> tuple[float, float]:
    within, total = deviations(data)
    return (abs(within) ** power).sum(), (abs(total) ** power).sum()


def between_unweighted(data: Data) -> float:
    means = data.table.groupby("cluster")["visits"].mean()
    return ((means - data.table["visits"].mean()) ** 2).sum() / sums_of_squares(data)[1]


def variance_working(data: Data) -> Document:
    (within, total), (W, T) = deviations(data), sums_of_squares(data)
    rows = [*zip(data.table["visits"], within**2, total**2, strict=True), (Text("sum"), W, T)]
    return document(
        Step("Step 1. Square each value's distance to its cluster's mean, and to the overall mean"),
        Table([Text("visits"), Text("within"), Text("total")], rows),
        Step("Step 2. Subtract from 1 the proportion that is within the clusters"),
        Formula(rf"1 - \frac{{W}}{{T}} = 1 - \frac{{{decimal(W)}}}{{{decimal(T)}}} = {decimal(1 - W / T)}"),
    )


def draw_counts(rng: RandomState, clusters: int, most: int) -> Data:
    counts = rng.randint(0, most, (2, clusters))
    require(counts.sum(axis=0).all() and counts.sum(axis=1).all() and counts.sum() > 8)
    return Data(counts=pd.DataFrame(counts, ["stayed", "left"], [f"cluster {c}" for c in range(clusters)]))


def purity_working(data: Data) -> Document:
    largest, n = data.counts.max(), data.counts.to_numpy().sum()
    return document(
        Step("Add the largest count of each cluster, and divide by the number of customers"),
        Formula(rf"\frac{{{' + '.join(map(str, largest))}}}{{{n}}} = {decimal(largest.sum() / n)}"),
    )


def table_ari(data: Data) -> float:
    counts = data.counts.to_numpy()
    classes, clusters = (index.ravel().repeat(counts.ravel()) for index in np.indices(counts.shape))
    return adjusted_rand(classes, clusters)


def draw_agreement(rng: RandomState) -> Data:
    data = draw_counts(rng, 3, 7)
    require(table_ari(data) > 0.1)
    return data


def pair_counts(data: Data) -> list[int]:
    """The numbers of pairs in the same cell, in the same class, in the same cluster, and in total."""
    counts = data.counts.to_numpy()
    groups = [counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum()]
    return [int(np.sum(m * (m - 1) // 2)) for m in groups]


def mistaken_indices(data: Data) -> dict[str, float]:
    S, S1, S2, N = pair_counts(data)
    E = S1 * S2 / N
    return {
        "rand": 1 - (S1 + S2 - 2 * S) / N,
        "unadjusted": 2 * S / (S1 + S2),
        "numerator": 2 * (S - E) / (S1 + S2),
    }


def ari_working(data: Data) -> Document:
    S, S1, S2, N = pair_counts(data)
    E = decimal(S1 * S2 / N)
    return document(
        Step("Step 1. Count the pairs. A group of $m$ rows has $m(m - 1)/2$ pairs"),
        Table(
            [Text("counted in"), Text("pairs")],
            [
                [Text("the cells, $S$"), S],
                [Text("the classes, $S_1$"), S1],
                [Text("the clusters, $S_2$"), S2],
                [Text("all customers, $N$"), N],
            ],
        ),
        Step("Step 2. Subtract $E$, the expected value of $S$ for shuffled labels"),
        Formula(rf"E = \frac{{{S1} \cdot {S2}}}{{{N}}} = {E}"),
        Formula(
            rf"\begin{{aligned}} \mathrm{{ARI}} &= \frac{{{S} - {E}}}{{{decimal((S1 + S2) / 2)} - {E}}} \\"
            rf" &= {decimal(table_ari(data))} \end{{aligned}}"
        ),
    )


def draw_partitions(rng: RandomState) -> tuple[list[int], list[int]]:
    n = rng.randint(5, 10)
    return rng.randint(3, size=n).tolist(), rng.randint(3, size=n).tolist()


def rand_index(first: list[int], second: list[int]) -> float:
    """The proportion of the pairs of rows on which two partitions agree."""
    pairs = [(i, j) for i in range(len(first)) for j in range(i)]
    agreed = [(first[i] == first[j]) == (second[i] == second[j]) for i, j in pairs]
    return sum(agreed) / len(pairs)


def together(labels: list[int]) -> np.ndarray:
    return np.equal.outer(labels, labels)


def draw_column(rng: RandomState) -> tuple[list[int], list[int]]:
    labels = rng.permutation([0, 1, 2, *rng.randint(3, size=rng.randint(3, 7))])
    return (rng.choice(30, len(labels), replace=False) + 10 * labels).tolist(), labels.tolist()


def segment_profile(values: list[float], labels: list[int]) -> list[float]:
    """How far each cluster's mean lies from the overall mean, in standard deviations."""
    column = pd.Series(values)
    z = (column - column.mean()) / column.std(ddof=1)
    return z.groupby(np.array(labels)).mean().tolist()


def draw_households(rng: RandomState) -> Data:
    table = journey_households().query("baskets >= 5")[["recency_days", "baskets", "spend"]]
    return sample_data(rng, table, households=200)


def analyse_households(data: Data) -> dict[str, Any]:
    from dmlib.clustering import KMeans, silhouette

    logs = np.log1p(data.households)
    Z = (logs - logs.mean()) / logs.std()
    labels = KMeans(3, init=Z.iloc[:3]).fit_predict(Z)
    return {"sizes": sorted(np.bincount(labels)), "silhouette": silhouette(Z, labels)}


def from_first_rows(table: pd.DataFrame) -> KMeans:
    return KMeans(3, init=table.iloc[:3]).fit(table)


def segments(table: Any, evaluated_on: Any = None) -> dict[str, Any]:
    labels = from_first_rows(table).labels_
    width = silhouette(table if evaluated_on is None else evaluated_on, labels)
    return {"sizes": sorted(np.bincount(labels)), "silhouette": width}


def draw_birds(rng: RandomState) -> Data:
    birds = penguins().dropna()
    Z = standardised(birds[["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]]).round(3)
    return sample_data(rng, Z.assign(species=birds["species"]), first=70, second=70)


def analyse_birds(data: Data) -> dict[str, float]:
    from dmlib.clustering import KMeans, adjusted_rand

    X, other = data.first.drop(columns="species"), data.second.drop(columns="species")
    labels = KMeans(3, init=X.iloc[:3]).fit_predict(X)
    again = KMeans(3, init=other.iloc[:3]).fit(other).predict(X)
    return {
        "external": adjusted_rand(data.first["species"], labels),
        "stability": adjusted_rand(labels, again),
    }


def across_samples(answer: dict[str, float], data: Data) -> dict[str, float]:
    labels = [from_first_rows(birds.drop(columns="species")).labels_ for birds in (data.first, data.second)]
    return answer | {"stability": adjusted_rand(*labels)}


EXERCISES = [
    ByHand(
        name="scaled_distances",
        title="Distances after standardising",
        statement="""
            The invented table gives two segments' centres and a new household in the original units, and the
            standard deviation (`sd`) of each column. The segments were found on standardised columns. On that
            scale, give the household's **squared** Euclidean distances to centre 0 and to centre 1, in that
            order.
        """,
        hint="You do not need the means: they cancel when you subtract one standardised row from another.",
        generate=draw_household,
        solution=distances,
        working=household_working,
        form=ListOf(Number(decimals=2)),
        labels=["to centre 0", "to centre 1"],
        mistakes={
            "These are in the original units, so the dollars dominate. Divide each difference by its `sd`.": (
                lambda data: distances(data, power=0)
            ),
            "The differences were divided by the variance before squaring: divide by the standard deviation.": (
                lambda data: distances(data, power=2)
            ),
            "These are the distances: the question asks for their squares.": (
                lambda data: np.sqrt(distances(data))
            ),
        },
    ),
    ByHand(
        name="variance_explained",
        title="The proportion of variance explained",
        statement="""
            Six invented households are in two clusters. What proportion of the total sum of squares of `visits`,
            from 0 to 1, is between the clusters?
        """,
        hint="Find $T$ around the overall mean, and $W$ around each cluster's own mean. The means are integers.",
        generate=draw_visits,
        solution=lambda data: 1 - np.divide(*sums_of_squares(data)),
        working=variance_working,
        form=Number(decimals=3),
        mistakes={
            "This is $W/T$, the proportion within the clusters: subtract it from 1.": (
                lambda data: np.divide(*sums_of_squares(data))
            ),
            "In $B$, each cluster counts once for each of its rows: multiply by its size.": between_unweighted,
            "The deviations were not squared: square them before adding.": (
                lambda data: 1 - np.divide(*sums_of_squares(data, power=1))
            ),
        },
    ),
    ByHand(
        name="purity",
        title="Purity",
        statement="""
            Invented customers were put in four clusters, without using their class (stayed or left).
            The table gives the counts.
            What is the purity of the clustering, from 0 to 1?
        """,
        hint="Count the customers who belong to the most common class of their cluster.",
        generate=lambda rng: draw_counts(rng, 4, 40),
        solution=lambda data: data.counts.max().sum() / data.counts.to_numpy().sum(),
        working=purity_working,
        form=Number(decimals=3),
        mistakes={
            "This takes the largest count of each class: take the largest of each cluster.": (
                lambda data: data.counts.max(axis="columns").sum() / data.counts.to_numpy().sum()
            ),
            "This averages the four clusters' purities equally: weight each cluster by its size.": (
                lambda data: (data.counts.max() / data.counts.sum()).mean()
            ),
        },
    ),
    ByHand(
        name="adjusted_rand",
        title="The adjusted Rand index",
        statement="""
            The table counts invented customers by class and by cluster. What is the adjusted Rand index between
            the classes and the clusters? Keep four decimals in the intermediate steps.
        """,
        hint="A group of $m$ rows has $m(m-1)/2$ pairs. Count them in the cells, rows, columns and total.",
        generate=draw_agreement,
        solution=table_ari,
        working=ari_working,
        form=Number(decimals=3),
        mistakes={
            "This is the Rand index without the adjustment: use the formula with $E$.": (
                lambda data: mistaken_indices(data)["rand"]
            ),
            "The expected count $E$ is missing: subtract it in the numerator and in the denominator.": (
                lambda data: mistaken_indices(data)["unadjusted"]
            ),
            "$E$ was subtracted in the numerator only: subtract it in the denominator too.": (
                lambda data: mistaken_indices(data)["numerator"]
            ),
        },
    ),
    Implement(
        name="rand_index",
        only="practice",
        title="The Rand index",
        statement="""
            `first` and `second` give a cluster for each of the same rows. Return the (unadjusted) Rand index,
            from 0 to 1: the proportion of the pairs of different rows that are together in both partitions, or
            apart in both.
        """,
        hint="For each pair, check in each partition whether the labels are equal. Then compare the two results.",
        generate=draw_partitions,
        solution=rand_index,
        form=Number(decimals=4),
        mistakes={
            "This compares the labels row by row, but their names are arbitrary: compare pairs of rows.": (
                lambda first, second: np.equal(first, second).mean()
            ),
            "Pairs that are apart in both partitions are agreements too.": (
                lambda first, second: (together(first) & together(second))[
                    np.triu_indices(len(first), 1)
                ].mean()
            ),
            "Each row was also paired with itself: use pairs of different rows only.": (
                lambda first, second: (together(first) == together(second)).mean()
            ),
        },
    ),
    Implement(
        name="segment_profile",
        only="handout",
        title="One column of a profile",
        statement="""
            `values` is one attribute, and `labels` gives each row's cluster, numbered from 0 with none empty. For
            each cluster, in order, return its mean minus the overall mean, divided by the standard deviation of all
            the values (with divisor $n - 1$).
        """,
        hint="Standardise the whole column first, and then average within each cluster.",
        generate=draw_column,
        solution=segment_profile,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "The standard deviation divides by $n$, as NumPy does by default: pass `ddof=1`.": (
                lambda values, labels: np.multiply(
                    segment_profile(values, labels), np.std(values, ddof=1) / np.std(values)
                )
            ),
            "These differences are in the original units: divide by the standard deviation.": (
                lambda values, labels: np.multiply(segment_profile(values, labels), np.std(values, ddof=1))
            ),
            "The overall mean is that of all the rows, not the mean of the clusters' means.": (
                lambda values, labels: (profile := np.array(segment_profile(values, labels))) - profile.mean()
            ),
        },
    ),
    Analyse(
        name="own_segments",
        title="Segmenting your own households",
        statement=r"""
            `data.households` is your sample of the published retail data. Replace every value $x$ by
            $\log(1 + x)$, and then standardise the three columns. Fit `KMeans`, from `dmlib.clustering`, with
            three clusters, starting from the first three rows of the prepared table. Report the clusters'
            `"sizes"`, from smallest to largest, and their `"silhouette"` on the prepared table.
        """,
        hint="`np.log1p` takes a whole table. If `Z` is the prepared table, pass `init=Z.iloc[:3]`.",
        generate=draw_households,
        solution=analyse_households,
        form=Record({"sizes": ListOf(Whole()), "silhouette": Number(decimals=3)}),
        mistakes={
            "The logarithms are missing: standardising alone leaves the long tails.": (
                lambda data: segments(standardised(data.households))
            ),
            "The logarithms were not standardised.": lambda data: segments(np.log1p(data.households)),
            "The clusters are right, but the silhouette was measured on the raw table: use the prepared one.": (
                lambda data: segments(standardised(np.log1p(data.households)), data.households)
            ),
        },
    ),
    Analyse(
        name="two_samples",
        title="External validation and stability",
        statement="""
            `data.first` and `data.second` are two samples of the Palmer penguins, already standardised. On the
            three measurements of each, fit `KMeans` with three clusters, starting from that sample's first three
            rows. Report two adjusted Rand indices, both on the penguins of the **first** sample: `"external"`,
            between their clusters and their species, and `"stability"`, between their clusters and those that the
            second model gives them.
        """,
        hint="`adjusted_rand` is in `dmlib.clustering`. Apply the second model to the first sample with `predict`.",
        generate=draw_birds,
        solution=analyse_birds,
        form=Record({"external": Number(decimals=3), "stability": Number(decimals=3)}),
        mistakes={
            "This stability compares different penguins: apply both models to the first sample.": (
                FromAnswer(analyse_birds, across_samples)
            ),
            "These are measured on the second sample: use the first.": (
                lambda data: analyse_birds(Data(first=data.second, second=data.first))
            ),
        },
    ),
    Explain(
        name="significant_segments",
        only="practice",
        title="A significance test on clusters",
        statement="""
            A report clusters customers by income and age, tests whether mean income differs between the clusters,
            finds a tiny p-value, and concludes that the customers form natural groups. What is wrong with the
            argument, and what would be better evidence?
        """,
        hint="What would this test give for k-means clusters of a sample from one Gaussian distribution?",
        model_answer="""
            k-means chose the clusters so that their incomes and ages would differ, so the test would be
            significant even for data with no groups. The test assumes that the groups were defined before the
            data were seen. Better evidence is a silhouette much higher than that of simulated reference data sets
            (twins), clustered in the same way. Stability under resampling, and differences in attributes that
            were not used, add support.
        """,
        guide=[
            "Says that the clusters were built from income, so a difference appears even when there are no groups.",
            "Proposes a comparison with data that have no groups, or a check on attributes that were not used.",
        ],
    ),
    Explain(
        name="higher_silhouette",
        only="handout",
        title="Comparing two silhouettes",
        statement="""
            One analyst clusters airports by raw yearly passengers and number of runways, and gets a silhouette of
            0.8, with three very large airports in one cluster and all the rest in the other. Another takes
            logarithms, standardises, and gets 0.3. The first says that the higher silhouette is better. Explain
            what causes the first result, and how the choice should be made.
        """,
        hint="Which column dominates the raw distances? Do the two silhouettes measure the same distances?",
        model_answer="""
            Passengers vary by millions and runways by units, so the raw distance is the difference in passengers
            alone. That column is skewed. Compared with a few very large airports, all the others are close
            together, which gives a high silhouette. The two scores come from different distances and cannot be
            compared. Choose the preparation by what "similar" should mean for the purpose. Then evaluate the
            clusters by their stability, their sizes and their usefulness.
        """,
        guide=[
            "Attributes the first result to the scale of the passenger column, or to its few very large values.",
            "Says that silhouettes of different tables cannot be compared, and chooses by meaning or purpose.",
        ],
    ),
]
