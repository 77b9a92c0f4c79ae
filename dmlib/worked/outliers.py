"""Discordancy tests step by step: each statistic and its critical value."""

from dmlib.outliers import Discordancy, DiscordancySeries
from dmlib.text.blocks import Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.language import marked
from dmlib.text.notation import decimal, latex, significant
from dmlib.worked.dispatch import narrate_fit

MOST_ROUNDS = 12
FIRST_STEPS = {
    "both": marked("Step 1. Summarise the sample, and find the value farthest from the mean"),
    "high": marked("Step 1. Summarise the sample, and find the largest value"),
    "low": marked("Step 1. Summarise the sample, and find the smallest value"),
}


def _statistic(test: Discordancy) -> Formula | Text:
    if not test.sd:
        return Text("All the values are equal, so $G = 0$.")
    high, low = (latex(significant(x, 7)) for x in sorted([test.value, test.mean], reverse=True))
    low = f"({low})" if low.startswith("-") else low
    return Formula(
        rf"G = \frac{{{high} - {low}}}{{{latex(significant(test.sd, 6))}}} = {decimal(test.statistic)}"
    )


def _critical(test: Discordancy) -> Formula:
    formula = r"\frac{n - 1}{\sqrt{n}} \cdot \frac{t}{\sqrt{n - 2 + t^2}}"
    return Formula(rf"\begin{{aligned}} G_\alpha &= {formula} \\ &= {decimal(test.critical)} \end{{aligned}}")


@narrate_fit.register
def _grubbs(test: Discordancy) -> Document:
    summary = [test.n, significant(test.mean, 7), significant(test.sd, 6), test.value]
    verdict = (
        marked("$G$ = {G} exceeds {critical}: the value {value} **is an outlier** at level {alpha}.")
        if test.is_outlier
        else marked(
            "$G$ = {G} does not exceed {critical}: the value {value} **is not an outlier** at level {alpha}."
        )
    )
    p_value = Text(
        "The p-value is {p}. This is the smallest level at which the test finds an outlier.",
        p=significant(test.p_value, 2),
    )
    return document(
        Step(FIRST_STEPS[test.side]),
        Table([Text("$n$"), Text("mean"), Text("$s$"), Text("value")], [summary]),
        Text("The standard deviation $s$ has divisor $n - 1$."),
        Step("Step 2. Measure the distance of this value from the mean, in standard deviations"),
        _statistic(test),
        Step("Step 3. Find the critical value"),
        Text(
            "Use Student's $t$ distribution, with $n - 2$ = {degrees} degrees of freedom. "
            "The value that is exceeded with probability {alpha}/{tails} is $t$ = {t}.",
            degrees=test.n - 2,
            alpha=test.alpha,
            tails=test.chances,
            t=decimal(test.t),
        ),
        _critical(test),
        Text(
            verdict,
            G=decimal(test.statistic),
            critical=decimal(test.critical),
            value=test.value,
            alpha=test.alpha,
        ),
        [p_value] * (test.p_value < 1),
        conclusion=test.is_outlier,
    )


def _summary(number: int, test: Discordancy) -> list[object]:
    return [number, significant(test.mean, 5), significant(test.sd, 5), test.value]


def _comparison(number: int, test: Discordancy) -> list[object]:
    return [
        number,
        f"{test.statistic:.3f}",
        f"{test.critical:.3f}",
        Text("yes") if test.is_outlier else Text("no"),
    ]


def _series_verdict(series: DiscordancySeries) -> Text:
    if not (count := series.n_outliers):
        return Text("No round exceeds its critical value: there are **no outliers**.")
    values = ", ".join(significant(test.value, 10) for test in series.rounds[: min(count, MOST_ROUNDS)])
    if count == 1:
        return Text("That is round 1, so there is **1 outlier**: {value}.", value=values)
    values += ", …" * (count > MOST_ROUNDS)
    return Text(
        "That is round {count}, so there are **{count} outliers**: {values}.", count=count, values=values
    )


@narrate_fit.register
def _generalized_esd(series: DiscordancySeries) -> Document:
    first, shown = series.rounds[0], list(enumerate(series.rounds[:MOST_ROUNDS], 1))
    return document(
        Step("Step 1. In each round, summarise the values and remove the most extreme one"),
        Text("Round 1 has all {n} values, and each later round has one fewer.", n=first.n),
        Table(
            [Text("round"), Text("mean"), Text("$s$"), Text("removed")], [_summary(*pair) for pair in shown]
        ),
        cut_short(MOST_ROUNDS, len(series.rounds)),
        Step(
            "Step 2. Find the last round in which $G$ exceeds its critical value, at level {alpha}",
            alpha=first.alpha,
        ),
        Table(
            [Text("round"), Text("$G$"), Text("critical"), Text("exceeds?")],
            [_comparison(*pair) for pair in shown],
        ),
        _series_verdict(series),
        conclusion=series.outliers,
    )
