"""The texts that the site's JavaScript gives to its own ``message`` function."""

import json
import re
from pathlib import Path

SCRIPT_MESSAGE = re.compile(r'\bmessage\(\s*("(?:[^"\\]|\\.)*")')


def script_messages(script: Path) -> list[str]:
    return list(map(json.loads, SCRIPT_MESSAGE.findall(script.read_text(encoding="utf-8"))))
