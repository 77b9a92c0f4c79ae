"""Discordancy tests on the board: each statistic against its critical value."""

from dmlib.outliers import Discordancy, DiscordancySeries
from dmlib.text.blocks import Document, Formula, Step, Table, Text, cut_short, document
from dmlib.text.notation import decimal, latex, significant
from dmlib.worked.dispatch import narrate_fit

MOST_ROUNDS = 12
SUSPECTS = {
    "both": "the value furthest from the mean",
    "high": "the largest value",
    "low": "the smallest value",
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
    return Formula(rf"G_{{\text{{crit}}}} = {formula} = {decimal(test.critical)}")


@narrate_fit.register
def _grubbs(test: Discordancy) -> Document:
    summary = [test.n, significant(test.mean, 7), significant(test.sd, 6), test.value]
    chance = significant(test.p_value, 2)
    verdict = (
        "exceeds {}: the value {} **is an outlier**"
        if test.is_outlier
        else "does not exceed {}: the value {} **is not an outlier**"
    )
    return document(
        Step("Step 1. Summarise the sample. The suspect is {}", SUSPECTS[test.side]),
        Table(["values", "mean", Text("$s$, with divisor $n - 1$"), "suspect"], [summary]),
        Step("Step 2. Measure the suspect's distance from the mean, in standard deviations"),
        _statistic(test),
        Step("Step 3. Find the critical value"),
        Text(
            "With {} degrees of freedom, Student's $t$ has a probability of {}/{} above $t$ = {}.",
            test.n - 2,
            test.alpha,
            test.chances,
            decimal(test.t),
        ),
        _critical(test),
        Text(
            f"$G$ = {{}} {verdict} at level {{}}.",
            decimal(test.statistic),
            decimal(test.critical),
            test.value,
            test.alpha,
        ),
        [Text("Its p-value, the least level that would flag it, is {}.", chance)] * (test.p_value < 1),
        conclusion=test.is_outlier,
    )


def _round(number: int, test: Discordancy) -> list[object]:
    summary = [significant(test.mean, 5), significant(test.sd, 5), test.value]
    return [
        number,
        *summary,
        f"{test.statistic:.3f}",
        f"{test.critical:.3f}",
        "yes" if test.is_outlier else "no",
    ]


def _series_verdict(series: DiscordancySeries) -> Text:
    if not (count := series.n_outliers):
        return Text("No round exceeds its critical value: there are **no outliers**.")
    values = ", ".join(significant(test.value, 10) for test in series.rounds[: min(count, MOST_ROUNDS)])
    return Text(
        "That is round {}, so there {} **{}**: {}.",
        count,
        "is" if count == 1 else "are",
        f"{count} outlier{'s' * (count > 1)}",
        values + ", …" * (count > MOST_ROUNDS),
    )


@narrate_fit.register
def _generalized_esd(series: DiscordancySeries) -> Document:
    first = series.rounds[0]
    header = ["round", "mean", Text("$s$"), "suspect", Text("$G$"), "critical", "exceeds?"]
    return document(
        Step("Step 1. Test the most extreme value, remove it whatever the verdict, and repeat"),
        Text(
            "Round 1 has all {} values, and each later round one fewer. The level is {}.",
            first.n,
            first.alpha,
        ),
        Table(header, [_round(i, test) for i, test in enumerate(series.rounds[:MOST_ROUNDS], 1)]),
        cut_short(MOST_ROUNDS, len(series.rounds), "rounds"),
        Step("Step 2. Find the last round that exceeds its critical value"),
        _series_verdict(series),
        conclusion=series.outliers,
    )
