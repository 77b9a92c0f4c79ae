"""What a results folder remembers from one grading to the next: all that the instructor has told it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dmlib.grading.assignment.key import Key
from dmlib.grading.intake.sheets import Student
from dmlib.tables.writing import write_json

FORMAT = 2
FILE = "records.json"


@dataclass(frozen=True)
class Mark:
    points: float | None  # None leaves the automatic points, and only adds the comment
    comment: str = ""


@dataclass
class Records:
    """``marks`` go by (student, exercise, answer's version), and ``decisions`` by (file, its version).

    ``sheets`` has the fingerprint of each sheet as it was written, to tell when one was filled in, and the rows
    that it has ever had.
    """

    folder: Path
    salt: str
    roster: dict[str, Student] = field(default_factory=dict)
    marks: dict[tuple[str, str, str], Mark] = field(default_factory=dict)
    decisions: dict[tuple[str, str], str] = field(default_factory=dict)
    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)
    pages: list[str] = field(default_factory=list)

    def save(self) -> None:
        stored = {
            "format": FORMAT,
            "salt": self.salt,
            "roster": {
                key: [student.id, student.name, student.email] for key, student in self.roster.items()
            },
            "marks": [[*key, mark.points, mark.comment] for key, mark in self.marks.items()],
            "decisions": [[*key, decision] for key, decision in self.decisions.items()],
            "sheets": self.sheets,
            "pages": self.pages,
        }
        write_json(self.folder / FILE, stored, durable=True)

    @classmethod
    def load(cls, folder: Path, key: Key) -> "Records":
        if not (folder / FILE).exists():
            if any((folder / name).exists() for name in ("grades.csv", "grades.xlsx", "report.html")):
                raise ValueError(f"{folder} holds grades that dmlib has no record of. Choose another folder.")
            return cls(folder, key.salt)
        try:
            stored = json.loads((folder / FILE).read_bytes())
        except ValueError:
            raise ValueError(
                f"{folder / FILE} is damaged. Grade into another folder, with your --marks."
            ) from None
        if stored["format"] > FORMAT:
            raise ValueError(f"{folder} was graded by a newer dmlib: update your copy of the course.")
        if stored["salt"] != key.salt:
            raise ValueError(f"{folder} holds the results of another assignment. Choose another folder.")
        roster = {key: Student(*student) for key, student in stored["roster"].items()}
        marks = {(student, name, version): Mark(*mark) for student, name, version, *mark in stored["marks"]}
        decisions = {(file, version): decision for file, version, decision in stored["decisions"]}
        return cls(folder, key.salt, roster, marks, decisions, stored["sheets"], stored["pages"])
