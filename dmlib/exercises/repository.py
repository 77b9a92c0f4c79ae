"""The address at which a copy of the course is published, and the cell that installs it in Colab."""

import os
import re
from dataclasses import dataclass

from dmlib.exercises.notebooks import Cell, code
from dmlib.text.language import marked
from dmlib.text.messages import message

SETTING = "DMLIB_REPOSITORY"
# It admits no password, and no character that Python, IPython or a shell would interpret inside double quotes.
ADDRESS = re.compile(
    r"(?P<url>(https://[\w.-]+(:\d+)?|file://)(/[\w.~%+-]+)+)/?(@(?P<revision>\w[\w./-]*))?", re.ASCII
)
ON_GITHUB = re.compile(r"https://(?:www\.)?github\.com/([^/]+)/([^/]+?)(?:\.git)?", re.IGNORECASE)
NOTEBOOK_BRANCH = "notebooks"  # written by the publishing workflow
INSTALL = """\
import sys  # {remark}

if "google.colab" in sys.modules:
    %pip install --quiet "dmlib-course @ git+{address}\""""  # not for users


@dataclass(frozen=True)
class Repository:
    """A git repository that holds the course. Without a ``revision``, its default branch is installed."""

    url: str
    revision: str | None = None

    @classmethod
    def from_setting(cls) -> "Repository | None":
        """The repository that the environment variable names, if it is set."""
        if not (address := os.environ.get(SETTING, "").strip()):
            return None
        found = ADDRESS.fullmatch(address)
        if not found or ("//github.com/" in address.lower() and not ON_GITHUB.fullmatch(found["url"])):
            template = marked(
                "{setting} must be the address of a git repository, with no user name or password, "
                "such as https://github.com/OWNER/NAME or https://github.com/OWNER/NAME@TAG."
            )
            raise ValueError(message(template, setting=SETTING))
        return cls(found["url"], found["revision"])

    def install_cell(self) -> Cell:
        address = f"{self.url}@{self.revision}" if self.revision else self.url
        remark = message("This cell installs the course in Colab. Elsewhere it does nothing.")
        return code(INSTALL.format(address=address, remark=remark)) | {"id": "install-in-colab"}

    @property
    def colab(self) -> str | None:
        """The folder in which Colab finds the published notebooks. It opens them only from GitHub."""
        if not (found := ON_GITHUB.fullmatch(self.url)):
            return None
        return f"https://colab.research.google.com/github/{found[1]}/{found[2]}/blob/{NOTEBOOK_BRANCH}/"

    @property
    def files(self) -> str:
        """The folder in which GitHub shows the source files."""
        return f"{self.url.removesuffix('.git')}/blob/{self.revision or 'HEAD'}/"

    @property
    def site(self) -> str | None:
        """The address that GitHub Pages gives to the site."""
        if not (found := ON_GITHUB.fullmatch(self.url)):
            return None
        host = f"{found[1].lower()}.github.io"
        return f"https://{host}/" if found[2].lower() == host else f"https://{host}/{found[2]}/"
