"""Exercises on dissimilarities, AGNES and DIANA."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.clustering import Agnes, Diana, cophenetic_correlation, gower, jaccard, minkowski, simple_matching
from dmlib.clustering.diana import splinter_rounds
from dmlib.datasets import penguins, wine
from dmlib.exercises import (
    Analyse,
    ByHand,
    Data,
    Explain,
    Implement,
    ListOf,
    Number,
    Partition,
    Record,
    Whole,
    require,
)
from dmlib.exercises.mistakes import one_minus
from dmlib.exercises.sampling import sample_data, standardised
from dmlib.text.notation import decimal, ratio
from dmlib.worked import Document, Formula, Step, Table, Text, document, explain

TITLE = "Hierarchical clustering"


def draw_aircraft(rng: RandomState) -> Data:
    faults = rng.rand(2, rng.randint(11, 17)) < 0.35
    require(faults.all(axis=0).any())
    return Data(first=(1 * faults[0]).tolist(), second=(1 * faults[1]).tolist())


def binary_measures(data: Data) -> dict[str, float]:
    return {
        "matching": float(simple_matching(data.first, data.second)),
        "jaccard": float(jaccard(data.first, data.second)),
    }


def binary_working(data: Data) -> Document:
    neither, one, both = np.bincount(np.add(data.first, data.second), minlength=3)
    return document(
        Step("Step 1. Count the faults found in both aircraft, in only one, and in neither"),
        Table(["", Text("both"), Text("only one"), Text("neither")], [[Text("faults"), both, one, neither]]),
        Step("Step 2. Divide the number of disagreements by the number of faults considered"),
        Text(
            "Simple matching considers all the faults, and gives {value}.",
            value=ratio(one, both + one + neither),
        ),
        Text(
            "Jaccard omits the faults that neither aircraft has, and gives {value}.",
            value=ratio(one, both + one),
        ),
    )


CONDITIONS = ["poor", "fair", "good", "new"]


def draw_cars(rng: RandomState) -> Data:
    table = pd.DataFrame(
        {
            "price": 5 * rng.choice(np.arange(6, 19), 4, replace=False),
            "owners": [np.nan, *rng.randint(1, 5, 3)],
            "fuel": rng.choice(["flex", "diesel", "electric"], 4),
            "condition": pd.Categorical(rng.permutation(CONDITIONS), CONDITIONS, ordered=True),
        },
        index=list("abcd"),
    )
    return Data(table=table, price_weight=rng.randint(2, 5))


def car_gower(table: pd.DataFrame, price_weight: float) -> float:
    return gower(table, weights={"price": price_weight})[0, 1]


def price_over_maximum(data: Data) -> float:
    zero_price = data.table.iloc[[2]].assign(price=0)  # a price of 0 makes the range equal to the maximum
    return car_gower(pd.concat([data.table, zero_price]), data.price_weight)


def gower_working(data: Data) -> Document:
    price, ranks, w = data.table["price"], data.table["condition"].cat.codes, data.price_weight
    parts = [decimal(gower(data.table[[name]])[0, 1]) for name in ("price", "fuel", "condition")]
    rows: list[list[object]] = [
        ["price", ratio(abs(price["a"] - price["b"]), np.ptp(price)), parts[0], w],
        ["owners", Text("missing for a"), "", 0],
        ["fuel", Text("equal") if parts[1] == "0" else Text("different"), parts[1], 1],
        ["condition", ratio(abs(ranks["a"] - ranks["b"]), 3), parts[2], 1],
    ]
    return document(
        Step("Step 1. One dissimilarity for each attribute"),
        Table([Text("attribute"), Text("calculation"), Text("$d_j$"), Text("$w_j$")], rows),
        Step("Step 2. Their weighted mean"),
        Formula(rf"\frac{{{w} \cdot {' + '.join(parts)}}}{{{w + 2}}} = {decimal(car_gower(data.table, w))}"),
    )


def draw_table(rng: RandomState, n: int) -> pd.DataFrame:
    """Whole-number dissimilarities, all different."""
    D, names = np.zeros((n, n), int), list("abcdefg"[:n])
    D[np.triu_indices(n, 1)] = 1 + rng.choice(n * n, n * (n - 1) // 2, replace=False)
    return pd.DataFrame(D + D.T, names, names)


def tree(data: Data, linkage: str, n_clusters: int = 2) -> Agnes:
    return Agnes(n_clusters, linkage, "precomputed").fit(data.table)


def without_ties(model: Agnes) -> Agnes:
    for stage in model.stages():
        require(np.isclose(stage.D, stage.D.min(), atol=0.05).sum() == 2)
    return model


def plain_heights(n: int, between: Callable[[tuple, tuple], float]) -> list[float]:
    """AGNES under any rule. A cluster is a row's number in a tuple, or the pair of its two parts."""
    clusters: list[tuple] = [(row,) for row in range(n)]
    heights = []
    while len(clusters) > 1:
        pair = min(combinations(clusters, 2), key=lambda pair: between(*pair))
        clusters = [cluster for cluster in clusters if cluster not in pair] + [pair]
        heights.append(between(*pair))
    return heights


