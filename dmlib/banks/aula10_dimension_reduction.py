"""Exercises on principal component analysis, and on clustering its scores."""

import math

import numpy as np
import pandas as pd
from numpy.random import RandomState

from dmlib.clustering import Agnes
from dmlib.datasets import wine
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
    UpToSign,
    Whole,
    require,
)
from dmlib.exercises.sampling import sample_data
from dmlib.reduction import PCA
from dmlib.text.notation import decimal, vector
from dmlib.worked import Document, Formula, Step, Table, Text, document, explain

TITLE = "Dimension reduction"

COMPONENT = Record({"share": Number(decimals=3), "loadings": UpToSign(Number(decimals=3))})


def draw_centred(rng: RandomState) -> np.ndarray:
    """Five rows of two small whole numbers. The columns add up to 0, are correlated, and differ in variance."""
    rows = rng.randint(-3, 4, (4, 2))
    rows = np.vstack([rows, -rows.sum(axis=0)])
    (a, b), (_, c) = rows.T @ rows
    require(abs(rows).max() <= 4 and b != 0 and a != c and a * c != b * b)
    return rows


def draw_readings(rng: RandomState) -> Data:
    return Data(table=pd.DataFrame(draw_centred(rng) + rng.randint(5, 20, 2), columns=["noise", "vibration"]))


def draw_with_exact_roots(rng: RandomState) -> Data:
    rows = draw_centred(rng)
    (a, b), (_, c) = rows.T @ rows
    require(math.sqrt((a - c) ** 2 + 4 * b * b).is_integer())
    return Data(table=pd.DataFrame(rows + rng.randint(5, 7, 2), columns=["theory", "practice"]))


def covariance(data: Data) -> np.ndarray:
    return np.asarray(PCA().fit(data.table).covariance_)


def covariance_working(data: Data) -> Document:
    x, y = (data.table - data.table.mean()).to_numpy().T
    products = np.column_stack([x * x, x * y, y * y])
    rows = [[i, *row] for i, row in enumerate(np.column_stack([x, y, products]))]
    header = [Text("row"), *map(Text, ["$x_1$", "$x_2$", "$x_1^2$", "$x_1 x_2$", "$x_2^2$"])]
    (a, b), (_, c) = ([decimal(value) for value in row] for row in covariance(data))
    return document(
        Step(
            "Step 1. Subtract the means, {means}, and compute the products", means=vector(data.table.mean())
        ),
        Table(header, [*rows, [Text("sum"), 0, 0, *products.sum(axis=0)]]),
        Step("Step 2. Divide the three sums by $n - 1 = 4$"),
        Formula(rf"S = \begin{{bmatrix}} {a} & {b} \\ {b} & {c} \end{{bmatrix}}"),
    )


def leading(table: pd.DataFrame, standardize: bool = False, j: int = 0) -> dict[str, object]:
    model = PCA(standardize=standardize).fit(table)
    return {"share": model.explained_variance_ratio_[j], "loadings": model.components_[j]}


def proportion_of_deviations(table: pd.DataFrame, standardize: bool = False) -> dict[str, object]:
    deviations = np.sqrt(PCA(standardize=standardize).fit(table).eigenvalues_)
    return leading(table, standardize) | {"share": deviations[0] / deviations.sum()}


def draw_projection(rng: RandomState) -> Data:
    loadings = rng.permutation([[0.6, 0.8], [0.28, 0.96]][rng.randint(2)])
    loadings[loadings.argmin()] *= rng.choice([-1, 1])
    mean = rng.randint(10, 40, 2)
    return Data(mean=mean.tolist(), loadings=loadings.tolist(), row=(mean + rng.randint(-9, 10, 2)).tolist())


def line_model(data: Data) -> PCA:
    """A PCA with the given mean and first component, from two rows on that line."""
    return PCA(1).fit(np.add(data.mean, np.outer([-1, 1], data.loadings)))


def reconstructed(data: Data) -> np.ndarray:
    model = line_model(data)
    return model.inverse_transform(model.transform([data.row]))[0]


def reconstruction_working(data: Data) -> Document:
    score = explain(line_model(data), data.row)
    step = (
        rf"{vector(data.mean)} {'-' if score.conclusion[0] < 0 else '+'} {decimal(abs(score.conclusion[0]))}"
    )
    return document(
        score,
        Step("Step 4. Multiply the component by the score, and add the mean"),
        Formula(rf"{step} \cdot {vector(data.loadings)}"),
        Text("The reconstructed row is {row}.", row=vector(reconstructed(data))),
    )


def draw_eigenvalues(rng: RandomState) -> Data:
    p = rng.choice([6, 7, 9, 10])
    tenths = np.sort(1 + rng.multinomial(9 * p, rng.dirichlet(np.ones(p))))[::-1]
    percent = rng.choice([70, 80, 90])
    require(10 not in tenths and (abs(10 * tenths.cumsum() / p - percent) > 0.5).all())
    return Data(eigenvalues=(tenths / 10).tolist(), percent=percent)


