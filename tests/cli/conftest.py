"""Runs the built command line, which HULLSPEED names, in a folder that holds a small strategy and prices."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

CROSS = """\
param fast = 2..6
param slow = [4, 9, 20]
require fast < slow
quick = sma(close, fast)
long = quick > sma(close, slow)
short = not long
fee = 0.01%
"""


class CommandLine:
    def __init__(self, folder):
        self.program = str(Path(os.environ.get("HULLSPEED", ROOT / "build" / "hullspeed")).resolve())
        self.folder = folder
        self.examples = ROOT / "examples"

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        return subprocess.Popen([self.program, *map(str, arguments)], cwd=self.folder, **options)

    def __call__(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            out, err = process.communicate()
        assert process.returncode == status, f"{out}\n{err}"
        return subprocess.CompletedProcess(arguments, status, out, err)

    def rows(self, *arguments):
        return list(csv.DictReader(io.StringIO(self(*arguments).stdout)))

    def read(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def refusal(self, *arguments, **options):
        result = self(*arguments, status=2, **options)
        assert not result.stdout
        return result.stderr


@pytest.fixture
def cli(tmp_path):
    cli = CommandLine(tmp_path)
    (tmp_path / "cross.strategy").write_text(CROSS)
    cli("synth", "--bars", 600, "--interval", "1h", "--volatility", "1%", "-o", "bars.csv")
    return cli


@pytest.fixture
def shared():
    """Other people's price files, which lie beside the checkout if at all."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(f"the real price files are not in {folder}")
    return folder
