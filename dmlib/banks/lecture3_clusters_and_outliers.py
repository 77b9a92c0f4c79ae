"""Exercises on density, grid and model-based clustering, and on outliers."""

from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy import ndimage
from scipy.spatial.distance import cdist

from dmlib.clustering import DBSCAN, GaussianMixture, GridClustering
from dmlib.datasets import penguins, shuttle
from dmlib.exercises import (
    Analyse,
    ByHand,
    Data,
    DictOf,
    Explain,
    Implement,
    Label,
    ListOf,
    Number,
    Record,
    SetOf,
    Whole,
    require,
)
from dmlib.exercises.forms import LETTERS
from dmlib.exercises.sampling import sample_data, sample_rows, standardised
from dmlib.outliers import db_outliers, generalized_esd, grubbs, top_outliers
from dmlib.worked import Document, Step, Table, Text, document, explain

TITLE = "Clusters and outliers"


def named(**columns: Any) -> pd.DataFrame:
    """A table whose rows are called a, b, c, …"""
    table = pd.DataFrame(columns)
    return table.set_axis(pd.Index(list(ascii_lowercase[: len(table)]), name="row"))


def draw_accidents(rng: RandomState) -> Data:
    eps = rng.randint(2, 5)
    gaps = rng.choice([1, 1, 2, eps, eps, eps + 2, 2 * eps + 1], 11)
    data = Data(table=named(km=gaps.cumsum()), eps=eps, min_samples=rng.randint(3, 5))
    require(all(core_and_noise(data).values()))
    return data


def core_and_noise(data: Data, shorter: float = 0, more: int = 0) -> dict[str, list[str]]:
    kinds = DBSCAN(data.eps - shorter, data.min_samples + more).fit(data.table).kinds_
    return {kind: list(data.table.index[kinds == kind]) for kind in ("core", "noise")}


def without_borders(data: Data) -> dict[str, list[str]]:
    core = core_and_noise(data)["core"]
    return {"core": core, "noise": list(data.table.index.drop(core))}


def draw_strikes(rng: RandomState) -> Data:
    """Two corners fix the grid, and no other point lies on a line."""
    cells = np.repeat(rng.permutation(16)[:8], [3, 2, 2, 2, 2, 1, 1, 1])
    points = 10 * np.column_stack(np.divmod(cells, 4)) + rng.randint(1, 10, (14, 2))
    east, north = np.vstack([[0, 0], rng.permutation(points), [40, 40]]).T
    return Data(table=named(east=east, north=north))


def grid_result(data: Data, min_samples: int = 2) -> dict[str, Any]:
    model = GridClustering(4, min_samples).fit(data.table)
    return {"clusters": model.n_clusters_, "noise": list(data.table.index[model.labels_ == -1])}


def dense_cells(data: Data) -> np.ndarray:
    return np.histogramdd(data.table.to_numpy(), 4)[0] >= 2


def draw_waits(rng: RandomState) -> Data:
    """One wait is a minute above the midpoint of the means, where a wrong variance has a large effect."""
    first = rng.randint(5, 16)
    others = rng.choice([-4, -3, -2, -1, 0, 1, 4, 5, 6, 7, 8], 3, replace=False)
    require(others.min() < 2)
    minutes = first + np.sort([3, *others])
    return Data(table=named(minutes=minutes), means=[first, first + 4])


def waits_model(data: Data, variance: float = 4) -> GaussianMixture:
    return GaussianMixture(2, [[mean] for mean in data.means], variance_init=variance).fit(data.table)


def first_iteration(data: Data, variance: float = 4) -> dict[str, float]:
    iterations = waits_model(data, variance).iterations()
    _, after = next(iterations), next(iterations).mixture
    return {"weight": after.weights[0], "mean": after.means[0, 0]}


