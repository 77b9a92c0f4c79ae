"""Exercises on k-means, the silhouette and k-medoids."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.spatial.distance import cdist

from dmlib.clustering import KMeans, KMedoids, silhouette_widths
from dmlib.clustering.centres import cluster_means, nearest_centre, squared_errors
from dmlib.clustering.kmeans import Iteration, lloyd
from dmlib.clustering.kmedoids import pam, swap_costs
from dmlib.datasets import credit, landsat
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
from dmlib.exercises.forms import LETTERS
from dmlib.exercises.sampling import sample_data, sample_rows, standardised
from dmlib.text.notation import decimal
from dmlib.worked import Document, Formula, Step, Table, Text, document, explain

TITLE = "Partitional clustering"
NAMES = list("ABCDEF")


def draw_towns(rng: RandomState) -> np.ndarray:
    return np.column_stack(np.divmod(rng.choice(100, len(NAMES), replace=False), 10))


def as_towns(points: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(points, NAMES, ["east", "north"])


def run_without_ties(X: np.ndarray, centres: np.ndarray, margin: float = 1) -> list[Iteration]:
    """The iterations from these centres, provided that no assignment is nearly tied and no cluster is empty."""
    steps = list(lloyd(X, centres))
    for step in steps:
        nearest, second = np.sort(cdist(step.centres, X, "sqeuclidean"), axis=0)[:2]
        require((second - nearest >= margin).all() and (nearest_centre(X, step.centres) == step.labels).all())
    return steps


def draw_from_centres(rng: RandomState) -> Data:
    points, start = draw_towns(rng), np.sort(rng.choice(len(NAMES), 2, replace=False))
    require(len(run_without_ties(points, points[start])) == 3)
    return Data(towns=as_towns(points), start=[NAMES[i] for i in start])


def from_centres(data: Data) -> KMeans:
    return KMeans(2, init=data.towns.loc[data.start]).fit(data.towns)


def solution_at(data: Data, iteration: int = -1, power: float = 1, divisor: int = 1) -> dict[str, Any]:
    step = list(from_centres(data).iterations())[iteration]
    errors = squared_errors(data.towns.to_numpy(), step.means, step.labels)
    return {"clusters": step.labels, "cost": (errors**power).sum() / divisor}


def draw_from_partition(rng: RandomState) -> Data:
    points, partition = draw_towns(rng), rng.permutation([0, 0, 1, 1, 1, 1])
    steps = run_without_ties(points, cluster_means(points, partition, 2))
    require(len(steps) == 3 and (steps[0].labels != partition).any())
    return Data(towns=as_towns(points).assign(cluster=partition))


def from_partition(data: Data) -> KMeans:
    return KMeans(2, init=data.towns["cluster"]).fit(data.towns[["east", "north"]])


def first_iteration(data: Data) -> Iteration:
    return next(from_partition(data).iterations())


def first_iteration_working(data: Data) -> Document:
    blocks = explain(from_partition(data)).blocks
    _, _, second_iteration, *_ = (i for i, block in enumerate(blocks) if isinstance(block, Step))
    return document(blocks[:second_iteration])


def draw_seeding(rng: RandomState) -> Data:
    first, second, town = map(str, rng.choice(NAMES, 3, replace=False))
    data = Data(towns=as_towns(draw_towns(rng)), centres=[first, second], town=town)
    require(0.05 < probability(data, to_centres(data).min(axis=1)) < 0.9)
    return data


def to_centres(data: Data) -> np.ndarray:
    return cdist(data.towns, data.towns.loc[data.centres], "sqeuclidean")


def probability(data: Data, weights: np.ndarray) -> float:
    return weights[NAMES.index(data.town)] / weights.sum()


def seeding_working(data: Data) -> Document:
    squared = to_centres(data)
    nearest = squared.min(axis=1)
    return document(
        Step("Step 1. Each town's squared distance to the nearer centre"),
        Table(
            [Text("town"), *(Text("to {centre}", centre=c) for c in data.centres), Text("smaller")],
            zip(NAMES, *squared.T, nearest, strict=True),
        ),
        Step("Step 2. Divide the value of town {town} by the sum of the last column", town=data.town),
        Formula(rf"\frac{{{nearest[NAMES.index(data.town)]:.0f}}}{{{nearest.sum():.0f}}}"),
    )


def draw_delays(rng: RandomState) -> Data:
    minutes = np.cumsum(rng.randint([1, 1, 3, 1, 1, 3, 1], [6, 5, 10, 5, 5, 10, 5]))
    flights = pd.DataFrame({"delay": minutes, "cluster": [0, 0, 1, 1, 1, 2, 2]}, list("ABCDEFG"))
    data = Data(flights=flights, flight=str(rng.choice(list("CDE"))))
    require(abs(flight_widths(data)["width"]) > 0.05)  # zero can be guessed, and would not show a wrong sign
    return data


def flight_distances(data: Data) -> tuple[pd.Series, Any]:
    """The flight's distances to its own cluster, itself included, and to the others, grouped by cluster."""
    distance, cluster = (
        abs(data.flights["delay"] - data.flights["delay"][data.flight]),
        data.flights["cluster"],
    )
    return distance[cluster == 1], distance[cluster != 1].groupby(cluster)


