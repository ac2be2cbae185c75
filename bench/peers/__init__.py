"""hullspeed against other backtesters, on the same bars. See docs/peers.md.

A peer is a module with a function `sweep(workload, bars, grid)`. It returns `pnl_pct` and `trades`, and any
other metrics, with a row for each combination of the grid's values, the last parameter changing fastest.
"""