def draw_masses(rng: RandomState) -> Data:
    masses = rng.randint(40, 90) + np.r_[rng.randint(-3, 4, 5), rng.choice([-1, 1]) * rng.randint(5, 16)]
    require(masses.sum() % 6 == 0 and np.ptp(masses[:5]) > 1)
    test = grubbs(masses)
    require(test.position == 5 and abs(test.statistic - test.critical) > 0.02)
    return Data(grams=rng.permutation(masses).tolist(), critical=round(test.critical, 3))


def verdict(data: Data, statistic: float) -> dict[str, Any]:
    return {"G": statistic, "outlier": "yes" if statistic > data.critical else "no"}


def against_the_others(data: Data) -> dict[str, Any]:
    test = grubbs(data.grams)
    others = np.delete(data.grams, test.position)
    return verdict(data, abs(test.value - others.mean()) / others.std(ddof=1))


def draw_payments(rng: RandomState) -> Data:
    amounts = rng.randint(10, 60) + rng.choice([1, 2, 3, 4, 5, 7, 9, 12], 8).cumsum()
    data = Data(table=named(reais=amounts), D=rng.randint(5, 13), p=0.75)
    require(1 <= len(far_payments(data)["outliers"]) <= 4)
    three = top_outliers(data.table, n=3, k=2)
    require(three.iloc[1] > three.iloc[2])
    return data


def far_payments(data: Data, shorter: float = 0, more: float = 0, k: int = 2) -> dict[str, Any]:
    outliers = data.table.index[db_outliers(data.table, data.p + more, data.D - shorter)]
    return {"outliers": list(outliers), "strongest": top_outliers(data.table, n=2, k=k).to_dict()}


def payments_working(data: Data) -> Document:
    distances, answer = cdist(data.table, data.table), far_payments(data)
    rows = zip(
        data.table.index,
        data.table["reais"],
        (distances > data.D).sum(axis=1),
        np.sort(distances)[:, 2],
        strict=True,
    )
    first, second = answer["strongest"]
    return document(
        Step(
            "Step 1. For each row, count the rows farther than {D}, and find the distance to its second nearest row",
            D=data.D,
        ),
        Table([Text("row"), Text("reais"), Text("farther"), Text("score")], rows),
        Step("Step 2. Read the answers from the table"),
        Text(
            "An outlier has a count of at least 6 of the 8 rows: {rows}.", rows=", ".join(answer["outliers"])
        ),
        Text("Rows {first} and {second} have the highest scores.", first=first, second=second),
    )


def core_rows(X: np.ndarray, eps: float, min_samples: int) -> list[int]:
    """The positions, counted from 0, of DBSCAN's core rows."""
    distances = np.sqrt(((X[:, None] - X[None]) ** 2).sum(axis=2))
    return np.flatnonzero((distances <= eps).sum(axis=1) >= min_samples).tolist()


def m_step(x: np.ndarray, r: np.ndarray) -> list[float]:
    """One component's new [weight, mean, variance], from its responsibility for each value."""
    mean = (r * x).sum() / r.sum()
    return [r.mean(), mean, (r * (x - mean) ** 2).sum() / r.sum()]


def draw_responsibilities(rng: RandomState) -> tuple[np.ndarray, np.ndarray]:
    n = rng.randint(4, 8)
    return rng.choice(20, n, replace=False), rng.randint(3, 10, n) / 10


def draw_readings(rng: RandomState) -> Data:
    (table,) = sample_rows(rng, shuttle()[["f1", "f5", "f7", "f9", "anomaly"]], 300)
    sensors = table.drop(columns="anomaly")
    for k in (2, 40):  # no tie at the end of either list
        scores = top_outliers(standardised(sensors), n=21, k=k)
        require(scores.iloc[19] - scores.iloc[20] > 1e-6)
    return Data(table=table)


def analyse_shuttle(data: Data) -> dict[str, float]:
    from dmlib.outliers import top_outliers

    sensors = data.table.drop(columns="anomaly")
    sensors = (sensors - sensors.mean()) / sensors.std()
    few, many = top_outliers(sensors, n=20, k=2), top_outliers(sensors, n=20, k=40)
    return {
        "real_2": data.table["anomaly"][few.index].sum(),
        "real_40": data.table["anomaly"][many.index].sum(),
        "top_score": many.iloc[0],
    }


