"""Whether the speed holds for strategies and prices of all kinds."""
