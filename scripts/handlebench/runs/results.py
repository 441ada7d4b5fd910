"""results.json: all that a run measured, and the only place that knows the format's versions."""

import dataclasses
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from handlebench.base import files
from handlebench.base.errors import BadInput
from handlebench.plugins.implementations import Declaration

FORMAT = 1
FILE_NAME = "results.json"
MAX_BYTES = 256 << 20

FLOOR = "floor"
TWIN = "twin"
CONTROLS = (FLOOR, TWIN)
TIME = "ns_per_op"


class Key(NamedTuple):
    """Names one figure. A trace's size is its peak; mode is "" where it has no meaning."""

    impl: str
    workload: str
    mode: str
    size: int
    metric: str


@dataclass
class Cache:
    level: int
    bytes: int
    ways: int
    line: int


@dataclass
class Machine:
    host: str
    cpu: str
    cores: int
    memory_bytes: int
    system: str
    caches: list[Cache]
    """Data and unified caches of one core, nearest first."""


@dataclass
class Contender:
    """An implementation in a run; the controls are named FLOOR and TWIN."""

    declaration: Declaration
    spec: str
    """FILE:NAME, with the file relative to the run's folder."""
    digest: str
    flags: str = ""
    check: dict[str, Any] | None = None
    """From checking.verify. None for the controls."""
    origin: str = ""
    """The module's own folder, kept only if it finds libraries through $ORIGIN."""

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def usable(self) -> bool:
        return self.check is None or bool(self.check["passed"])


@dataclass
class Stage:
    """The workloads that one process of each round runs: at one size, or on one trace."""

    size: int
    workloads: list[str]
    trace: str = ""
    """The trace's file, relative to the run's folder."""
    measures: list[str] = field(default_factory=list)
    """Besides time: any of memory, latency, counts and processes."""


@dataclass
class Plan:
    stages: list[Stage]
    baseline: str
    seed: int
    modes: list[str] = field(default_factory=lambda: ["single", "batch"])
    rounds: int = 12
    margin: float = 0.05
    """How far from 1 a ratio's interval must be to count as faster or slower."""
    gate: float | None = None
    """The slowdown that fails the run, as a fraction."""
    budget_seconds: float = 0
    """Extra rounds for unclear cells stop once the run has lasted this long."""
    wear: bool = False
    frame: dict[str, int | str] = field(default_factory=dict)
    """Any of spawns, lookups, payload and lifetime; those left out follow the size."""
    huge_pages: bool = False


@dataclass
class Results:
    created: str
    command: list[str]
    """The arguments after `handlebench`."""
    machine: Machine
    toolchain: dict[str, Any]
    plan: Plan
    contenders: list[Contender]
    rounds: dict[Key, list[float | None]] = field(default_factory=dict)
    """Timings by round number; None where a round did not run the cell."""
    facts: dict[Key, float] = field(default_factory=dict)
    """Figures without noise: bytes and counts."""
    skipped: dict[Key, str] = field(default_factory=dict)
    """Cells with no figure, and why."""
    failures: list[str] = field(default_factory=list)
    """Failed checks, crashes, hangs and wrong answers."""
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Plain facts about the run: pinning, pages, hardware counters."""
    traces: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By workload name: traces.figures."""
    wear: dict[str, Any] | None = None
    scenario: dict[str, Any] | None = None
    done: list[str] = field(default_factory=list)
    """The finished jobs, which a resumed run does not repeat."""
    seconds: float = 0
    complete: bool = False

    def contender(self, name: str) -> Contender:
        return next(each for each in self.contenders if each.name == name)

    def record(self, key: Key, round_number: int, value: float) -> None:
        values = self.rounds.setdefault(key, [])
        values.extend([None] * (round_number + 1 - len(values)))
        values[round_number] = float(f"{value:.5g}")


# Tables keyed by Key are stored as rows: the key's five fields, then the value.
_TABLES = ("rounds", "facts", "skipped")


def save(results: Results, folder: Path) -> None:
    document = dataclasses.asdict(dataclasses.replace(results, rounds={}, facts={}, skipped={}))
    for name in _TABLES:
        document[name] = [[*key, value] for key, value in getattr(results, name).items()]
    text = json.dumps({"format": FORMAT, **document}, separators=(",", ":"), allow_nan=False)
    files.write_atomically(folder / FILE_NAME, text + "\n")


def _key(row: list[Any]) -> Key:
    key = Key(*row[:5])
    if [type(part) for part in key] != [str, str, str, int, str]:
        raise ValueError(f"a malformed cell {row[:5]}")
    return key


def _validate(results: Results) -> None:
    names = {each.name for each in results.contenders}
    for key in (*results.rounds, *results.facts, *results.skipped):
        if key.impl not in names:
            raise ValueError(f"a figure for the unknown implementation '{key.impl}'")
    for key, values in results.rounds.items():
        given = [value for value in values if value is not None]
        if not given or not all(0 < value < math.inf for value in given):
            raise ValueError(f"a timing of {key.impl} on {key.workload} is not a positive number")
    if not all(map(math.isfinite, results.facts.values())):
        raise ValueError("a figure is not a number")
    if results.plan.baseline not in names or results.plan.rounds < 1 or results.plan.margin < 0:
        raise ValueError("a malformed plan")


def _parse(document: dict[str, Any]) -> Results:
    machine, plan = document["machine"], document["plan"]
    machine["caches"] = [Cache(**cache) for cache in machine["caches"]]
    plan["stages"] = [Stage(**stage) for stage in plan["stages"]]
    document["machine"], document["plan"] = Machine(**machine), Plan(**plan)
    document["contenders"] = [
        Contender(Declaration(**each.pop("declaration")), **each) for each in document["contenders"]
    ]
    for name in _TABLES:
        document[name] = {_key(row): row[5] for row in document[name]}
    results = Results(**document)
    _validate(results)
    return results


def load(path: Path) -> Results:
    """From a run's folder, or its results.json."""
    file = path / FILE_NAME if path.is_dir() else path
    if not file.is_file():
        raise BadInput(f"{path} is not a run: {file} does not exist")
    if file.stat().st_size > MAX_BYTES:
        raise BadInput(f"{file} is larger than the limit of {MAX_BYTES >> 20} MiB")
    try:
        document = json.loads(file.read_bytes())
        version = document.pop("format")
        if version > FORMAT:
            raise BadInput(f"{file} has format {version}, newer than this handlebench's {FORMAT}")
        if version != FORMAT:
            raise ValueError(f"there is no format {version}")
        return _parse(document)
    except KeyError as error:
        raise BadInput(f"{file} is not a results file: it has no {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise BadInput(f"{file} is damaged or not a results file: {error}") from None
