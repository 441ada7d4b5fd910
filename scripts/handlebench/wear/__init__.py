"""How soon handles alias, slots retire and pools run out."""

from handlebench.wear.runs import measure
from handlebench.wear.text import tables

__all__ = ["measure", "tables"]