def alarms_from(data: Data, X: pd.DataFrame) -> dict[str, float]:
    few, many = top_outliers(X, n=20, k=2), top_outliers(X, n=20, k=40)
    real = [data.table["anomaly"][alarms.index].sum() for alarms in (few, many)]
    return {"real_2": real[0], "real_40": real[1], "top_score": many.iloc[0]}


def draw_birds(rng: RandomState) -> Data:
    return sample_data(rng, penguins()[["bill_depth_mm", "flipper_length_mm"]].dropna(), table=120)


def analyse_birds(data: Data) -> list[float]:
    from dmlib.clustering import GaussianMixture

    return [GaussianMixture(k).fit(data.table).bic(data.table) for k in (1, 2)]


def draw_batch(rng: RandomState) -> Data:
    rivets = np.r_[rng.normal(50, 1, 40), rng.normal(55, 0.3, rng.randint(3, 6))].round(2)
    data = Data(table=pd.DataFrame({"length": rng.permutation(rivets)}))
    result = generalized_esd(data.table, max_outliers=8)
    require(result.n_outliers > 1 and not result.rounds[0].is_outlier)
    return data


def analyse_batch(data: Data) -> list[int]:
    from dmlib.outliers import generalized_esd

    return generalized_esd(data.table["length"], max_outliers=8, alpha=0.05).outliers


