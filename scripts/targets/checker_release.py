"""The checker and the engines beside those of the release, on the release's own strategies."""

import json
import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from handlebench.base import paths
from handlebench.checking import summaries
from handlebench.fuzzing import afl, campaigns, libfuzzer
from handlebench.fuzzing.campaigns import Campaign

RELEASE = "6c4669e"
DESIGNS = ("ids", "generational", "bitmap")
FUZZ_SECONDS = 20
ROUNDS = 3
_TARGETS = {"sanitize": "hnd-check", "libfuzzer": "hnd-fuzz", "afl": "hnd-fuzz"}


def met(condition: bool) -> str:
    return "met" if condition else "MISSED"


def _quietly(command: Sequence[str | Path]) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _compiler(flavour: str) -> str:
    return paths.tool("afl-clang-fast" if flavour == "afl" else "clang")


def _source() -> Path:
    folder = paths.cache(f"release-{RELEASE}")
    if not (folder / "CMakeLists.txt").exists():
        archive = subprocess.check_output(["git", "-C", paths.ROOT, "archive", RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def _released(flavour: str) -> Path:
    """Builds the release's program of this flavour, and returns it without its -FLAVOUR."""
    source = _source()
    build, programs = source / f"build-{flavour}", source / "programs"
    settings = [f"-DCMAKE_C_COMPILER={_compiler(flavour)}", f"-DHND_FLAVOUR={flavour}"]
    settings += ["-DCMAKE_BUILD_TYPE=None", f"-DHND_PROGRAM_DIR={programs}"]
    _quietly(["cmake", "-G", "Ninja", "-S", source, "-B", build, *settings])
    _quietly(["cmake", "--build", build, "--target", _TARGETS[flavour]])
    return programs / _TARGETS[flavour]


def _specs(flavour: str) -> list[str]:
    """The release's three designs as a plug-in, which both versions can load."""
    impls = _source() / "impls"
    module, glue = impls / f"designs-{flavour}.so", impls / "designs.c"
    if not module.exists():
        each = ", ".join(f'hnd_find("{name}")' for name in DESIGNS)
        glue.write_text(
            "#include <handlebench/registry.h>\n"
            "const hnd_impl *hnd_plugin(size_t i) {\n"
            f"    return (const hnd_impl *[]){{{each}, 0}}[i];\n}}\n"
        )
        flags = shlex.split(json.loads(paths.FLAVOURS.read_text())[flavour])
        flags += ["-shared", "-fPIC", "-Wl,-Bsymbolic", f"-I{impls / 'include'}"]
        _quietly([_compiler(flavour), *flags, glue, *impls.glob("strategies/*.c"), "-o", module])
    return [f"released={module}:{name}" for name in DESIGNS]


def _rate(program: Path, scratch: Path, *options: str) -> float:
    answer = scratch / "answer.json"
    _quietly([program, "--json", answer, *options])
    (verdict,) = json.loads(answer.read_text())["verdicts"]
    return float(verdict["operations"] / verdict["seconds"] / 1e6)


def check_speed(scratch: Path) -> Iterator[str]:
    old, new = Path(f"{_released('sanitize')}-sanitize"), paths.program("hnd-check-sanitize")
    rows = [["Design", "Release", "Now", "Ratio"]]
    ratios = []
    for name, spec in zip(DESIGNS, _specs("sanitize"), strict=True):
        pairs = [
            (_rate(old, scratch, "--impl", spec), _rate(new, scratch, "--impl", spec, "--quick"))
            for _ in range(ROUNDS)
        ]
        before, now = (median(rates) for rates in zip(*pairs, strict=True))
        ratios.append(now / before)
        rows.append([name, f"{before:.1f}", f"{now:.1f}", f"{ratios[-1]:.2f}"])
    yield f"The lowest ratio is {min(ratios):.2f}, and the target 0.90: {met(min(ratios) >= 0.9)}."
    yield (
        f"Million operations a CPU second under sanitizers, the median of {ROUNDS} runs in turn. "
        f"Both check the same module, of the strategies at {RELEASE}. Today's runs with `--quick`, "
        "whose one walk is as long as the release's longest churn."
    )
    yield summaries.table(rows)


def _edges(scratch: Path, inputs: Sequence[Path]) -> int:
    """How many of the designs' edges these inputs reach."""
    (folder := scratch / "measure").mkdir()
    libfuzzer.try_inputs(Campaign(_specs("libfuzzer"), folder, 0, inputs))
    log = (folder / "libfuzzer-try.log").read_text()
    return int(re.findall(r"cov: (\d+)", log)[-1])


def coverage(scratch: Path) -> Iterator[str]:
    rows = [["Engine", "Start", "Edges, release", "Edges, now"]]
    seeds = campaigns.files_in(_source() / "corpus" / "seeds-v1")
    kept = []
    for engine in (libfuzzer, afl):
        programs = str(_released(engine.FLAVOUR)), "hnd-fuzz"
        for start in (seeds[:0], seeds):
            edges: list[int] = []
            for program in programs:
                (folder := scratch / f"{len(rows)}-{len(edges)}").mkdir()
                specs = _specs(engine.FLAVOUR)
                outcome = engine.run(Campaign(specs, folder, FUZZ_SECONDS, start, program=program))
                if outcome.failures:
                    raise SystemExit(f"{program} failed on {outcome.failures[0].name}")
                edges.append(_edges(folder, [*start, *outcome.inputs]))
            kept.append(edges[1] >= edges[0])
            rows.append([engine.FLAVOUR, "the seeds" if start else "nothing", *map(str, edges)])
    yield f"No campaign reaches fewer edges than the release's: {met(all(kept))}."
    yield (
        f"Each fuzzes {', '.join(DESIGNS)} as they were at {RELEASE} for {FUZZ_SECONDS} s. What it "
        "kept is then run by one libFuzzer target, which counts the edges."
    )
    yield summaries.table(rows)
