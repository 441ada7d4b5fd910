"""A saved run, and the statistics drawn from it."""