def unweighted_heights(data: Data) -> list[float]:
    D = data.table.to_numpy()

    def between(A: tuple, B: tuple) -> float:
        if len(A) == 2:
            return (between(A[0], B) + between(A[1], B)) / 2
        return between(B, A) if len(B) == 2 else D[A[0], B[0]]

    return plain_heights(len(D), between)


def draw_parcels(rng: RandomState) -> Data:
    return Data(masses=np.sort(1 + rng.choice(30, 4, replace=False)).tolist())


def parcel_tree(data: Data) -> Agnes:
    return Agnes(linkage="ward").fit(pd.DataFrame({"mass": data.masses}, data.masses))


def merged_groups(data: Data) -> list[list[np.ndarray]]:
    stages = parcel_tree(data).stages()
    return [[np.take(data.masses, stage.clusters[i]) for i in (stage.a, stage.b)] for stage in stages]


def ward_increases(data: Data) -> np.ndarray:
    return without_ties(parcel_tree(data)).linkage_[:, 2] ** 2 / 2


def ward_working(data: Data) -> Document:
    blocks: list[Step | Formula] = []
    for (A, B), increase in zip(merged_groups(data), ward_increases(data), strict=True):
        factor = rf"\frac{{{len(A)} \cdot {len(B)}}}{{{len(A) + len(B)}}}"
        blocks += [
            Step(
                "Merging {first} with {second} gives the smallest increase",
                first=A.tolist(),
                second=B.tolist(),
            ),
            Formula(
                rf"\Delta = {factor} ({decimal(A.mean())} - {decimal(B.mean())})^2 = {decimal(increase)}"
            ),
        ]
    return document(blocks)


def draw_split(rng: RandomState) -> Data:
    table = draw_table(rng, 6)
    for state in splinter_rounds(table.to_numpy(float), np.arange(6)):
        *others, best = np.sort((state.to_rest - state.to_splinter)[~state.splinter])
        require(others and abs(best) > 0.1 and (best < 0 or best - others[-1] > 0.1))
    return Data(table=table)


def around_the_farthest_pair(data: Data) -> np.ndarray:
    D = data.table.to_numpy()
    a, b = divmod(D.argmax(), len(D))
    return 1 * (D[a] < D[b])


def first_split(data: Data) -> Diana:
    return Diana(metric="precomputed").fit(data.table)


def first_steps(working: Document, count: int) -> Document:
    """The start of a worked solution, for a question that stops after ``count`` steps."""
    starts = [i for i, block in enumerate(working.blocks) if isinstance(block, Step)]
    return document(working.blocks[: starts[count]])


def split_working(data: Data) -> Document:
    return first_steps(explain(first_split(data)), 1)


