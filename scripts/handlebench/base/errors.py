"""Failures that end a command with one line and an exit code."""

EXIT_OK = 0
EXIT_FINDING = 1


class Failure(Exception):
    exit_code: int


class Finding(Failure):
    """An implementation broke a promise, crashed or hung."""

    exit_code = EXIT_FINDING


class BadInput(Failure):
    """The arguments or a file are wrong."""

    exit_code = 2


class MissingTool(Failure):
    """A tool is missing, or a build failed."""

    exit_code = 3


FAILURES = {failure.exit_code: failure for failure in (Finding, BadInput, MissingTool)}
"""By the exit code of one of this project's programs."""