def width(a: float, b: float) -> float:
    return (b - a) / max(a, b)


def flight_widths(data: Data) -> pd.Series:
    return silhouette_widths(data.flights[["delay"]], data.flights["cluster"]).loc[data.flight]


def silhouette_working(data: Data) -> Document:
    (own, others), row = flight_distances(data), flight_widths(data)
    groups = [(Text("its own"), own.drop(data.flight)), *others]
    a, b = decimal(row["a"]), decimal(row["b"])
    return document(
        Step("Step 1. The distances from flight {flight} to the other flights", flight=data.flight),
        Table(
            [Text("cluster"), Text("distances"), Text("mean")],
            [[c, ", ".join(map(str, d)), d.mean()] for c, d in groups],
        ),
        Step("Step 2. $a$ is the first mean, and $b$ is the smaller of the other two"),
        Formula(rf"s = \frac{{{b} - {a}}}{{\max({a}, {b})}} = {decimal(row['width'])}"),
    )


def draw_roads(rng: RandomState) -> Data:
    points = draw_towns(rng)
    D = cdist(points, points, "cityblock") + np.triu(rng.randint(0, 3, (6, 6)), 1)
    D = np.maximum(D, D.T)
    moves = list(pam(D, 2))
    require(len(moves) == 3 and all((move.costs == move.cost).sum() == 1 for move in moves))
    return Data(roads=pd.DataFrame(D.astype(int), NAMES, NAMES))


def fitted_pam(data: Data) -> KMedoids:
    return KMedoids(2, "precomputed").fit(data.roads)


def after_one_swap(data: Data, built: Any = None) -> dict[str, Any]:
    built = list(fitted_pam(data).moves())[1].medoids if built is None else list(built)
    costs = swap_costs(data.roads.to_numpy(float), built)
    leaves, enters = divmod(int(costs.argmin()), len(NAMES))
    return {
        "built": [NAMES[i] for i in built],
        "swapped": [NAMES[built[1 - leaves]], NAMES[enters]],
        "cost": costs.min(),
    }


def draw_labelled(rng: RandomState) -> tuple[np.ndarray, np.ndarray]:
    k = rng.randint(2, 4)
    labels = rng.permutation([*range(k), *rng.randint(k, size=4)])
    return rng.randint(0, 10, (len(labels), rng.randint(2, 4))).astype(float), labels