def choices(data: Data) -> dict[str, float]:
    values = np.array(data.eigenvalues)
    # These rows and their opposites have variances in the given proportions.
    spread = np.diag(np.sqrt(values))
    model = PCA(data.percent / 100).fit(np.vstack([spread, -spread]))
    kept = model.explained_variance_ratio_.sum()
    return {"kaiser": (values > 1).sum(), "needed": model.n_components_, "lost": 1 - kept}


def choices_working(data: Data) -> Document:
    values, answer = np.array(data.eigenvalues), choices(data)
    totals = [[j + 1, value, f"{values[: j + 1].sum() / len(values):.1%}"] for j, value in enumerate(values)]
    return document(
        Step("Step 1. Divide each cumulative sum of eigenvalues by the total, {total}", total=len(values)),
        Table([Text("component"), Text("eigenvalue"), Text("cumulative")], totals),
        Step("Step 2. Find the answers in the table"),
        Text(
            "Kaiser's rule keeps the eigenvalues above 1, and their number is {count}.",
            count=answer["kaiser"],
        ),
        Text(
            "The cumulative proportion first reaches {percent}% at component {number}.",
            percent=data.percent,
            number=answer["needed"],
        ),
        Text("The later components explain the proportion {lost}.", lost=decimal(answer["lost"])),
    )


def explained_shares(X: np.ndarray) -> np.ndarray:
    """The proportion of the variance that each principal component of X explains, in decreasing order."""
    centred = X - X.mean(axis=0)
    eigenvalues = np.linalg.eigvalsh(centred.T @ centred / (len(X) - 1))[::-1]
    return eigenvalues / eigenvalues.sum()


def first_scores(X: np.ndarray) -> np.ndarray:
    """Each row's score on the first principal component of X."""
    centred = X - X.mean(axis=0)
    _, vectors = np.linalg.eigh(centred.T @ centred / (len(X) - 1))
    return centred @ vectors[:, -1]


def draw_array(rng: RandomState) -> tuple[np.ndarray]:
    X = rng.randint(0, 10, (rng.randint(5, 7), 3))
    require(np.ptp(X, axis=0).all() and (-np.diff(explained_shares(X)) > 0.05).all())
    return (X,)


def eigenvectors(X: np.ndarray) -> np.ndarray:
    """In columns, from the smallest eigenvalue, as ``eigh`` gives them."""
    return np.linalg.eigh(np.cov(X.T))[1]


def draw_columns(rng: RandomState) -> Data:
    table = wine().drop(columns="cultivar")
    return sample_data(rng, table.iloc[:, np.sort(rng.choice(13, 5, replace=False))], wines=80)


def analyse_component(data: Data) -> dict[str, object]:
    from dmlib.reduction import PCA

    model = PCA(standardize=True).fit(data.wines)
    return {"share": model.explained_variance_ratio_[0], "loadings": model.components_[0]}


def analyse_scores(data: Data) -> np.ndarray:
    from dmlib.clustering import Agnes
    from dmlib.reduction import PCA

    scores = PCA(n_components=2, standardize=True).fit_transform(data.wines)
    return Agnes(n_clusters=3, linkage="ward").fit_predict(scores)


def clusters(data: Data, q: int | None, standardize: bool) -> np.ndarray:
    return Agnes(3, "ward").fit_predict(PCA(q, standardize).fit_transform(data.wines))


