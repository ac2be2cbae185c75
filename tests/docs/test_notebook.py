"""Runs the example notebook in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

import hullspeed

NOTEBOOK = Path(__file__).resolve().parents[2] / "examples" / "study.ipynb"


def test_each_figure_and_the_report_show_once(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(hullspeed.__file__).parents[1]))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    def outputs_of(call):
        (cell,) = (cell for cell in notebook.cells if cell.cell_type == "code" and call in cell.source)
        return [output for output in cell.outputs if output.get("name") != "stderr"]

    for call in "result.heatmap(", "walk.plot(", "backtest.plot(":
        (figure,) = outputs_of(call)
        assert "image/png" in figure.data
    (report,) = outputs_of("result.report(")
    assert "<iframe" in report.data["text/html"]
    assert outputs_of("overfit(")[0].text.startswith("The winner looks like more than luck.")
    assert "reads the future" not in str([cell.get("outputs") for cell in notebook.cells])
