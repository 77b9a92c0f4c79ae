"""Commands that grade a class."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from dmlib.commands.arguments import Add, amount, command, number, pairs, say, say_all
from dmlib.commands.languages import open_key
from dmlib.text.language import translated
from dmlib.text.messages import message

if TYPE_CHECKING:
    from dmlib.grading.options import Options

SHEETS = (".xlsx", ".csv")


def _grade(options: "Options", arguments: Namespace) -> None:
    from dmlib.grading.grade import grade
    from dmlib.grading.reports.wording import status_counts

    options = options.completed()
    assert options.key
    outcome = grade(options, open_key(options.key, arguments))
    print(
        message(
            "{statuses}. Notebooks run: {ran}; unchanged since the last time: {reused}.\nThe report is {report}",
            statuses=status_counts(result.status for result in outcome.results),
            ran=outcome.ran,
            reused=outcome.reused,
            report=options.out / "report.html",
        )
    )
    say_all(outcome.attention)
    for line in message("Next: {step}", step=outcome.next_step).splitlines():
        say(line)


def _file_arguments(add: Add) -> None:
    repeated = {"action": "append", "default": []}
    add(
        "key",
        type=Path,
        metavar=translated("KEY_OR_RESULTS"),
        help=translated("key.json; or a results folder, which stores the other arguments"),
    )
    add(
        "submissions",
        metavar=translated("SUBMISSIONS"),
        nargs="*",
        type=Path,
        help=translated("a platform's zip, folders, notebooks, or a paper exam's sheet"),
    )
    add(
        "--out",
        type=Path,
        metavar=translated("RESULTS"),
        help=translated("default: the folder 'results' beside the key"),
    )
    add(
        "--roster",
        metavar=translated("FILE"),
        type=Path,
        help=translated("CSV or xlsx with the class's ids and names"),
    )
    add(
        "--worksheet",
        metavar=translated("FILE"),
        type=Path,
        help=translated("Moodle's grading worksheet or Canvas's gradebook, to fill in as upload.csv"),
    )
    add(
        "--column",
        metavar=translated("TITLE"),
        help=translated("this assignment's title in a Canvas gradebook"),
    )
    add(
        "--marks",
        metavar=translated("FILE"),
        type=Path,
        help=translated("a marks sheet that is not in the results folder"),
        **repeated,
    )
    add(
        "--review",
        metavar=translated("FILE"),
        type=Path,
        help=translated("a review sheet that is not in the results folder"),
        **repeated,
    )


def _adjustment_arguments(add: Add) -> None:
    several = {"nargs": "+", "action": "extend", "default": []}
    add(
        "--late-penalty",
        metavar=translated("POINTS"),
        help=translated(
            "the penalty for each day or part of a day, such as 0.5 or 10% of the maximum (default: 0)"
        ).replace("%", "%%"),
    )
    add(
        "--extension",
        metavar=translated("ID=DAYS"),
        help=translated("days of delay that have no penalty for this student"),
        **several,
    )
    add(
        "--days-late",
        metavar=translated("ID=DAYS"),
        help=translated("the days of delay, in place of those that the platform gives"),
        **several,
    )
    add(
        "--adjust",
        metavar=translated("'ID=POINTS REASON'"),
        help=translated("add points to a total, or subtract them with a minus sign"),
        **several,
    )


def _execution_arguments(add: Add) -> None:
    add(
        "--jobs",
        metavar="N",
        type=int,
        help=translated("the number of notebooks to run at a time (default: one for each core)"),
    )
    add(
        "--timeout",
        metavar=translated("SECONDS"),
        type=number,
        help=translated("seconds of processor time for a cell (default: 30)"),
    )
    add(
        "--no-sandbox",
        dest="sandbox",
        action="store_false",
        help=translated("run students' code with access to your files and your network"),
    )


def _grade_arguments(add: Add) -> None:
    _file_arguments(add)
    _adjustment_arguments(add)
    _execution_arguments(add)


def _adjustment(text: str) -> tuple[float, str]:
    points, _, reason = text.partition(" ")
    if (value := number(points.rstrip(":,"))) and not reason.strip():
        raise ValueError(
            message("An adjustment needs its reason, as in --adjust '1001=-0.5 No name on the page'.")
        )
    return value, reason.strip()


@command(_grade_arguments)
def grade(arguments: Namespace) -> None:
    """Grade notebooks or a paper exam. Afterwards, give only the results folder."""
    from dmlib.grading.options import Options

    first, penalty = arguments.key, arguments.late_penalty
    if first.is_dir() and arguments.out:
        raise ValueError(message("Give either a results folder, or a key with --out."))
    sheets = [path for path in arguments.submissions if path.suffix.lower() in SHEETS]
    # An assignment's folder stands for the results in it.
    results = first / "results" if (first / "results" / "records.json").exists() else first
    options = Options(
        key=None if first.is_dir() else first,
        submissions=[path for path in arguments.submissions if path not in sheets],
        out=results if first.is_dir() else arguments.out or first.with_name("results"),
        marks=sheets + arguments.marks,
        late_penalty=penalty and (amount(penalty.removesuffix("%")), penalty.endswith("%")),
        extensions={one: amount(days) for one, days in pairs(arguments.extension, "1001=2").items()},
        days_late={one: amount(days) for one, days in pairs(arguments.days_late, "1001=2").items()},
        adjustments={
            one: _adjustment(text)
            for one, text in pairs(arguments.adjust, translated("'1001=-0.5 Reason'")).items()
        },
        **{
            n: getattr(arguments, n)
            for n in ("roster", "review", "worksheet", "column", "jobs", "timeout", "sandbox")
        },
    )
    _grade(options, arguments)


def _demo_arguments(add: Add) -> None:
    add("folder", metavar=translated("DIR"), type=Path)


@command(_demo_arguments)
def demo(arguments: Namespace) -> None:
    """Make a small class of invented submissions, good and bad, and grade it."""
    from dmlib.grading.demo import TIMEOUT, make_class
    from dmlib.grading.execution.sandbox import why_no_sandbox
    from dmlib.grading.options import Options

    obstacle, roster = why_no_sandbox(), arguments.folder / "roster.csv"
    if obstacle:
        print(
            message(
                "Grading without a sandbox, because dmlib wrote these notebooks. {obstacle}",
                obstacle=obstacle,
            )
        )
    else:
        print(message("Grading in the sandbox."))
    for folder in make_class(arguments.folder):
        print(f"\n{folder.name}: ", end="", flush=True)
        paths = folder / "key.json", [folder / "submissions"], folder / "results"
        _grade(Options(*paths, roster=roster, timeout=TIMEOUT, sandbox=not obstacle), arguments)
