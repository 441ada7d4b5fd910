"""The advice for a scenario, and wear."""

from handlebench.report.blocks import Section
from handlebench.report.run import Run


def recommendation(run: Run) -> Section:
    return Section("Recommendation", [])


def wear(run: Run) -> Section:
    return Section("Wear", [])