EXERCISES = [
    ByHand(
        name="accident_hot_spots",
        title="Core, border and noise rows",
        statement="""
            The table gives the positions, in km, of eleven invented accidents along one road. Apply DBSCAN with
            radius `data.eps` and count `data.min_samples`. A neighbourhood includes the row itself and any
            row at exactly the radius. List the letters of the `"core"` rows, and those of the `"noise"`.
        """,
        hint="Count each row's neighbourhood first. A row is noise if its neighbourhood has no core row.",
        generate=draw_accidents,
        solution=core_and_noise,
        working=lambda data: explain(DBSCAN(data.eps, data.min_samples).fit(data.table)),
        form=Record({"core": LETTERS, "noise": LETTERS}),
        labels=["core rows", "noise"],
        mistakes={
            "This requires one neighbour too many: count the row itself, and accept a count of exactly "
            "`min_samples`.": lambda data: core_and_noise(data, more=1),
            "A row at exactly the radius is inside the neighbourhood: count it.": (
                lambda data: core_and_noise(data, shorter=0.5)
            ),
            "Not every other row is noise: one within the radius of a core row is a border row.": without_borders,
        },
    ),
    ByHand(
        name="storm_cells",
        title="Dense cells",
        statement="""
            The table locates 16 invented lightning strikes on a square of 40 km by 40 km. Divide it into 4 by 4
            equal cells. A cell is dense if it contains at least 2 strikes. Dense cells with a common side or
            corner belong to the same cluster. Give the number of `"clusters"`, and the letters of the strikes
            that are `"noise"`, which means that they are in no dense cell.
        """,
        hint="Draw the grid, with lines at 10, 20 and 30 km, and write each letter in its cell.",
        generate=draw_strikes,
        solution=grid_result,
        working=lambda data: document(
            explain(GridClustering(4, 2).fit(data.table)),
            Text(
                "The strikes that are alone in their cells are {rows}.",
                rows=", ".join(grid_result(data)["noise"]),
            ),
        ),
        form=Record({"clusters": Whole(), "noise": LETTERS}),
        labels=["number of clusters", "noise"],
        weights={"clusters": 1, "noise": 2},
        mistakes={
            "A cell with exactly 2 strikes is dense too.": lambda data: grid_result(data, min_samples=3),
            "Dense cells with only a corner in common are adjacent too: join them.": (
                lambda data: grid_result(data) | {"clusters": ndimage.label(dense_cells(data))[1]}
            ),
            "This counts the dense cells. Join the adjacent ones, and count the groups.": (
                lambda data: grid_result(data) | {"clusters": dense_cells(data).sum()}
            ),
        },
    ),
    ByHand(
        name="one_em_round",
        title="One iteration of EM",
        statement="""
            The table has four invented waiting times. A mixture of two Gaussians starts with the means
            `data.means`, equal weights, and **variance 4** in both components. Do one E step and one M step.
            Give the new `"weight"` and `"mean"` of the first component, the one with the lower mean.
            Keep four decimals in the responsibilities.
        """,
        hint=r"The constants cancel, leaving $e^{-(x - \mu)^2 / 8}$ for each component. Divide by the sum of the two.",
        generate=draw_waits,
        solution=first_iteration,
        working=lambda data: document(
            explain(waits_model(data)), Text("The question stops at step 3, and asks for component 0.")
        ),
        form=Record({"weight": Number(decimals=2), "mean": Number(decimals=2)}),
        labels=["weight", "mean"],
        mistakes={
            "This assigns each row only to the nearer mean, as k-means does: weight it by its responsibilities.": (
                lambda data: first_iteration(data, variance=0.01)
            ),
            r"The exponent divides by $2\sigma^2 = 8$. You divided by 4.": (
                lambda data: first_iteration(data, variance=2)
            ),
            r"The exponent divides by $2\sigma^2 = 8$. You divided by 2, which is correct for a variance of 1.": (
                lambda data: first_iteration(data, variance=1)
            ),
            "4 is already the variance: do not square it.": lambda data: first_iteration(data, variance=16),
            "The mean divides by the sum of the component's responsibilities, not by the number of rows.": (
                lambda data: (right := first_iteration(data)) | {"mean": right["mean"] * right["weight"]}
            ),
        },
    ),
    ByHand(
        name="suspect_mass",
        title="Grubbs' test",
        statement="""
            Six invented weighings of one part gave `data.grams`, in grams. Compute Grubbs' statistic `"G"`,
            with divisor $n - 1$ in the standard deviation. The two-sided critical value at level 0.05 is
            `data.critical`. Is the most extreme value an `"outlier"`?
        """,
        hint="The mean is an integer. The extreme value may be above or below it. Include it in the mean and in $s$.",
        generate=draw_masses,
        solution=lambda data: verdict(data, grubbs(data.grams).statistic),
        working=lambda data: explain(grubbs(data.grams)),
        form=Record({"G": Number(decimals=2), "outlier": Label(["yes", "no"])}),
        labels=["G", "is an outlier"],
        weights={"G": 3, "outlier": 1},
        mistakes={
            "The variance was divided by $n$: divide by $n - 1$.": (
                lambda data: verdict(data, grubbs(data.grams).statistic * np.sqrt(6 / 5))
            ),
            "This divides by the variance: take its square root first.": (
                lambda data: verdict(data, grubbs(data.grams).statistic / grubbs(data.grams).sd)
            ),
            "The extreme value was excluded from the mean and from $s$: include it in both.": (
                against_the_others
            ),
        },
    ),
    ByHand(
        name="odd_payments",
        title="Distance-based outliers",
        statement="""
            The table has eight invented payments. Under `"outliers"`, list the letters of the DB($p$, $D$)
            outliers: at least a proportion `data.p` of all eight rows are strictly farther than `data.D` away.
            Under `"strongest"`, give the two rows that are farthest from their second nearest other row, each
            by its letter and with that distance.
        """,
        hint="The payments are sorted, so a row's two nearest are among the two above it and the two below.",
        generate=draw_payments,
        solution=far_payments,
        working=payments_working,
        form=Record({"outliers": LETTERS, "strongest": DictOf(Number(decimals=1))}),
        labels=["outliers", "strongest rows"],
        mistakes={
            "A row at exactly $D$ is not farther than $D$.": lambda data: far_payments(data, shorter=0.5),
            "A proportion of exactly $p$ is enough: 6 rows of the 8.": (
                lambda data: far_payments(data, more=0.1)
            ),
            "These are distances to the nearest other row. Use the second nearest, without counting the row itself.": (
                lambda data: far_payments(data, k=1)
            ),
        },
    ),
    Implement(
        name="core_rows",
        only="practice",
        title="Finding the core rows",
        statement="""
            `X` is an array with one point in each row. Return the positions of the rows that have at least
            `min_samples` rows, themselves included, at a Euclidean distance of `eps` or less.
        """,
        hint="Build the matrix of distances, compare it with `eps`, and add up each row of the result.",
        generate=lambda rng: (
            rng.randint(0, 7, (rng.randint(7, 11), 2)),
            rng.randint(2, 4),
            rng.randint(3, 5),
        ),
        solution=core_rows,
        form=SetOf(Whole()),
        mistakes={
            "This requires one row too many: count the row itself, and accept exactly `min_samples`.": (
                lambda X, eps, m: core_rows(X, eps, m + 1)
            ),
            "A row at exactly `eps` is a neighbour: compare with `<=`.": (
                lambda X, eps, m: core_rows(X, eps - 1e-6, m)
            ),
            "This compares squared distances with `eps`: take the square root.": (
                lambda X, eps, m: core_rows(X, np.sqrt(eps), m)
            ),
        },
    ),
    Implement(
        name="m_step",
        only="handout",
        title="The M step",
        statement="""
            The array `x` contains the values of one attribute, and the array `r` one component's responsibility
            for each. Return the list of that component's weight, mean and variance after EM's M step.
        """,
        hint="The value of $n_c$ is `r.sum()`. Compute the variance around the new mean.",
        generate=draw_responsibilities,
        solution=m_step,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "The weight is a proportion: divide the sum of the responsibilities by the number of rows.": (
                lambda x, r: [r.sum(), *m_step(x, r)[1:]]
            ),
            "EM's variance divides by the sum of the responsibilities, with nothing subtracted.": (
                lambda x, r: np.multiply(m_step(x, r), [1, 1, r.sum() / (r.sum() - 1)])
            ),
            "The variance divides by the sum of the responsibilities, not by the number of rows.": (
                lambda x, r: np.multiply(m_step(x, r), [1, 1, r.mean()])
            ),
            "The variance must be weighted by the responsibilities too.": (
                lambda x, r: [*m_step(x, r)[:2], np.mean((x - m_step(x, r)[1]) ** 2)]
            ),
            "The last value is the standard deviation: return its square.": (
                lambda x, r: np.power(m_step(x, r), [1, 1, 0.5])
            ),
        },
    ),
    Analyse(
        name="shuttle_alarms",
        title="The number of neighbours",
        statement="""
            `data.table` is your sample of the shuttle data. Standardise its four sensors, with divisor $n - 1$,
            and find the 20 highest outlier scores with `top_outliers`, from `dmlib.outliers`. How many of those
            rows have `anomaly` equal to 1 with $k = 2$ (`"real_2"`), and with $k = 40$ (`"real_40"`)? Give also
            the highest score with $k = 40$ (`"top_score"`).
        """,
        hint="Do not use `anomaly` in the distances. The index of the result says which rows were chosen.",
        generate=draw_readings,
        solution=analyse_shuttle,
        form=Record({"real_2": Whole(), "real_40": Whole(), "top_score": Number(decimals=2)}),
        weights={"real_2": 1, "real_40": 1, "top_score": 3},
        mistakes={
            "These come from the raw readings: standardise each sensor first.": (
                lambda data: alarms_from(data, data.table.drop(columns="anomaly"))
            ),
            "The label `anomaly` was used in the distances: remove it, and use it only to count.": (
                lambda data: alarms_from(data, standardised(data.table))
            ),
        },
    ),
    Analyse(
        name="one_kind_or_two",
        title="Choosing the number of components",
        statement="""
            `data.table` is your sample of the Palmer penguins. Fit `GaussianMixture`, from `dmlib.clustering`,
            to the original columns, with one component and with two. Keep the other default settings.
            Give the two values of BIC, in that order.
        """,
        hint="A fitted mixture has a method `bic(X)`. Lower is better.",
        generate=draw_birds,
        solution=analyse_birds,
        form=ListOf(Number(decimals=1)),
        labels=["one component", "two components"],
        mistakes={
            "These are the log-likelihoods. BIC multiplies them by −2, and adds a penalty for the parameters.": (
                lambda data: [GaussianMixture(k).fit(data.table).log_likelihood_ for k in (1, 2)]
            ),
            "The columns were standardised, which changes every BIC: use the original values.": (
                lambda data: analyse_birds(Data(table=standardised(data.table)))
            ),
        },
    ),
    Analyse(
        name="masked_rivets",
        title="Masked outliers",
        statement="""
            `data.table` has the lengths, in mm, of a simulated batch of rivets. Apply `generalized_esd`, from
            `dmlib.outliers`, with 8 rounds at level 0.05. List the positions of the outliers, counted from 0.
        """,
        hint="`explain` shows the rounds. Which of them decides how many outliers there are?",
        generate=draw_batch,
        solution=analyse_batch,
        form=SetOf(Whole()),
        mistakes={
            "Round 1 finds nothing because the outliers mask each other: see the later rounds.": lambda data: [],
            "The values removed in earlier rounds are outliers too, whatever their $G$.": (
                lambda data: [t.position for t in generalized_esd(data.table, 8).rounds if t.is_outlier]
            ),
            "These are all eight removed values. Stop at the last round that exceeds its critical value.": (
                lambda data: [t.position for t in generalized_esd(data.table, 8).rounds]
            ),
        },
    ),
    Explain(
        name="city_and_country",
        only="practice",
        title="Clusters with different densities",
        statement="""
            You run DBSCAN on the addresses of a state's pharmacies, to find shopping districts. With one radius
            the capital is divided into plausible districts, but every small town is noise. With a larger one the
            towns appear, but the capital is a single cluster. Explain why, and propose a solution.
        """,
        hint="What must be true of a row for it to be core, in the capital and in a town?",
        model_answer="""
            One radius and one count set a single threshold of density for the whole map. The areas between the
            capital's districts are denser than the centre of a small town. A threshold that is low enough
            for the towns therefore creates core rows in those areas, which connect the districts. I would
            cluster with the small radius, and then cluster its noise with the large one, or use a method that
            considers all radii, such as HDBSCAN.
        """,
        guide=[
            "Says that DBSCAN applies one threshold of density everywhere, while the clusters differ in density.",
            "Proposes different radii for different regions or passes, or a method such as OPTICS or HDBSCAN.",
        ],
    ),
    Explain(
        name="deleted_claims",
        only="handout",
        title="Deleting outliers repeatedly",
        statement="""
            An analyst applies Grubbs' test to the sizes of 5000 insurance claims, deletes the value that it
            detects, and repeats until it finds no outlier. The 180 largest claims are deleted, and the analyst
            reports them as errors. What is wrong with this conclusion, and what would you do?
        """,
        hint="What does the test assume about the other values? What does a histogram of claims look like?",
        model_answer="""
            The test assumes that the correct values are Gaussian, but claims are strongly skewed: most are small
            and a few are very large. The test therefore rejects the Gaussian assumption, and gives no evidence
            that those claims are errors. Deleting them would greatly underestimate the insurer's costs. I would
            draw a histogram, test on a scale where most values look Gaussian, such as logarithms, and check any
            claim that is still extreme against its records before changing it.
        """,
        guide=[
            "Says that the test assumes a Gaussian, and that skewed claims violate the assumption.",
            "Proposes a transformation or a better distribution, or checking the records of those claims.",
        ],
    ),
]