EXERCISES = [
    ByHand(
        name="covariance_matrix",
        title="The covariance matrix",
        statement="""
            The table gives two readings on each of five invented motors. Find their covariance matrix, with
            divisor $n - 1$ and noise first. Give it row by row.
        """,
        hint="Subtract each column's mean. Then you need two sums of squares and one sum of products.",
        generate=draw_readings,
        solution=covariance,
        working=covariance_working,
        form=ListOf(ListOf(Number(decimals=2))),
        labels=["variance of noise", "covariance, row 1", "covariance, row 2", "variance of vibration"],
        mistakes={
            "The sums were divided by $n$: divide by $n - 1$.": lambda data: covariance(data) * 4 / 5,
            "These are the sums of squares and products: divide them by $n - 1$.": (
                lambda data: covariance(data) * 4
            ),
            "The columns were not centred: subtract their means before multiplying.": (
                lambda data: data.table.T @ data.table / 4
            ),
            "This is the correlation matrix: do not divide by the standard deviations.": (
                lambda data: data.table.corr()
            ),
        },
    ),
    ByHand(
        name="first_component",
        title="The first component",
        statement="""
            The table gives the marks of five invented students. From the **covariance** matrix, find the first
            principal component. Report `"share"`, the proportion of the variance that it explains, from 0 to 1.
            Report also its `"loadings"`, a vector of length 1, with theory first.
        """,
        hint=r"Solve the quadratic equation. Substitute the larger root in the first equation of $Sw = \lambda w$.",
        generate=draw_with_exact_roots,
        solution=lambda data: leading(data.table),
        working=lambda data: explain(PCA().fit(data.table)),
        form=COMPONENT,
        labels=["proportion of variance", "first loading", "second loading"],
        mistakes={
            "This is the second component: the first belongs to the larger eigenvalue.": (
                lambda data: leading(data.table, j=1)
            ),
            "This comes from the correlation matrix: do not standardise.": (
                lambda data: leading(data.table, True)
            ),
            r"The loadings are in the wrong order. Check them in the first equation of $Sw = \lambda w$.": (
                lambda data: leading(data.table) | {"loadings": PCA().fit(data.table).components_[0, ::-1]}
            ),
            "The proportion compares variances. Use the eigenvalues, not their square roots.": (
                lambda data: proportion_of_deviations(data.table)
            ),
        },
    ),
    ByHand(
        name="rebuild_a_row",
        title="Reconstructing a row",
        statement="""
            An invented table of two columns, not standardised, has the means `data.mean`, and its first
            component is `data.loadings`. Reconstruct the row `data.row` from its score on that component alone,
            and give only the two reconstructed values.
        """,
        hint="Subtract the mean before you compute the score, and add it again at the end.",
        generate=draw_projection,
        solution=reconstructed,
        working=reconstruction_working,
        form=ListOf(Number(decimals=2)),
        labels=["first column", "second column"],
        mistakes={
            "This is still centred: add the means back.": lambda data: reconstructed(data) - data.mean,
            "The score was computed from a row that was not centred. Subtract the means first.": (
                lambda data: data.mean + np.dot(data.row, data.loadings) * np.array(data.loadings)
            ),
            "This projects onto a line through the origin. The component passes through the mean.": (
                lambda data: np.dot(data.row, data.loadings) * np.array(data.loadings)
            ),
        },
    ),
    ByHand(
        name="how_many",
        title="How many components?",
        statement="""
            An invented correlation matrix has the eigenvalues `data.eigenvalues`. Report three values.
            `"kaiser"` is the number of components that Kaiser's rule keeps. `"needed"` is the smallest number of
            components that explain at least `data.percent` per cent of the variance. `"lost"` is the proportion
            of the variance, from 0 to 1, that is lost when you keep only the needed components.
        """,
        hint="The total variance is the sum of the eigenvalues, which is the number of attributes.",
        generate=draw_eigenvalues,
        solution=choices,
        working=choices_working,
        form=Record({"kaiser": Whole(), "needed": Whole(), "lost": Number(decimals=3)}),
        labels=["by Kaiser's rule", "components needed", "proportion lost"],
        mistakes={
            "This is the proportion kept. Subtract it from 1 to get the proportion lost.": (
                lambda data: choices(data) | {"lost": 1 - choices(data)["lost"]}
            ),
            "This is the sum of the discarded eigenvalues. Divide it by the sum of all the eigenvalues.": (
                lambda data: choices(data) | {"lost": choices(data)["lost"] * len(data.eigenvalues)}
            ),
            "The components kept explain more than the target. Use the eigenvalues that are discarded.": (
                lambda data: choices(data) | {"lost": 1 - data.percent / 100}
            ),
        },
    ),
    Implement(
        name="explained_shares",
        only="practice",
        title="The proportions of variance",
        statement="""
            `X` is an array with a row for each observation. Using its covariance matrix, return the proportion
            of the variance that each principal component explains, from 0 to 1, in decreasing order.
        """,
        hint="`np.linalg.eigvalsh` gives the eigenvalues of a symmetric matrix, in increasing order.",
        generate=draw_array,
        solution=explained_shares,
        form=ListOf(Number(decimals=4)),
        mistakes={
            "The proportions are in increasing order. Reverse them.": lambda X: explained_shares(X)[::-1],
            "The columns were not centred: subtract their means first.": (
                lambda X: np.linalg.eigvalsh(X.T @ X)[::-1] / (X**2).sum()
            ),
            "These are the eigenvalues: divide them by their sum.": (
                lambda X: np.linalg.eigvalsh(np.cov(X.T))[::-1]
            ),
            "These are the proportions of the original columns. Use the matrix's eigenvalues, not its diagonal.": (
                lambda X: np.sort(X.var(axis=0))[::-1] / X.var(axis=0).sum()
            ),
        },
    ),
    Implement(
        name="first_scores",
        only="handout",
        title="The scores on the first component",
        statement="""
            `X` is an array with a row for each observation. Using its covariance matrix, return each row's
            score on the first principal component. The scores have mean 0.
        """,
        hint="`np.linalg.eigh` puts an eigenvector in each column, in increasing order of eigenvalue.",
        generate=draw_array,
        solution=first_scores,
        form=UpToSign(Number(decimals=4)),
        mistakes={
            "These scores do not have mean 0: project the centred rows.": (
                lambda X: X @ eigenvectors(X)[:, -1]
            ),
            "This is the last component: `eigh` starts from the smallest eigenvalue.": (
                lambda X: (X - X.mean(axis=0)) @ eigenvectors(X)[:, 0]
            ),
            "These are the loadings: multiply the centred rows by them.": lambda X: eigenvectors(X)[:, -1],
        },
    ),
    Analyse(
        name="wine_component",
        title="The first component of the wines",
        statement="""
            `data.wines` is your own sample of rows and columns of the wine data. With `PCA`, from
            `dmlib.reduction`, find the first component of its **correlation** matrix. Report `"share"`, the
            proportion of the variance that it explains, from 0 to 1. Report also its `"loadings"`, a vector of
            length 1 in the order of the columns.
        """,
        hint="Look at `standardize`, `explained_variance_ratio_` and `components_`.",
        generate=draw_columns,
        solution=analyse_component,
        form=COMPONENT,
        mistakes={
            "This comes from the covariance matrix: pass `standardize=True`.": (
                lambda data: leading(data.wines)
            ),
            "`PCA` treated the correlation matrix as a data table. Give it the wines, with `standardize=True`.": (
                lambda data: leading(data.wines.corr())
            ),
            "This is the second component: Python counts from 0.": (
                lambda data: leading(data.wines, True, j=1)
            ),
            "Each component is a row of `components_`, and this is a column.": lambda data: (
                leading(data.wines, True)
                | {"loadings": PCA(standardize=True).fit(data.wines).components_[:, 0]}
            ),
        },
    ),
    Analyse(
        name="cluster_the_scores",
        title="Clustering on two components",
        statement="""
            `data.wines` is your sample of the wine data. Find the scores on the first two components of the
            correlation matrix. Without standardising these scores, form three clusters with Ward's linkage.
            Give each wine's cluster.
        """,
        hint="`fit_transform` gives the scores, and `Agnes`, from `dmlib.clustering`, has `fit_predict`.",
        generate=lambda rng: sample_data(rng, wine().drop(columns="cultivar"), wines=50),
        solution=analyse_scores,
        form=Partition(),
        mistakes={
            "These clusters come from the covariance matrix: pass `standardize=True`.": (
                lambda data: clusters(data, 2, standardize=False)
            ),
            "These clusters use all 13 dimensions: keep only two components.": (
                lambda data: clusters(data, None, standardize=True)
            ),
        },
    ),
    Explain(
        name="too_good",
        only="practice",
        title="One component with almost all the variance",
        statement="""
            A colleague runs PCA on the covariance matrix of a table of aircraft: mass in kilograms, wingspan in
            metres, cruise Mach number and number of engines. PC1 explains over 99% of the variance, and she
            concludes that aircraft differ in only one way. What has happened, how can she confirm it, and what
            should she do?
        """,
        hint="Estimate the variance of each column. What would change if the mass were in tonnes?",
        model_answer="""
            The variance of the mass, in kilograms squared, is much larger than the other variances. So PC1 is
            almost exactly the mass, and its proportion is an effect of the units. She can confirm this with the
            loadings, which will be nearly 1 for the mass and nearly 0 for the other attributes. She should
            standardise the columns, which means using the correlation matrix, and compute the proportions again.
        """,
        guide=[
            "Explains the proportion by the units of the mass, and checks PC1's loadings or the columns' variances.",
            "Proposes standardising, or the correlation matrix.",
        ],
    ),
    Explain(
        name="lost_groups",
        only="handout",
        title="Groups lost in the reduction",
        statement="""
            Two machines make the same bolts, in many lengths, and one machine cuts a slightly deeper thread.
            An engineer measures six dimensions of each bolt, keeps the one component that explains 95% of the
            variance, and clusters the scores. The clusters are not related to the machines. Explain why,
            and say what he should try.
        """,
        hint="What does PC1 measure here? Along which direction do the machines differ?",
        model_answer="""
            PC1 is the direction of largest variance, which is the size of the bolt. Both machines make all sizes.
            The machines differ in a direction of small variance, which he discarded. PCA does not use the
            machines when it orders the directions. He should plot the scores on the later components, and
            cluster on those that show separate groups. He could also use the thread depth relative to the size.
        """,
        guide=[
            "Says that PC1 measures size, and that the machines differ in a discarded direction of low variance.",
            "Proposes looking at or clustering on the later components, or on an attribute that removes size.",
        ],
    ),
]
