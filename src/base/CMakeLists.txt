hullspeed_part(base fmt::fmt)