def three_clusters_working(data: Data) -> Document:
    """Three merges reduce six objects to three clusters. The last block names those clusters."""
    whole = explain(tree(data, "complete", 3))
    return document(first_steps(whole, 3), whole.blocks[-1])


def average_linkage(D: np.ndarray, A: list[int], B: list[int]) -> float:
    """The average-linkage dissimilarity between the clusters whose row numbers are in A and in B."""
    return sum(D[i, j] for i in A for j in B) / (len(A) * len(B))


def draw_clusters(rng: RandomState) -> tuple[np.ndarray, list[int], list[int]]:
    order, size = rng.permutation(5).tolist(), rng.randint(1, 4)
    return draw_table(rng, 5).to_numpy(), sorted(order[:size]), sorted(order[size : size + rng.randint(2, 4)])


def ward_height(A: np.ndarray, B: np.ndarray) -> float:
    """The height at which Ward's linkage merges two clusters, each an array with a row for each point."""
    difference = A.mean(axis=0) - B.mean(axis=0)
    increase = len(A) * len(B) / (len(A) + len(B)) * (difference**2).sum()
    return np.sqrt(2 * increase)


def draw_points(rng: RandomState) -> tuple[np.ndarray, ...]:
    p = rng.randint(2, 4)
    return tuple(rng.randint(0, 10, (rng.randint(1, 4), p)) for _ in range(2))


def draw_birds(rng: RandomState) -> Data:
    measures = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    return sample_data(rng, penguins()[measures].dropna(), birds=70)


def analyse_birds(data: Data) -> dict[str, object]:
    from dmlib.clustering import Agnes

    standard = (data.birds - data.birds.mean()) / data.birds.std()
    model = Agnes(n_clusters=3, linkage="ward").fit(standard)
    return {"sizes": sorted(np.bincount(model.labels_)), "height": model.linkage_[-1, 2]}


def bird_summary(X: pd.DataFrame, linkage: str) -> dict[str, object]:
    model = Agnes(3, linkage).fit(X)
    return {"sizes": sorted(np.bincount(model.labels_)), "height": model.linkage_[-1, 2]}


def analyse_correlations(data: Data) -> dict[str, float]:
    from dmlib.clustering import Agnes, cophenetic_correlation, minkowski

    D = minkowski((data.wines - data.wines.mean()) / data.wines.std(), p=1)
    names = ["single", "complete", "average"]
    trees = {name: Agnes(linkage=name, metric="precomputed").fit(D) for name in names}
    return {name: cophenetic_correlation(tree.linkage_, D) for name, tree in trees.items()}


def correlations(X: pd.DataFrame, metric: str, p: int) -> dict[str, float]:
    """The correlations of trees built with a metric, measured against the Minkowski distances of order p."""
    trees = {name: Agnes(2, name, metric).fit(X) for name in ("single", "complete", "average")}
    return {name: cophenetic_correlation(tree.linkage_, minkowski(X, p=p)) for name, tree in trees.items()}


