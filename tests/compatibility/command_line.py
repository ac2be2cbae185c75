"""Runs commands.txt with the command that HULLSPEED names."""

import csv
import io
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import matching

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("HULLSPEED", HERE.parents[1] / "build" / "hullspeed")).resolve()
LINES = [line for line in (HERE / "commands.txt").read_text().splitlines() if line and line[0] != "#"]
COMMANDS = [*dict.fromkeys(line.split()[0] for line in LINES if line[0] != "?"), "indicators", "devices"]


def run(folder, *arguments, given=""):
    return subprocess.run([PROGRAM, *arguments], cwd=folder, input=given, capture_output=True, text=True)


def record_of_output(text):
    if text.startswith("["):
        return matching.json_table(text)
    if text.startswith("{"):
        fields = json.loads(text)
        return {"starts": fields | {"notes": {"includes": fields["notes"]}}}
    if re.match(r"\w+(,\w+)+\n", text):
        return matching.csv_table(text)
    return matching.lines(text)


def record_of_file(file):
    if file.suffix in (".csv", ".json"):
        return record_of_output(file.read_text())
    return file.read_bytes()[:15].decode().lower()  # Enough to tell a page or a database.


def record_of_command(line, folder, simd):
    command, _, source = line.removeprefix("? ").replace("SIMD", simd).partition(" < ")
    before = set(folder.iterdir())
    done = run(folder, *shlex.split(command), given=(folder / source).read_text() if source else "")
    record = {"status": done.returncode, "stdout": record_of_output(done.stdout)}
    if line.startswith("inspect") and isinstance(record["stdout"], list):
        record["stdout"] = {"includes": record["stdout"]}  # Its notes are among its lines.
    record["stderr"] = bool(done.stderr) if line.startswith("?") else matching.notes(done.stderr)
    return record | {file.name: record_of_file(file) for file in sorted(set(folder.iterdir()) - before)}


def observe(folder):
    refusal = run(folder, "sweep", "closes.strategy", "closes.csv", "--simd", "none").stderr
    simd = re.search(r"It has (\w+)", refusal)[1]
    records = {line: record_of_command(line, folder, simd) for line in LINES}

    for command in COMMANDS:
        usage = run(folder, command, "--help")
        flags = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage.stdout))
        records[f"{command} --help"] = {"status": usage.returncode, "flags": {"includes": sorted(flags)}}
    listed = re.findall(r"^  (\w+)  ", run(folder, "--help").stdout, re.M)
    records["--help"] = {"includes": sorted(listed)}
    records["--version"] = re.sub(r"\d+", "N", run(folder, "--version").stdout)

    functions = list(csv.DictReader(io.StringIO(run(folder, "indicators", "--format", "csv").stdout)))
    records["indicators --format csv"] = {
        "columns": {"starts": dict.fromkeys(functions[0])},
        "signatures": {"includes": sorted(row["signature"] for row in functions)},
    }
    header = run(folder, "devices", "--format", "csv").stdout.splitlines()[0]
    records["devices --format csv"] = {"starts": dict.fromkeys(header.split(","))}
    return records
