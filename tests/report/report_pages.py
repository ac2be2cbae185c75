"""Runs the built command line, which HULLSPEED names, and reads its reports in a browser."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HULLSPEED", ROOT / "build" / "hullspeed")).resolve()

STRATEGY = """\
param fast = [2, 4, 8]
param slow = 10..40 step 10
param stop = [2%, 5%]
long = sma(close, fast) > sma(close, slow)
short = not long
stop_loss = stop
"""
INPUTS = ("cross.strategy", "bars.csv")
ONE = ("-p", "fast=4", "-p", "slow=20", "-p", "stop=5%")
KINDS = {"sweep": (), "backtest": ONE, "walkforward": ("--train", "200d", "--test", "100d")}


class Reports:
    def __init__(self, folder, page):
        self.folder = folder
        self.page = page
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.is_navigation_request() or self.faults.append(request.url))

    def run(self, *arguments):
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def open(self, *arguments):
        """Shows the command's report, and returns the rows that it printed."""
        rows = self.run(*arguments, "--report", "report.html")
        self.show(self.folder / "report.html")
        return rows

    def show(self, file):
        assert file.stat().st_size < 5_000_000
        self.page.goto(file.as_uri())
        self.page.wait_for_selector("body:not([aria-busy])")
        assert "NaN" not in self.page.inner_html("main")

    def read(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def rows(self, section):
        """A table's rows, as dicts by heading."""
        head, *body = self.page.locator(f"{section} tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )
        return [dict(zip(head[::-1], row[::-1], strict=True)) for row in body]

    def candles(self):
        """What the pointer reads along the price chart, by each candle's time."""
        box = self.page.locator("#price").bounding_box()
        tips = self.page.locator("#price").evaluate(
            """(svg, box) => Array.from({ length: box.width / 2 }, (_, i) => {
                svg.dispatchEvent(new PointerEvent("pointermove", { clientX: box.x + 2 * i }));
                return document.getElementById("tip").textContent.split("\\n");
            })""",
            box,
        )
        return {time: dict(line.rsplit(" ", 1) for line in lines) for time, *lines in tips}

    def count(self, selector):
        return self.page.locator(selector).count()

    def column(self, section, name):
        place = self.page.locator(f"{section} th").all_inner_texts().index(name) + 1
        return self.page.locator(f"{section} td:nth-child({place})").all_inner_texts()

    def tile(self, name):
        return number(self.page.locator(f"#tiles dt:text-is('{name}') + dd").inner_text())

    def tip(self, selector, index):
        self.page.locator(selector).nth(index).hover()
        return self.page.inner_text("#tip").splitlines()


def number(text):
    return pytest.approx(float(text.replace(",", "")), abs=0.0051)


def price(text):
    return pytest.approx(float(text.replace(",", "")), rel=1e-5)
