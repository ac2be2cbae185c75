"""How fast moving averages go wrong, measured against whole numbers. See docs/precision.md."""
