"""Runs the fuzzing engines."""
