"""The HTML report, as a notebook shows it."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True, repr=False)
class Report:
    """What `report()` gives when it has no file. As a notebook cell's value, it shows in place."""

    html: str
    """The whole page."""

    def __repr__(self) -> str:
        return f"A report of {len(self.html):,} characters. Show it in a notebook, or give report() a file."

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<div><iframe sandbox="allow-scripts" title="hullspeed report" '
            f'style="width: 100%; height: 860px; border: 0" srcdoc="{escape(self.html)}"></iframe></div>'
        )
