"""Reads the records in recorded/. Run as a script, it adds the cases that they lack; see README.md."""

import json
import shutil
import tempfile
from pathlib import Path

import command_line
import cpp_program
import python_calls

HERE = Path(__file__).resolve().parent
SURFACES = {"commands": command_line, "python": python_calls, "cpp": cpp_program}


def observed(surface):
    """What the build under test gives, by case."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(HERE / "inputs", Path(scratch) / "inputs")
        return json.loads(json.dumps(SURFACES[surface].observe(folder)))


def recorded(surface):
    file = HERE / "recorded" / f"{surface}.json"
    return json.loads(file.read_text()) if file.exists() else {}


def record(surface):
    cases = observed(surface) | recorded(surface)  # What has been promised is never overwritten.
    lines = [f"{json.dumps(name)}: {json.dumps(case, separators=(',', ':'))}" for name, case in cases.items()]
    (HERE / "recorded" / f"{surface}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    for name in SURFACES:
        record(name)
