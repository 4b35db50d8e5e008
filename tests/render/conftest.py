import os
from pathlib import Path

import pytest

from derive.cli import main


@pytest.fixture
def derive(capsys):
    """Run the command, and give its exit status, standard output and standard error."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def snapshot():
    """Compare with a stored file. With UPDATE_SNAPSHOTS=1 it is stored, to be read in the diff."""

    def compare(name, text):
        path = Path(__file__).parent / "snapshots" / name
        if os.environ.get("UPDATE_SNAPSHOTS"):
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare
