"""Commands that set an assignment, put it in another form, or correct its key."""

import gc
from argparse import Namespace
from pathlib import Path

from dmlib.commands.arguments import Add, command, number, pairs, say, say_all
from dmlib.commands.languages import open_key
from dmlib.engines.garbage_collection import collector_paused
from dmlib.text.language import marked, speaking, translated
from dmlib.text.messages import message


def _bank_arguments(add: Add) -> None:
    add("lessons", nargs="*", metavar=translated("LESSON"), help=translated("a lesson, such as aula01"))
    add(
        "--exercises",
        type=Path,
        action="append",
        default=[],
        metavar=translated("FILE.py"),
        help=translated("your own bank; may be repeated"),
    )


def _refuse_to_replace(*paths: Path) -> None:
    for path in paths:
        if path.exists():
            raise ValueError(
                message("{file} already exists, and may be in use. Choose another name.", file=path)
            )


@command(_bank_arguments)
def exercises(arguments: Namespace) -> None:
    """List the exercises that some lessons and banks have for a handout."""
    from dmlib.grading.assignment.choosing import KINDS, choose

    for place, e in enumerate(choose(arguments.lessons, arguments.exercises).exercises, 1):
        points = message("{points:g} pt", points=e.points)
        print(f"{place:2}. {e.name:28} {translated(KINDS[e.kind]):10} {points}  {e.title}")


def _assign_arguments(add: Add) -> None:
    _bank_arguments(add)
    several = {"nargs": "+", "action": "extend", "default": []}
    add("--out", type=Path, required=True, metavar=translated("DIR"))
    add(
        "--only",
        metavar=translated("NAME"),
        help=translated("the exercises to assign, by name, number or kind, such as by-hand"),
        **several,
    )
    add("--points", metavar=translated("NAME=4"), help=translated("the points of an exercise"), **several)
    add("--title", metavar=translated("TITLE"), help=translated("default: the lessons' titles"))
    add("--teams", action="store_true", help=translated("one notebook and one set of numbers for each team"))
    add(
        "--variants",
        metavar="N",
        type=int,
        default=100,
        help=translated("the number of variants of each exercise (default: 100)"),
    )


@command(_assign_arguments)
def assign(arguments: Namespace) -> None:
    """Write a handout for the class, and its private key."""
    only = [name for names in arguments.only for name in names.split(",") if name]
    points = {name: number(text) for name, text in pairs(arguments.points, translated("NAME=4")).items()}
    with collector_paused():
        from dmlib.exercises.repository import SETTING, Repository
        from dmlib.grading.assignment import handouts
        from dmlib.grading.assignment.choosing import choose

        bank = choose(arguments.lessons, arguments.exercises, only, points, arguments.title)
        gc.freeze()  # the libraries stay until the end, so no later collection needs to read their objects
    key = handouts.assign(bank, arguments.out, arguments.variants, arguments.teams)
    template = marked(
        "Exercises: {count}. Points: {points:g}.\n"
        "Keep {key} private, and keep a copy: nothing else can grade this handout.\nNext: give the class {handout}"
    )
    paths = {"key": arguments.out / "key.json", "handout": arguments.out / "handout.ipynb"}
    if repository := Repository.from_setting():
        print(message("In Colab, the handout installs the course from {url}.", url=repository.url))
    else:
        print(
            message(
                "The handout has no cell that installs the course in Colab: {setting} is not set.",
                setting=SETTING,
            )
        )
    print(message(template, count=len(key.tasks), points=key.total_max, **paths))


def _solve_arguments(add: Add) -> None:
    add("key", metavar=translated("KEY"), type=Path)
    add("--student", required=True, metavar=translated("ID"))
    add("--out", type=Path, required=True, metavar=translated("FILE.ipynb"))


@command(_solve_arguments)
def solve(arguments: Namespace) -> None:
    """Write one student's notebook, solved, with every step shown."""
    from dmlib.grading.assignment import handouts

    handouts.solve(open_key(arguments.key, arguments), arguments.student, arguments.out)
    print(message("Wrote {file}", file=arguments.out))


def _paper_arguments(add: Add) -> None:
    add("key", metavar=translated("KEY"), type=Path)
    add(
        "--roster",
        metavar=translated("FILE"),
        type=Path,
        required=True,
        help=translated("CSV or xlsx with the class's ids and names"),
    )
    add("--out", type=Path, required=True, metavar=translated("DIR"))


