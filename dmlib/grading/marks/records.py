"""What a results folder remembers from one grading to the next: all that the instructor has told it."""

import json
import os
import re
from dataclasses import asdict, astuple, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.roster import Student
from dmlib.tables.writing import write_json
from dmlib.text.language import marked
from dmlib.text.messages import message

FORMAT = 2
FILE = "records.json"


def fingerprint(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Mark:
    points: float | None  # None leaves the automatic points, and only adds the comment
    comment: str = ""


@dataclass
class Policy:
    """What changes a total after its points are earned. Each dict goes by a student's normalised id.

    ``late_penalty`` is in points for each day. ``days_late`` takes the place of what the platform says.
    """

    late_penalty: float = 0
    extensions: dict[str, float] = field(default_factory=dict)
    days_late: dict[str, float] = field(default_factory=dict)
    adjustments: dict[str, tuple[float, str]] = field(default_factory=dict)  # points, and the reason


@dataclass
class Records:
    """``marks`` go by (student, exercise, answer's version), and ``decisions`` by (file, its version).

    ``paper`` has the boxes typed from paper exams, by student and exercise. ``sheets`` has the fingerprint of each
    sheet as it was written, and the rows that it has ever had. ``taken`` has each sheet's rows as they were last
    taken in. ``options`` are those of the last grading, with paths relative to the folder, and ``inputs`` the
    fingerprints of the key and the sheets that it read. ``sent`` has, for the present worksheet, the version of
    each sender's notebook when that worksheet was first used.
    """

    folder: Path
    salt: str
    roster: dict[str, Student] = field(default_factory=dict)
    marks: dict[tuple[str, str, str], Mark] = field(default_factory=dict)
    decisions: dict[tuple[str, str], str] = field(default_factory=dict)
    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)
    pages: list[str] = field(default_factory=list)
    paper: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    taken: dict[str, dict[str, Any]] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    policy: Policy = field(default_factory=Policy)
    inputs: dict[str, str] = field(default_factory=dict)
    sent: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self.folder.resolve())).as_posix()

    def place(self, relative: str) -> Path:
        return Path(os.path.relpath(self.folder.resolve() / relative))

    def is_as_written(self, sheet: Path) -> bool:
        """Whether nobody has saved a sheet since a grading wrote it."""
        return fingerprint(sheet) == self.sheets.get(sheet.name, {}).get("sha256")

    def saved_sheets(self, kind: str) -> list[Path]:
        """The "marks" or "review" sheets that were saved in the folder, or named at some grading."""
        own = sorted(
            path for path in self.folder.iterdir() if re.fullmatch(rf"{kind}(-\d+)?\.(xlsx|csv)", path.name)
        )
        named = [self.place(name) for name, other in self.options.get("sheets", {}).items() if other == kind]
        found = {path.resolve(): path for path in [*own, *named] if path.exists()}
        return [path for path in found.values() if not self.is_as_written(path)]

    def present_inputs(self) -> dict[str, str]:
        paths = [self.place(self.options["key"]), *self.saved_sheets("marks"), *self.saved_sheets("review")]
        return {self.relative(path): fingerprint(path) for path in paths if path.exists()}

    def changed_inputs(self) -> list[str]:
        """The key or the sheets, if they were changed after the last grading."""
        present = self.present_inputs() if self.inputs else {}
        return [name for name, now in present.items() if self.inputs.get(name) != now]

    def save(self) -> None:
        stored = {"format": FORMAT} | {name: value for name, value in vars(self).items() if name != "folder"}
        stored |= {
            "roster": {key: astuple(student) for key, student in self.roster.items()},
            "marks": [[*key, mark.points, mark.comment] for key, mark in self.marks.items()],
            "decisions": [[*key, decision] for key, decision in self.decisions.items()],
            "policy": asdict(self.policy),
        }
        write_json(self.folder / FILE, stored, durable=True)

    @classmethod
    def read(cls, folder: Path) -> "Records":
        try:
            stored = json.loads((folder / FILE).read_bytes())
        except ValueError:
            template = marked("{file} is damaged. Grade into another folder, with your --marks.")
            raise ValueError(message(template, file=folder / FILE)) from None
        if stored.pop("format") > FORMAT:
            template = marked("{folder} was graded by a newer dmlib: update your copy of the course.")
            raise ValueError(message(template, folder=folder))
        stored |= {
            "roster": {key: Student(*student) for key, student in stored["roster"].items()},
            "marks": {
                (student, name, version): Mark(*mark) for student, name, version, *mark in stored["marks"]
            },
            "decisions": {(file, version): decision for file, version, decision in stored["decisions"]},
            "policy": Policy(**stored.get("policy", {})),
        }
        return cls(folder, **stored)

    @classmethod
    def load(cls, folder: Path, key: Key) -> "Records":
        """The records of this assignment, which are new if the folder has none."""
        if not (folder / FILE).exists():
            if any((folder / name).exists() for name in ("grades.csv", "grades.xlsx", "report.html")):
                template = marked("{folder} holds grades that dmlib has no record of. Choose another folder.")
                raise ValueError(message(template, folder=folder))
            return cls(folder, key.salt)
        if (records := cls.read(folder)).salt != key.salt:
            template = marked("{folder} holds the results of another assignment. Choose another folder.")
            raise ValueError(message(template, folder=folder))
        return records
