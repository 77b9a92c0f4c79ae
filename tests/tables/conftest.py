from pathlib import Path

import pytest

from dmlib.datasets import read_table

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", /, **options):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return read_table(tmp_path / "table.csv", **options)

    return read
