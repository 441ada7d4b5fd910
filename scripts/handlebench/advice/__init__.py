"""From a run of a scenario to a recommendation."""
