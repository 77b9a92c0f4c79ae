"""An assignment, frozen: every variant with its answer, as plain data that needs no bank to be read."""

import json
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dmlib.exercises.catalogue import blamed
from dmlib.exercises.drawing import task_of
from dmlib.exercises.handout import contents, pack
from dmlib.exercises.kinds import AnyExercise
from dmlib.exercises.notebooks import handout_introduction, question
from dmlib.exercises.shown_code import check_standalone
from dmlib.exercises.tasks import Task, Variant, pick, team_id
from dmlib.grading.assignment.pools import draw_pools
from dmlib.tables.writing import write_json
from dmlib.text.language import language, marked, speaking
from dmlib.text.messages import message

FORMAT = 2
LARGEST_POOL = 1000
LARGEST_PACK = 10_000_000  # half of what a submission may weigh
# An exercise gets a column of grades.csv, between these.
COLUMNS_BEFORE = (marked("student"), marked("name"), marked("file"), marked("status"), marked("late"))
COLUMNS_AFTER = (marked("auto_points"), marked("auto_max"), "total", marked("total_max"), marked("reason"))
COLUMNS_LAST = (
    marked("days_late"),
    marked("points_earned"),
    marked("late_penalty"),
    marked("points_adjusted"),
)


@dataclass(frozen=True)
class Key:
    """``salt`` identifies the assignment and picks the variants. ``pack`` is the text that the handout carries.

    ``introduction`` and ``questions`` are the handout's text, to tell it from what a student added.
    ``handout_format`` stays as it was when a key is amended and saved anew.
    ``language`` is that of its texts, and of every file that is made from it.
    """

    title: str
    salt: str
    tasks: list[Task]
    pools: dict[str, list[Variant]]
    pack: str
    introduction: str
    questions: dict[str, str]
    teams: bool = False
    annulled: list[str] = field(default_factory=list)
    amended: list[str] = field(default_factory=list)
    handout_format: int = FORMAT
    language: str = "en"

    @property
    def code(self) -> str:
        """A short name that tells this assignment from any other."""
        return f"k{self.salt[:7]}"

    def identity(self, typed: str) -> str:
        """The id that picks the numbers, from what was typed."""
        return team_id(typed) if self.teams else typed

    def variant(self, student: Any, name: str) -> Variant:
        """The variant of an exercise that a student gets."""
        return self.pools[name][pick(self.salt, student, name, len(self.pools[name]))]

    def variants(self, student: Any) -> dict[str, Variant]:
        return {name: self.variant(student, name) for name in self.pools}

    @property
    def auto_max(self) -> float:
        return sum(task.points for task in self.tasks if task.kind != "explain")

    @property
    def total_max(self) -> float:
        return sum(task.points for task in self.tasks)

    def save(self, path: Path) -> None:
        tasks = [task.stored() for task in self.tasks]
        pools = {name: [vars(variant) for variant in pool] for name, pool in self.pools.items()}
        stored = {"format": FORMAT} | vars(self) | {"tasks": tasks, "pools": pools}
        write_json(path, stored, private=True, durable=True)

    @classmethod
    def load(cls, path: Path) -> "Key":
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored.pop("format")) <= FORMAT:
                stored["pools"] = {
                    name: [Variant(**v) for v in pool] for name, pool in stored["pools"].items()
                }
                tasks = stored["tasks"] = [Task.restore(task) for task in stored["tasks"]]
                if version == 1:
                    with speaking("en"):
                        stored |= _wording(stored["title"], tasks, teams=False) | {"handout_format": 1}
                return cls(**stored)
        except (ValueError, KeyError, TypeError, AttributeError, IsADirectoryError):
            raise ValueError(
                message("{file} is not a key. Give the key.json that dmlib assign wrote.", file=path)
            ) from None
        raise ValueError(
            message("{file} was made by a newer dmlib: update your copy of the course.", file=path)
        )


def _wording(title: str, tasks: list[Task], teams: bool) -> dict[str, Any]:
    questions = {task.name: question(number, task) for number, task in enumerate(tasks, 1)}
    return {"introduction": handout_introduction(title, tasks, teams), "questions": questions}


def freeze(title: str, exercises: list[AnyExercise], pool: int, teams: bool = False) -> Key:
    """Draw a fresh salt and a pool of variants of each exercise, and work out all their answers now."""
    if not 1 <= pool <= LARGEST_POOL:
        raise ValueError(
            message(
                "The number of variants must be from 1 to {most}, not {count}.", most=LARGEST_POOL, count=pool
            )
        )
    if not exercises:
        raise ValueError(message("There are no exercises to assign."))
    if taken := sorted(
        {*COLUMNS_BEFORE, *COLUMNS_AFTER, *COLUMNS_LAST} & {exercise.name for exercise in exercises}
    ):
        raise ValueError(
            message("An exercise cannot be called {name!r}, which is a column of grades.csv.", name=taken[0])
        )
    # The salt is in the handout, so the draws have a seed of their own: hidden inputs cannot be drawn again.
    salt, seed = secrets.token_hex(16), secrets.token_hex(16)
    tasks: list[Task] = []
    pools = draw_pools(exercises, seed, pool)
    for exercise in exercises:
        with blamed(message("Exercise {name!r}", name=exercise.name)):
            check_standalone(exercise, pools[exercise.name][0])
            # Each exercise's data has a name of its own, so no cell can get another's by its place or its order.
            tasks.append(replace(task_of(exercise, pools[exercise.name]), data_name=f"data_{len(tasks) + 1}"))
    packed = pack(contents(salt, tasks, pools, teams))
    if len(packed) > LARGEST_PACK:
        raise ValueError(
            message(
                "The size of the handout would be {size:.0f} MB. Use smaller data or fewer variants.",
                size=len(packed) / 1e6,
            )
        )
    return Key(
        title, salt, tasks, pools, packed, teams=teams, language=language(), **_wording(title, tasks, teams)
    )