@command(_paper_arguments)
def paper(arguments: Namespace) -> None:
    """Write an exam to print, with each student's own version; its answers; and the sheet to mark it in."""
    from dmlib.exercises.statements import fits_a_page
    from dmlib.export.paper import Version, exam_pages
    from dmlib.grading.intake.paper import blank_rows
    from dmlib.grading.intake.roster import read_roster
    from dmlib.grading.intake.sheets import Sheet
    from dmlib.tables.writing import Layout, write, xlsx_bytes

    key, students = open_key(arguments.key, arguments), read_roster(Sheet(arguments.roster)).values()
    if large := [task.name for task in key.tasks if not fits_a_page(task, key.pools[task.name][0])]:
        template = marked(
            "These exercises need a computer: {names}. Run dmlib assign again with --only {others}"
        )
        others = " ".join(task.name for task in key.tasks if task.name not in large) or "by-hand"
        raise ValueError(message(template, names=", ".join(large), others=others))
    versions = [Version(student.id, student.name, key.variants(student.id)) for student in students]
    with speaking(key.language):
        files: dict[str, str | bytes] = {**exam_pages(key.title, key.code, key.tasks, versions)}
        files["answers.xlsx"] = xlsx_bytes(blank_rows(key, students), "answers", Layout(fixed_columns=2))
    _refuse_to_replace(*(arguments.out / name for name in files))
    for name, content in files.items():
        write(arguments.out / name, content, private=name == "answer_table.html")
    template = marked(
        "Exams written: {count}. Keep {folder}/answer_table.html private.\n"
        "Next: print {folder}/exam.html on A4, on one side. After the exam, type each box, or each exercise's points, "
        "in {folder}/answers.xlsx, and run: dmlib grade {key} {folder}/answers.xlsx --roster {roster}"
    )
    print(
        message(
            template, count=len(versions), folder=arguments.out, key=arguments.key, roster=arguments.roster
        )
    )


def _quiz_arguments(add: Add) -> None:
    add("key", metavar=translated("KEY"), type=Path)
    add("--out", type=Path, required=True, metavar=translated("FILE.xml"))


@command(_quiz_arguments)
def quiz(arguments: Namespace) -> None:
    """Write the exercises as Moodle questions: a category for each exercise, and a question for each variant."""
    from dmlib.exercises.fields import fields_of
    from dmlib.export.quiz import quiz_xml, why_left_out
    from dmlib.tables.writing import write

    key, tasks = open_key(arguments.key, arguments), []
    _refuse_to_replace(arguments.out)
    for task in key.tasks:
        why = (
            message("It is annulled.")
            if task.name in key.annulled
            else why_left_out(task, key.pools[task.name])
        )
        if why:
            say(message("Left out {name}. {why}", name=task.name, why=why))
        else:
            tasks.append(task)
            if not task.partial_credit and len(fields_of(task)) > 1:
                say(
                    message(
                        "Moodle will give partial credit in {name}, because it cannot mark it all-or-nothing.",
                        name=task.name,
                    )
                )
    if not tasks:
        raise ValueError(message("None of these exercises can be a Moodle question."))
    with speaking(key.language):
        questions = quiz_xml(key.title, tasks, key.pools)
    write(arguments.out, questions, private=True)
    template = marked(
        "Wrote {file}, which holds the answers.\nNext: in Moodle's question bank, import it as Moodle XML. In a quiz, "
        "add one random question from each of these categories, with this maximum mark:"
    )
    print(message(template, file=arguments.out))
    say_all(f"{task.name}: {task.points:g}" for task in tasks)


def _amend_arguments(add: Add) -> None:
    add("key", metavar=translated("KEY"), type=Path)
    _bank_arguments(add)
    add(
        "--annul",
        nargs="+",
        action="extend",
        default=[],
        metavar=translated("NAME"),
        help=translated("give everyone this exercise's points"),
    )


@command(_amend_arguments)
def amend(arguments: Namespace) -> None:
    """Correct a key: compute its answers again from corrected banks, or annul an exercise."""
    from dmlib.grading.assignment.amending import amended, replace_key
    from dmlib.grading.assignment.choosing import banks_of

    key = open_key(arguments.key, arguments)
    if not (arguments.lessons or arguments.exercises or arguments.annul):
        raise ValueError(message("Give a corrected bank with --exercises, a lesson's name, or --annul NAME."))
    with speaking(key.language):
        amendment = amended(key, banks_of(arguments.lessons, arguments.exercises), arguments.annul)
    if not amendment.changes:
        print(message("Nothing changed, so the key stays as it is."))
        return
    say_all(amendment.changes)
    template = marked(
        "The earlier key is kept as {kept}. An answer table or a quiz that you made from it is now out of date.\n"
        "Next: grade again. The marks that you typed still count, except in an annulled exercise."
    )
    print(message(template, kept=replace_key(arguments.key, amendment.key)))
