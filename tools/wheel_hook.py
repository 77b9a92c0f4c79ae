"""Puts the lessons and the book in a wheel. An editable install reads them from the checkout instead."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Course(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "standard":
            for name in (
                "lessons",
                "book",
                "locale",
                "tools",
                "README.md",
                "_config.yml",
                "_toc.yml",
                "Makefile",
            ):
                build_data["force_include"][str(Path(self.root, name))] = f"dmlib/course/{name}"
