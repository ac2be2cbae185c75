"""Builds cpp/ against the CMake package that is installed in HULLSPEED_PREFIX, and runs it."""

import os
import subprocess
from pathlib import Path

import matching

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ.get("HULLSPEED_PREFIX", HERE.parents[1] / "build/compatibility")).resolve()


def output_of(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def value_of(word):
    try:
        return matching.rounded(float(word))
    except ValueError:
        return word


def observe(folder):
    output_of(folder, "cmake", "-S", HERE / "cpp", "-B", "build", "-G", "Ninja", f"-Dhullspeed_ROOT={PREFIX}")
    output_of(folder, "cmake", "--build", "build")
    (folder / "tables").mkdir()
    records = {}
    for line in output_of(folder, folder / "build" / "program").splitlines():
        name, *words = line.split("\t")
        assert name not in records
        values = [value_of(word) for word in words]
        records[name] = {"includes": values} if name.endswith("...") else values
    return records | {f.name: matching.csv_table(f.read_text()) for f in sorted(folder.glob("tables/*"))}