EXERCISES = [
    ByHand(
        name="shared_faults",
        title="Simple matching and Jaccard",
        statement="""
            Two invented aircraft were checked for the same list of faults: 1 means that the fault was found.
            Give the simple-matching and the Jaccard **dissimilarity** between them, each from 0 to 1.
        """,
        hint="Count the positions where both lists have 1, where they differ, and where both have 0.",
        generate=draw_aircraft,
        solution=binary_measures,
        working=binary_working,
        form=Record({"matching": Number(decimals=3), "jaccard": Number(decimals=3)}),
        labels=["simple matching", "Jaccard"],
        mistakes={
            "These are the similarities. A dissimilarity counts the disagreements: subtract each from 1.": (
                one_minus(binary_measures)
            ),
            "The two values are exchanged. Jaccard is the one that omits the faults that neither aircraft has.": (
                lambda data: dict(zip(["jaccard", "matching"], binary_measures(data).values(), strict=True))
            ),
            "Jaccard's denominator counts a fault of both aircraft only once.": lambda data: {
                "matching": simple_matching(data.first, data.second),
                "jaccard": np.not_equal(data.first, data.second).sum() / sum(data.first + data.second),
            },
        },
    ),
    ByHand(
        name="used_cars",
        title="Mixed attributes",
        statement="""
            The table lists four invented used cars. `price`, in thousands of reais, and `owners` are interval
            attributes, `fuel` is nominal, and `condition` is ordinal: poor, fair, good, new. Price has the
            weight `data.price_weight`, and the others have weight 1. Take the ranges from this table, and do not use
            logarithms. What is Gower's dissimilarity between cars a and b?
        """,
        hint="Find a number from 0 to 1 for each attribute. Omit a missing attribute from both sums.",
        generate=draw_cars,
        solution=lambda data: car_gower(data.table, data.price_weight),
        working=gower_working,
        form=Number(decimals=3),
        mistakes={
            "The missing attribute is still in the denominator. Omit its weight too.": (
                lambda data: car_gower(data.table.assign(owners=1), data.price_weight)
            ),
            "This treats condition as nominal. It is ordinal, so divide the difference in rank by 3.": (
                lambda data: car_gower(data.table.astype({"condition": str}), data.price_weight)
            ),
            "This gives all the attributes the same weight. Use the price's weight in both sums.": (
                lambda data: car_gower(data.table, 1)
            ),
            "This divides by the largest price. Divide by the range, which is the largest minus the smallest.": (
                price_over_maximum
            ),
        },
    ),
    ByHand(
        name="average_heights",
        title="AGNES with average linkage",
        statement="""
            The table gives invented dissimilarities between five objects. Run AGNES with **average** linkage,
            and give the heights of the four merges, in increasing order.
        """,
        hint="After a merge, the new entry is the mean of the two old ones, weighted by the clusters' sizes.",
        generate=lambda rng: Data(table=draw_table(rng, 5)),
        solution=lambda data: without_ties(tree(data, "average")).linkage_[:, 2],
        working=lambda data: explain(tree(data, "average")),
        form=ListOf(Number(decimals=2)),
        labels=["merge 1", "merge 2", "merge 3", "merge 4"],
        mistakes={
            "This takes the unweighted mean of the two old entries. Weight each by the size of its cluster.": (
                unweighted_heights
            ),
            "These are the heights of single linkage: take the mean over all pairs, not the smallest.": (
                lambda data: tree(data, "single").linkage_[:, 2]
            ),
            "These are the heights of complete linkage: take the mean over all pairs, not the largest.": (
                lambda data: tree(data, "complete").linkage_[:, 2]
            ),
        },
    ),
    ByHand(
        name="complete_cut",
        title="Three clusters by complete linkage",
        statement="""
            The table gives invented dissimilarities between six objects. Run AGNES with **complete** linkage
            until three clusters are left. Give the cluster of each object, from a to f.
        """,
        hint="Always merge the pair with the smallest entry. Each new entry is the larger of two old entries.",
        generate=lambda rng: Data(table=draw_table(rng, 6)),
        solution=lambda data: tree(data, "complete", 3).labels_,
        working=three_clusters_working,
        form=Partition(),
        mistakes={
            "This is single linkage. After a merge, keep the larger of the two old entries.": (
                lambda data: tree(data, "single", 3).labels_
            ),
            "This has two clusters: undo the last merge.": lambda data: tree(data, "complete", 2).labels_,
            "This has four clusters: make one more merge.": lambda data: tree(data, "complete", 4).labels_,
        },
    ),
    ByHand(
        name="ward_rises",
        title="Ward's linkage by hand",
        statement=r"""
            Four invented parcels have the masses `data.masses`, in kilograms. Cluster them with Ward's linkage,
            without standardising. For each of the three merges, in order, give $\Delta$: how much that merge
            adds to the within-cluster sum of squares.
        """,
        hint="Multiply the squared distance between the centroids by $n_A n_B / (n_A + n_B)$.",
        generate=draw_parcels,
        solution=ward_increases,
        working=ward_working,
        form=ListOf(Number(significant=3)),
        labels=["merge 1", "merge 2", "merge 3"],
        mistakes={
            r"These are the dendrogram's heights, $\sqrt{2\Delta}$. Give $\Delta$ itself.": (
                lambda data: parcel_tree(data).linkage_[:, 2]
            ),
            "These are the squared distances between centroids: multiply each by $n_A n_B / (n_A + n_B)$.": (
                lambda data: [(A.mean() - B.mean()) ** 2 for A, B in merged_groups(data)]
            ),
            "These are the cumulative sums of squares. Give the increase at each merge.": (
                lambda data: ward_increases(data).cumsum()
            ),
        },
    ),
    ByHand(
        name="first_split",
        title="DIANA's splinter group",
        statement="""
            The table gives invented dissimilarities between six objects. Make DIANA's first split, into two
            clusters. Give the cluster of each object, from a to f.
        """,
        hint="Move one object at a time, and compute the gains again. Omit each object from its own mean.",
        generate=draw_split,
        solution=lambda data: first_split(data).labels_,
        working=split_working,
        form=Partition(),
        mistakes={
            "This object only starts the splinter group. Move more objects while the largest gain is positive.": (
                lambda data: 1 * (np.arange(6) == data.table.sum().argmax())
            ),
            "This assigns each object to the nearer member of the farthest pair. DIANA uses mean dissimilarities.": (
                around_the_farthest_pair
            ),
        },
    ),
    Implement(
        name="average_linkage",
        only="practice",
        title="Average linkage as a function",
        statement="""
            `D` is a square array of dissimilarities. `A` and `B` list the row numbers of two clusters, which
            have no row in common. Return their average-linkage dissimilarity.
        """,
        hint="How many pairs have one row in A and the other in B?",
        generate=draw_clusters,
        solution=average_linkage,
        form=Number(decimals=4),
        mistakes={
            "Divide by the number of pairs, which is the product of the sizes and not their sum.": (
                lambda D, A, B: D[np.ix_(A, B)].sum() / (len(A) + len(B))
            ),
            "This includes pairs within a cluster: take one row from A and one from B.": (
                lambda D, A, B: np.mean([D[pair] for pair in combinations(A + B, 2)])
            ),
            "This is the sum over the pairs: divide it by the number of pairs.": (
                lambda D, A, B: D[np.ix_(A, B)].sum()
            ),
        },
    ),
    Implement(
        name="ward_height",
        only="handout",
        title="The height of Ward's merge",
        statement=r"""
            `A` and `B` are arrays that hold the points of two clusters, one in each row. Return
            $\sqrt{2\Delta}$, where $\Delta$ is how much merging them adds to the within-cluster sum of squares.
        """,
        hint="A centroid is a mean along `axis=0`. For two single points, the result must be their distance.",
        generate=draw_points,
        solution=ward_height,
        form=Number(decimals=4),
        mistakes={
            r"This is $\Delta$: double it and take the square root.": lambda A, B: ward_height(A, B) ** 2 / 2,
            "This is the distance between the centroids. The height also depends on the clusters' sizes.": (
                lambda A, B: np.linalg.norm(A.mean(axis=0) - B.mean(axis=0))
            ),
            "The factor 2 under the square root is missing.": lambda A, B: ward_height(A, B) / np.sqrt(2),
        },
    ),
    Analyse(
        name="penguin_tree",
        title="Clustering a sample of penguins",
        statement="""
            `data.birds` is your sample of the Palmer penguins. Standardise its columns, with divisor $n - 1$
            in the variance, and build Ward's tree with `Agnes`, from `dmlib.clustering`. Cut it into three
            clusters. Report their `"sizes"`, in increasing order, and the `"height"` of the tree's last merge.
        """,
        hint="pandas' `std` divides by $n - 1$. The heights are the third column of `linkage_`.",
        generate=draw_birds,
        solution=analyse_birds,
        form=Record({"sizes": ListOf(Whole()), "height": Number(decimals=2)}),
        mistakes={
            "The columns were not standardised, so the mass in grams dominated the distances.": (
                lambda data: bird_summary(data.birds, "ward")
            ),
            'This is average linkage, the default. Use `linkage="ward"`.': (
                lambda data: bird_summary(standardised(data.birds), "average")
            ),
            "The variances were divided by $n$, as NumPy and `StandardScaler` do: divide by $n - 1$.": (
                lambda data: bird_summary(standardised(data.birds, ddof=0), "ward")
            ),
        },
    ),
    Analyse(
        name="faithful_tree",
        title="Cophenetic correlations",
        statement="""
            `data.wines` is your sample of the wine data. Standardise its columns, and take the **Manhattan**
            distances between the wines. For each of the linkages "single", "complete" and "average", build
            the tree on those distances, and find its cophenetic correlation with them.
        """,
        hint='`minkowski(X, p=1)` gives the matrix, and `Agnes` takes it with `metric="precomputed"`.',
        generate=lambda rng: sample_data(rng, wine().drop(columns="cultivar"), wines=40),
        solution=analyse_correlations,
        form=Record(dict.fromkeys(["single", "complete", "average"], Number(decimals=3))),
        mistakes={
            "The columns were not standardised, so proline dominated the distances.": (
                lambda data: correlations(data.wines, "manhattan", 1)
            ),
            "These use Euclidean distances: Manhattan is `p=1`.": (
                lambda data: correlations(standardised(data.wines), "euclidean", 2)
            ),
            "The trees were built on Euclidean distances, the default. Give `Agnes` the Manhattan distances.": (
                lambda data: correlations(standardised(data.wines), "euclidean", 1)
            ),
        },
    ),
    Explain(
        name="one_giant_cluster",
        only="practice",
        title="One very large cluster",
        statement="""
            A colleague clusters 500 customers with single linkage and cuts the tree into four clusters. One has
            497 customers, and the others have one each. He concludes that the customers are all of one type.
            Explain how this result can arise even if there are several types, and say what he should try.
        """,
        hint="How many close pairs does single linkage need to merge two large groups?",
        model_answer="""
            Single linkage merges two clusters as soon as any one pair of their members is close. A few customers
            between the types are enough to merge the types at a low height. This is chaining. The last merges
            then add isolated customers. He should check that the attributes are standardised, and inspect the
            three isolated customers. He should also try Ward's or complete linkage, which favour compact clusters.
        """,
        guide=[
            "Explains chaining: one close pair merges two groups, so the last merges add isolated rows.",
            "Proposes a linkage that prefers compact clusters, such as Ward's or complete.",
        ],
    ),
    Explain(
        name="neighbouring_leaves",
        only="handout",
        title="Adjacent leaves in a dendrogram",
        statement="""
            In a dendrogram of 30 airports, Recife and Manaus are drawn next to each other, on opposite sides of
            the highest merge. A report says that they are the most similar pair, because they are adjacent.
            Is that correct? Explain how to read a dendrogram, and what it shows about these two airports.
        """,
        hint="How would the figure change if the two branches of a merge were exchanged?",
        model_answer="""
            The conclusion does not follow. The branches of any merge can be exchanged without changing the tree,
            so adjacent leaves need not be similar. The tree measures dissimilarity by the height at which two
            leaves first belong to the same cluster. For these two airports it is the largest height, so every
            cut separates them. Their actual dissimilarity is in the original matrix.
        """,
        guide=[
            "Says that the order of the leaves is arbitrary, because branches can be exchanged.",
            "Uses the height at which the two first belong to one cluster, which here is the largest.",
        ],
    ),
]
