"""The options of a grading, which a results folder remembers from one to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dmlib.exercises.tasks import student_id
from dmlib.grading.marks.records import FILE, Policy, Records
from dmlib.text.language import marked
from dmlib.text.messages import message

TIMEOUT = 30


@dataclass(frozen=True)
class Options:
    """The arguments of ``dmlib grade``. What is None or empty is as in the last grading.

    ``sandbox`` is never remembered, so that running students' code without one is always a choice.
    """

    key: Path | None
    submissions: Sequence[Path]
    out: Path
    roster: Path | None = None
    marks: Sequence[Path] = ()
    review: Sequence[Path] = ()
    worksheet: Path | None = None
    column: str | None = None
    jobs: int | None = None
    timeout: float | None = None
    sandbox: bool = True
    late_penalty: tuple[float, bool] | None = None  # an amount, and whether it is a percentage
    extensions: Mapping[str, float] = field(default_factory=dict)
    days_late: Mapping[str, float] = field(default_factory=dict)
    adjustments: Mapping[str, tuple[float, str]] = field(default_factory=dict)

    def own_files(self) -> set[Path]:
        """The instructor's files, which are no submissions even if they lie among them."""
        beside = (
            [self.key.with_name("handout.ipynb"), *self.key.parent.glob(f"{self.key.stem}-before-*")]
            if self.key
            else []
        )
        paths = [self.key, *beside, self.out, self.roster, self.worksheet, *self.marks, *self.review]
        return {path.resolve() for path in paths if path}

    def completed(self) -> "Options":
        """These options, with the remembered ones in place of those that were not given."""
        records = Records.read(self.out) if (self.out / FILE).exists() else Records(self.out, "")
        last = records.options
        if not (self.key or last):
            template = marked(
                "{folder} has no record of a grading. Give its key once more: dmlib grade KEY ZIP --out {folder}"
            )
            raise ValueError(message(template, folder=self.out))
        worksheet = records.place(last["worksheet"]) if last.get("worksheet") else None
        return replace(
            self,
            key=self.key or records.place(last["key"]),
            submissions=self.submissions or [records.place(name) for name in last.get("submissions", [])],
            worksheet=self.worksheet or (worksheet if worksheet and worksheet.exists() else None),
            column=self.column or last.get("column"),
            timeout=last.get("timeout", TIMEOUT) if self.timeout is None else self.timeout,
        )

    def remember(self, records: Records, total_max: float) -> None:
        assert self.key
        records.options = {
            "key": records.relative(self.key),
            "submissions": [records.relative(path) for path in self.submissions],
            "worksheet": self.worksheet and records.relative(self.worksheet),
            "column": self.column,
            "timeout": self.timeout,
            "sheets": records.options.get("sheets", {})
            | {records.relative(path): "marks" for path in self.marks}
            | {records.relative(path): "review" for path in self.review},
        }
        self._update(records.policy, total_max)

    def _update(self, policy: Policy, total_max: float) -> None:
        if self.late_penalty:
            amount, is_percentage = self.late_penalty
            policy.late_penalty = amount * total_max / 100 if is_percentage else amount
            if policy.late_penalty > total_max:
                template = marked(
                    "The penalty for one day is more than the {points:g} points of the assignment. Is a % missing?"
                )
                raise ValueError(message(template, points=total_max))
        policy.extensions |= {student_id(one): days for one, days in self.extensions.items()}
        policy.days_late |= {student_id(one): days for one, days in self.days_late.items()}
        policy.adjustments |= {student_id(one): change for one, change in self.adjustments.items()}

    def readjusted(self, records: Records) -> list[str]:
        """The students whose adjustment these options change."""
        earlier = {one: records.policy.adjustments.get(student_id(one), (0, "")) for one in self.adjustments}
        return [one for one, old in earlier.items() if old[0] and tuple(old) != self.adjustments[one]]

    def students_named(self) -> list[str]:
        return [*self.extensions, *self.days_late, *self.adjustments]