def update_centres(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each cluster: row c of the result is the centre of cluster c."""
    return np.array([X[labels == c].mean(axis=0) for c in range(labels.max() + 1)])


def partition_cost(X: np.ndarray, labels: np.ndarray) -> float:
    """The within-cluster sum of squares, W."""
    clusters = [X[labels == c] for c in np.unique(labels)]
    return sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in clusters)


def draw_pixels(rng: RandomState) -> Data:
    (pixels,) = sample_rows(rng, landsat()[["green", "red", "nir1", "nir2"]], 150)
    X = pixels.to_numpy(float)
    run_without_ties(X, X[:4], margin=1e-6)
    run_without_ties(X, X[4:8], margin=1e-6)
    return Data(pixels=pixels)


def analyse_starts(data: Data) -> dict[str, Any]:
    from dmlib.clustering import KMeans, silhouette

    first = KMeans(4, init=data.pixels.iloc[0:4]).fit(data.pixels)
    second = KMeans(4, init=data.pixels.iloc[4:8]).fit(data.pixels)
    better = first if first.inertia_ < second.inertia_ else second
    return {"costs": [first.inertia_, second.inertia_], "silhouette": silhouette(data.pixels, better.labels_)}


def with_the_worse_start(data: Data) -> dict[str, Any]:
    fits = [KMeans(4, init=data.pixels.iloc[i : i + 4]).fit(data.pixels) for i in (0, 4)]
    worse = max(fits, key=lambda fit: fit.inertia_)
    widths = silhouette_widths(data.pixels, worse.labels_)["width"]
    return {"costs": [fit.inertia_ for fit in fits], "silhouette": widths.mean()}


def draw_applicants(rng: RandomState) -> Data:
    return sample_data(rng, credit()[["Age", "Income", "Home", "Job"]].dropna(), applicants=60)


def analyse_applicants(data: Data) -> list[float]:
    from dmlib.clustering import KMedoids, gower

    D = gower(data.applicants)
    return [KMedoids(k, metric="precomputed").fit(D).inertia_ for k in (2, 3, 4)]


def medoid_costs(table: Any, metric: str) -> list[float]:
    return [KMedoids(k, metric).fit(table).inertia_ for k in (2, 3, 4)]


EXERCISES = [
    ByHand(
        name="from_centres",
        title="Two bases for six towns",
        statement="""
            Run k-means with $k = 2$ on these invented towns, starting with the centres at the two towns
            `data.start`. Continue until no town changes cluster. Give the final `"clusters"` of A to F, and the
            `"cost"` $W$: the sum of the squared Euclidean distances from the towns to their centres.
        """,
        hint="Assign all six towns, then move both centres to the means, and assign again. Do not take square roots.",
        generate=draw_from_centres,
        solution=lambda data: {"clusters": from_centres(data).labels_, "cost": from_centres(data).inertia_},
        working=lambda data: document(
            explain(from_centres(data)),
            Text("The clusters' numbers are arbitrary. In the answer below, A is in cluster 0."),
        ),
        form=Record({"clusters": Partition(), "cost": Number(decimals=1)}),
        labels=["clusters", "cost"],
        mistakes={
            "This is only the first iteration. With the new centres, some town changes cluster, so continue.": (
                lambda data: solution_at(data, iteration=0)
            ),
            "The clusters are right, but this cost adds the distances: add their squares.": (
                lambda data: solution_at(data, power=0.5)
            ),
            "The clusters are right, but $W$ is a sum: do not divide it by the number of towns.": (
                lambda data: solution_at(data, divisor=len(NAMES))
            ),
        },
    ),
    ByHand(
        name="from_a_partition",
        title="Starting from a partition",
        statement="""
            The column `cluster` is a starting partition of these invented towns. Compute its two means, move
            every town to the nearer of them (in Euclidean distance), and compute the means again. Stop there.
            Give these new means as (east, north), with cluster 0 first.
        """,
        hint="Do not move the centres until all six towns have been assigned.",
        generate=draw_from_partition,
        solution=lambda data: first_iteration(data).means,
        working=first_iteration_working,
        form=ListOf(ListOf(Number(decimals=2))),
        labels=["cluster 0, east", "cluster 0, north", "cluster 1, east", "cluster 1, north"],
        mistakes={
            "These are the means of the starting partition: reassign the towns, and take the means again.": (
                lambda data: first_iteration(data).centres
            ),
            "These are the final centres of k-means. The question stops after the towns have been reassigned once.": (
                lambda data: from_partition(data).cluster_centers_
            ),
            "Each sum was divided by the old size of its cluster: count the towns again after they move.": (
                lambda data: (
                    (step := first_iteration(data)).means * (np.bincount(step.labels) / [2, 4])[:, None]
                )
            ),
        },
    ),
    ByHand(
        name="third_centre",
        title="The next centre of k-means++",
        statement="""
            Plain k-means++, which draws one candidate for each centre, has already chosen the invented towns
            `data.centres`, in that order. What is the probability, from 0 to 1, that it draws town
            `data.town` next?
        """,
        hint="Each town's weight is its squared Euclidean distance to the nearer of the two centres.",
        generate=draw_seeding,
        solution=lambda data: probability(data, to_centres(data).min(axis=1)),
        working=seeding_working,
        form=Number(decimals=3),
        mistakes={
            "These weights are the distances: k-means++ uses their squares.": (
                lambda data: probability(data, np.sqrt(to_centres(data).min(axis=1)))
            ),
            "This uses only the distance to the second centre. Use the nearer of the two centres.": (
                lambda data: probability(data, to_centres(data)[:, 1])
            ),
            "This adds the squared distances to both centres: keep only the smaller.": (
                lambda data: probability(data, to_centres(data).sum(axis=1))
            ),
        },
    ),
    ByHand(
        name="one_silhouette",
        title="The silhouette width of one row",
        statement="""
            Seven invented flights have been put in three clusters by their `delay`, in minutes. The distance
            between two flights is the absolute difference of their delays. What is the silhouette width of
            flight `data.flight`?
        """,
        hint="Find three mean distances: to the other flights of its own cluster, and to each of the other clusters.",
        generate=draw_delays,
        solution=lambda data: flight_widths(data)["width"],
        working=silhouette_working,
        form=Number(decimals=2),
        mistakes={
            "This value of $a$ includes the flight's distance to itself. Use only the other two flights.": (
                lambda data: width(flight_distances(data)[0].mean(), flight_widths(data)["b"])
            ),
            "This $b$ is one mean over both other clusters. Compute a mean for each, and keep the smaller.": (
                lambda data: width(flight_widths(data)["a"], flight_distances(data)[1].sum().sum() / 4)
            ),
            "This $b$ is the distance to one flight. Use the mean distance to all flights of the nearest cluster.": (
                lambda data: width(flight_widths(data)["a"], flight_distances(data)[1].min().min())
            ),
        },
    ),
    ByHand(
        name="build_and_swap",
        title="Two medoids by PAM",
        statement="""
            The matrix gives the road distances between six invented towns. Run PAM with $k = 2$. Give the two
            medoids that the build phase chooses (`"built"`), the two after the one best swap (`"swapped"`),
            and the `"cost"` after that swap: the sum of each town's distance to its nearer medoid.
        """,
        hint="The first medoid has the smallest row sum. For the cost of a pair, add the smaller entry of each column.",
        generate=draw_roads,
        solution=after_one_swap,
        working=lambda data: explain(fitted_pam(data)),
        form=Record({"built": LETTERS, "swapped": LETTERS, "cost": Whole()}),
        labels=["medoids after the build", "medoids after the swap", "cost"],
        mistakes={
            "Do not choose the second medoid by its row sum. Compute each town's cost with the first medoid.": (
                lambda data: after_one_swap(data, np.argsort(data.roads.sum().to_numpy(), kind="stable")[:2])
            ),
            "The medoids are right, but this is the cost before the swap.": (
                lambda data: after_one_swap(data) | {"cost": list(fitted_pam(data).moves())[1].cost}
            ),
            "The medoids are right, but PAM adds the distances without squaring them.": (
                lambda data: (
                    after_one_swap(data)
                    | {"cost": (data.roads.iloc[fitted_pam(data).medoid_indices_].min() ** 2).sum()}
                )
            ),
        },
    ),
    Implement(
        name="update_centres",
        only="practice",
        title="The update step",
        statement="""
            `X` is an array with one point in each row, and `labels` gives each row's cluster, numbered from 0.
            No cluster is empty. Return the new centres of k-means, with the centre of cluster `c` in row `c`.
        """,
        hint="`X[labels == c]` holds the rows of cluster `c`. Along which axis do you average?",
        generate=draw_labelled,
        solution=update_centres,
        form=ListOf(ListOf(Number(decimals=4))),
        mistakes={
            "These are the sums: divide each by the size of its cluster.": (
                lambda X, labels: update_centres(X, labels) * np.bincount(labels)[:, None]
            ),
            "The last cluster is missing: `range(labels.max())` does not include the largest label.": (
                lambda X, labels: update_centres(X, labels)[:-1]
            ),
            "The centres are in the order in which the clusters appear: put cluster 0 first.": (
                lambda X, labels: update_centres(X, labels)[pd.unique(labels)]
            ),
        },
    ),
    Implement(
        name="partition_cost",
        only="handout",
        title="The cost of a partition",
        statement="""
            `X` is an array with one point in each row, and the array `labels` gives each row's cluster. Return $W$: the
            sum, over all rows, of the squared Euclidean distance from the row to the mean of its cluster.
        """,
        hint="Take one cluster at a time, and subtract its mean, which has one value for each column.",
        generate=draw_labelled,
        solution=partition_cost,
        form=Number(decimals=4),
        mistakes={
            "This adds the distances: add their squares.": (
                lambda X, labels: np.linalg.norm(X - update_centres(X, labels)[labels], axis=1).sum()
            ),
            "This is the mean over the rows: $W$ is their sum.": (
                lambda X, labels: partition_cost(X, labels) / len(X)
            ),
            "Each cluster's mean was taken over all its cells: use `axis=0`, to get one mean for each column.": (
                lambda X, labels: partition_cost(X.reshape(-1, 1), labels.repeat(X.shape[1]))
            ),
        },
    ),
    Analyse(
        name="two_starts",
        title="Comparing two starts",
        statement="""
            `data.pixels` is your sample of the Landsat pixels. Without scaling them, fit `KMeans`, from
            `dmlib.clustering`, with four clusters. First use rows 0 to 3 as the starting centres, and then use
            rows 4 to 7. Report the two `"costs"` $W$, in that order. Report also the `"silhouette"` of the better
            run, which is the one that restarts would keep.
        """,
        hint="Pass `init=data.pixels.iloc[0:4]`. The cost is `inertia_`; `silhouette` takes the rows and `labels_`.",
        generate=draw_pixels,
        solution=analyse_starts,
        form=Record({"costs": ListOf(Number(decimals=1)), "silhouette": Number(decimals=3)}),
        mistakes={
            "This silhouette belongs to the other run: restarts keep the lower cost.": with_the_worse_start,
            "These come from standardised pixels. The bands have the same scale, so do not standardise them.": (
                lambda data: analyse_starts(Data(pixels=standardised(data.pixels)))
            ),
        },
    ),
    Analyse(
        name="typical_applicants",
        title="Medoids for a mixed table",
        statement="""
            `data.applicants` is your sample of the credit data. Cluster it with `KMedoids`, from `dmlib.clustering`,
            on Gower's dissimilarity over all four columns with equal weights. Give PAM's final cost for
            $k$ = 2, 3 and 4, in that order.
        """,
        hint='`gower(table)` gives the matrix. Tell `KMedoids` that it is `"precomputed"`, and read `inertia_`.',
        generate=draw_applicants,
        solution=analyse_applicants,
        form=ListOf(Number(decimals=2)),
        labels=["k = 2", "k = 3", "k = 4"],
        mistakes={
            'The matrix was read as a table of attributes: pass `metric="precomputed"`.': (
                lambda data: medoid_costs(
                    KMedoids(1, "gower").fit(data.applicants).dissimilarities_, "euclidean"
                )
            ),
            "Only the numeric columns were used: Gower's dissimilarity also uses the categories.": (
                lambda data: medoid_costs(data.applicants[["Age", "Income"]], "gower")
            ),
        },
    ),
    Explain(
        name="lowest_cost",
        only="practice",
        title="Choosing k by the lowest cost",
        statement="""
            A colleague runs k-means once for each $k$ from 2 to 20, finds the lowest $W$ at $k = 20$, and reports
            that the customers form twenty groups. Give two faults of this procedure, and say how to correct each.
        """,
        hint="What would happen at $k = 21$? And with another seed?",
        model_answer="""
            The lowest possible cost decreases with every added centre, for any data. So the largest $k$ almost
            always has the lowest cost. Look instead for an elbow or for the highest silhouette, and consider how
            many groups are useful. Also, a single run may stop at a poor local optimum, so each cost depends on
            the start. Use several k-means++ starts for each $k$, and keep the lowest cost.
        """,
        guide=[
            "Says that the cost decreases as k increases, and proposes the elbow, the silhouette or the purpose.",
            "Says that one run may end in a local optimum, and proposes restarts.",
        ],
    ),
    Explain(
        name="fleet_clusters",
        only="handout",
        title="Clustering a fleet",
        statement="""
            An airline runs k-means on its aircraft, described by standardised flight hours and by manufacturer, coded
            as 1, 2 and 3. One aircraft, whose hours were entered in minutes, gets a cluster of its own. Explain why
            that happened, what is wrong with the coding, and what you would do about each.
        """,
        hint="How does a distant row enter the cost? What does the mean of manufacturers 1 and 3 describe?",
        model_answer="""
            The cost squares each distance. One distant row therefore adds more to the cost than merging two real
            groups does, so that row gets its own centre. The value should be corrected before clustering. The
            codes create a false order and false distances, with manufacturer 2 between the others. Their mean
            describes no aircraft. Gower's dissimilarity considers only whether two manufacturers are the same,
            and k-medoids with it uses real aircraft as centres.
        """,
        guide=[
            "Explains the cluster of one aircraft by the squared distances, and corrects or removes the value.",
            "Says that the codes create a false order or mean, and proposes Gower with k-medoids, or 0/1 columns.",
        ],
    ),
]
