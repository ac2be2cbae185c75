"""The package's modules import one another in one direction only."""

import ast
import graphlib
from pathlib import Path

import hullspeed


def imported_by(file: Path) -> set[str]:
    """The package's own modules that a file imports, at its top or within a function."""
    found: set[str] = set()
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level > 0:
            found |= {node.module} if node.module else {alias.name for alias in node.names}
    return found


def test_no_modules_import_in_a_circle():
    imports = {file.stem: imported_by(file) for file in Path(hullspeed.__file__).parent.glob("*.py")}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # A circle raises CycleError.
    assert order.index("_table") < order.index("_frames") < order.index("_prices") < order.index("_arrow")
