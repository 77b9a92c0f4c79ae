"""An exercise with its code run out of it: the plain data that notebooks, handouts and keys are made of."""

import re
import unicodedata
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from typing import Any

from dmlib.exercises.forms import Form, restore

CODE = re.compile(r"(`+).+?\1", re.S)  # in Markdown


@dataclass(frozen=True)
class Task:
    """What every student sees of an exercise. ``start`` is the code that the answer cell begins with.

    ``data_name`` is the variable that holds its data. ``packages`` are those that a function may use;
    in format 1 it is None, which allows all but dmlib and scikit-learn. ``labels`` has one for each field of the
    answer, and ``weights`` one for each of its outer parts; both may be empty.
    """

    name: str
    kind: str
    title: str
    statement: str
    points: float
    form: Form
    start: str
    data_name: str = "data"
    packages: list[str] | None = None
    partial_credit: bool = False
    labels: list[str] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    @property
    def has_data(self) -> bool:
        """Whether each student gets numbers of their own."""
        return self.kind in ("by hand", "analyse")  # not for users

    def with_data_name(self, markdown: str) -> str:
        """A statement or a solution, whose code calls the data ``data``, with this task's name for them."""
        return CODE.sub(lambda code: re.sub(r"(?<![\w.])data(?=\.\w)", self.data_name, code[0]), markdown)

    @property
    def variable(self) -> str:
        """The name under which the answer is found in a notebook."""
        return self.name if self.kind == "implement" else f"answer_{self.name}"

    def stored(self) -> dict[str, Any]:
        return asdict(self) | {"form": self.form.stored()}

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Task":
        return replace(cls(**stored), form=restore(stored["form"]))


@dataclass(frozen=True)
class Variant:
    """One draw of an exercise. Only ``data`` goes into a handout.

    For a function, ``data`` holds the visible examples as [arguments, result], ``hidden`` the arguments
    of further calls, and ``expected`` and each mistake a result for every call, the visible ones first.
    """

    data: Any = None
    expected: Any = None
    mistakes: dict[str, Any] = field(default_factory=dict)
    hidden: list[Any] = field(default_factory=list)
    answer_code: str = ""
    working: str = ""  # Markdown

    def calls(self) -> list[Any]:
        """The stored arguments of every call that tests a function."""
        return [arguments for arguments, _ in self.data] + self.hidden


def student_id(typed: Any) -> str:
    """One spelling for each student. Stored keys depend on this rule, so it may never change.

    >>> [student_id(typed) for typed in (123, "00123", " 123 ", 123.0, "0.012-3", "João Lima")]
    ['123', '123', '123', '123', '123', 'joaolima']
    """
    if isinstance(typed, float) and typed.is_integer():
        typed = int(typed)
    letters = unicodedata.normalize("NFKD", "" if typed is None or typed is ... else str(typed))
    text = "".join(c for c in letters.casefold() if not unicodedata.combining(c) and not c.isspace())
    digits = re.sub(r"[./-]", "", text)
    return (digits.lstrip("0") or "0") if digits.isdecimal() else text


def team_members(typed: Any) -> list[str]:
    """The ids in a text or a list, as they were typed, each once.

    >>> team_members("1002, 1001 e 0.012-3"), team_members("12 34"), team_members(["Ana Lima", 7])
    (['1002', '1001', '0.012-3'], ['12', '34'], ['Ana Lima', '7'])
    """
    texts = map(str, typed) if isinstance(typed, list | tuple | set) else [str(typed)]
    ids = (
        one.strip() for text in texts for one in re.split(r"[,;+&]| (?:e|and) |(?<=\d)(?: +| / )(?=\d)", text)
    )
    return list({student_id(one): one for one in ids if student_id(one)}.values())


def team_id(typed: Any) -> str:
    """One spelling for a team, whatever the order of its members. Stored keys depend on this rule too."""
    return "+".join(sorted(map(student_id, team_members(typed))))


def stable_hash(*words: str) -> int:
    """A large number that depends only on the words, on any machine."""
    return int.from_bytes(sha256("\n".join(words).encode("utf-8", "replace")).digest()[:16])


def pick(salt: str, student: Any, name: str, pool: int) -> int:
    """Which of an exercise's variants a student gets."""
    return stable_hash(salt, student_id(student), name) % pool
