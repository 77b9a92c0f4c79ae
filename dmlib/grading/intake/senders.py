"""What the names of a platform's files say of who sent them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?=[_/])")
CANVAS = re.compile(
    r"(?P<name>[^_A-Z\d ][^_A-Z ]*)_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<attachment>\d+)_.+|(?:text|link)\.html)"
)
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z\d]+)_(?P<attachment>\d+)_.+")
MOODLE_ANONYMOUS = re.compile(r"Participante?")


@dataclass(frozen=True)
class Sender:
    """Who uploaded a file, according to the platform: a student or a group.

    Under blind marking the ``name`` is "". Only Canvas's names say whether the file was ``late``.
    """

    name: str
    id: str
    late: bool | None = None

    @property
    def is_on_moodle(self) -> bool:
        return self.late is None


def _on_moodle(file: str) -> Sender | None:
    if not (match := MOODLE.search(file)):
        return None
    name = match["name"].replace("_", " ").strip()
    return Sender("" if MOODLE_ANONYMOUS.fullmatch(name) else name, match["id"])


def _on_canvas(names: list[str]) -> dict[str, Sender]:
    """The senders of the files in one folder, if Canvas wrote it.

    A name that a person chose, such as lista_1_2027_bruno.pdf, can look like one of Canvas's. But in a real
    download most names have that form, each attachment has its own number, and each user has one name.
    """
    found = {n: match for n in names if (match := CANVAS_ANONYMOUS.fullmatch(n) or CANVAS.fullmatch(n))}
    attachments = Counter(match["attachment"] for match in found.values() if match["attachment"])
    users = Counter(user for user, _ in {(match["id"], match["name"]) for match in found.values()})
    senders = {
        name: Sender(match["name"], match["id"], bool(match["late"]))
        if match.re is CANVAS
        else Sender("", f"anonymous {match['id']}", bool(match["late"]))  # no gradebook has this id
        for name, match in found.items()
        if attachments[match["attachment"]] <= 1 and users[match["id"]] == 1
    }
    return senders if len(senders) > len(names) / 2 else {}


def senders_of(files: list[str]) -> dict[str, Sender | None]:
    """The sender of each file of one zip or folder."""
    folders = defaultdict(list)
    for file in files:
        folder, slash, name = file.rpartition("/")
        folders[folder + slash].append(name)
    canvas = {f + name: sender for f, names in folders.items() for name, sender in _on_canvas(names).items()}
    return {file: _on_moodle(file) or canvas.get(file) for file in files}
