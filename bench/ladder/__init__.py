"""One Hull-cross sweep, computed in every way from pandas to hullspeed. See docs/ladder.md."""
