"""Charts time against the width of the sweep, from bench_gpu. Usage: gpu_chart.py CSV PICTURE"""

import csv
import sys
from pathlib import Path

from matplotlib.figure import Figure


def draw(results: Path, picture: Path) -> None:
    with results.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["strategy"] == "sma_wide"]
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    for engine in dict.fromkeys(row["engine"] for row in rows):
        points = [
            (int(row["combinations"]), float(row["seconds"])) for row in rows if row["engine"] == engine
        ]
        axes.loglog(*zip(*points, strict=True), marker="o", label=engine)
    axes.set(
        title=f"SMA crosses over {int(rows[0]['bars']):,} bars, warm, transfers included",
        xlabel="combinations",
        ylabel="seconds",
    )
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", frameon=False)
    figure.savefig(picture)


if __name__ == "__main__":
    draw(Path(sys.argv[1]), Path(sys.argv[2]))
