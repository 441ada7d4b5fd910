"""Runs the checker and reports its verdicts."""
