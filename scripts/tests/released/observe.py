"""What a user can see of a built checkout, through its command and its headers alone.

`python3 observe.py CHECKOUT` wrote files/ from a checkout of 6c4669e. The tests make the same
observations of today's code, which must hold all that the recorded ones do.
"""

import csv
import functools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FILES = HERE / "files"
COMMANDS = "advise check compare diff fuzz list new replay report trace wear"
SMALL_RUN = "--workload churn --workload resolve-random --size 1K --rounds 4"


def key_paths(value, prefix=""):
    """Every key of a JSON value, as in `verdicts[].name`."""
    if isinstance(value, list):
        return sorted({path for item in value for path in key_paths(item, prefix + "[]")})
    if isinstance(value, dict):
        own = [f"{prefix}.{key}" for key in value]
        inner = [path for key in value for path in key_paths(value[key], f"{prefix}.{key}")]
        return sorted(own + inner)
    return []


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


class Checkout:
    def __init__(self, root, scratch):
        self.root, self.scratch = root, scratch
        self.programs = Path(os.environ.get("HND_PROGRAM_DIR") or root / "build/lib/handlebench")
        for file in (HERE / "plugin.c", *FILES.iterdir()):
            (shutil.copytree if file.is_dir() else shutil.copy)(file, scratch / file.name)

    def start(self, *command):
        environment = {**os.environ, "HND_RESULTS_DIR": str(self.scratch / "results")}
        return subprocess.run(
            command, cwd=self.scratch, env=environment, capture_output=True, text=True
        )

    def attempt(self, words):
        return self.start(sys.executable, self.root / "scripts/launch.py", *words.split())

    def output(self, *command):
        done = self.start(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def run(self, words, code=0):
        done = self.attempt(words)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def read_json(self, name):
        return json.loads((self.scratch / name).read_text())

    def flags(self):
        """Each option, whether it takes a value, and its choices."""
        found = {}
        for command in ("", *COMMANDS.split()):
            rows = re.findall(
                r"^  (?:-\w, )?(--[a-z-]+)(?: (\S+))?", self.run(f"{command} --help"), re.M
            )
            found[command] = sorted(
                f"{flag} {value}".strip()
                for flag, name in rows
                for value in (name[1:-1].split(",") if name[:1] == "{" else [name and "VALUE"])
                + (["VALUE"] if name[:1] == "{" else [])
            )
        return found

    def typed_program(self, language):
        compiler, standard = {"c": ("cc", "-std=c11"), "c++": ("c++", "-std=c++17")}[language]
        library = next((self.root / "build").glob("impls/libhandlebench.a"))
        source = ["-x", language, HERE / "typed.c", "-x", "none", library]
        include = f"-I{self.root}/impls/include"
        self.output(compiler, standard, "-Wall", "-Werror", include, *source, "-o", "typed")
        printed = self.output("./typed", "recorded.csv")
        return sorted({*printed.splitlines(), (self.scratch / "recorded.csv").read_text()})

    def released_module(self, name, *flags):
        include = f"-I{HERE}/include"
        self.output("cc", "-O2", "-shared", "-fPIC", include, *flags, "plugin.c", "-o", name)
        return name

    def declarations(self, options=""):
        listed = json.loads(self.run(f"list --json {options}"))
        return {
            each["name"]: {key: value for key, value in each.items() if key != "summary"}
            for each in listed
            if options or each["name"] not in ("slotmap", "entt", "entt64", "unordered-map")
        }

    def steps(self, file):
        """Without the first line, which names the newest version, and without comments."""
        text = self.output(self.programs / "hnd-check", "--print", file)
        return "; ".join(line.partition("#")[0].strip() for line in text.splitlines()[1:])

    def decode(self, inputs):
        found = {}
        for digits in inputs:
            (self.scratch / "input").write_bytes(bytes.fromhex(digits))
            found[digits] = self.steps("input")
        return found

    @functools.cached_property
    def fresh_comparison(self):
        self.run(f"compare --impl generational --impl bitmap {SMALL_RUN} --out fresh")
        return self.scratch / "fresh"

    def json_keys(self):
        broken = "--impl broken=plugin.c --cflags broken=-DKEEPS_GENERATION"
        self.run(f"check --impl plugin.c {broken} --out checked", code=1)
        printed = {
            "list": "list --json",
            "trace": "trace trace.csv --json",
            "wear": "wear scenario.toml --impl compact --impl bitmap --spawns 100000 --json",
            "advise": "advise scenario.toml --run advice --json",
        }
        documents = {name: json.loads(self.run(words)) for name, words in printed.items()}
        documents["advise"]["ruled_out"] = {}  # Its keys are names.
        documents["check.json"] = self.read_json("checked/check.json")
        documents["results.json"] = self.read_json(self.fresh_comparison / "results.json")
        # These depend on the machine.
        documents["results.json"] |= {"machine": {}, "done": {}}
        documents["results.json"]["toolchain"]["flavours"] = {}
        for contender in documents["results.json"]["contenders"]:
            contender["libraries"] = {}
        return {name: key_paths(document) for name, document in documents.items()}

    def folders(self):
        self.run("fuzz --impl bitmap --time 1 --jobs 1 --seed 1 --empty-corpus --out fuzzed")
        self.run("check --impl index --seed 2 --time 0.1 --out listed")
        return {
            folder.name: sorted(path.name for path in folder.iterdir() if path.suffix)
            for folder in (self.fresh_comparison, self.scratch / "fuzzed", self.scratch / "listed")
        }

    def exit_codes(self):
        (self.scratch / "bad.c").write_text("this is not C\n")
        (self.scratch / "bad.toml").write_text("live = \n")
        (self.scratch / "bad.csv").write_text("op,id\nexplode,1\n")
        broken = "--impl " + self.released_module("broken.so", "-DKEEPS_GENERATION")
        commands = [
            *(f"{command} --no-such-flag" for command in COMMANDS.split()),
            "--version",
            "--include-dir",
            "no-such-command",
            "list --impl no-such-name",
            "list --impl bad.c",
            "new made",
            "new made",
            "list --impl made.c",
            "new made-too --cpp",
            "replay program.txt --impl generational --impl bitmap --impl plugin.c",
            f"replay program.txt {broken}",
            f"replay program.txt {broken} --shrink",
            "replay missing.txt",
            f"check {broken}",
            "check --out advice",
            f"fuzz {broken} --time 60",
            f"compare {broken} --workload churn --size 1K --rounds 2 --time-only",
            "compare --size 0",
            "compare --resume missing",
            "diff comparison comparison --all",
            "diff comparison missing",
            "report comparison advice --out both",
            "report missing",
            "trace trace.csv --csv copy.csv --program trace.txt",
            "trace trace.csv --check --impl bitmap",
            "trace bad.csv",
            "wear --scenario scenario.toml --impl packed --generation-limit 5 --spawns 10000",
            "wear bad.toml",
            "advise bad.toml",
        ]
        return [[words, self.attempt(words).returncode] for words in commands]

    def figures(self, run):
        self.run(f"report {run} --out {run}-drawn")
        return read_csv(self.scratch / f"{run}-drawn/results.csv")

    def costs(self):
        """The scenario as `advise --run` holds it against the stored one, and each one's cost."""
        given = json.loads(self.run("advise scenario.toml --run advice --json"))
        keys = ("ms_per_frame", "low", "high", "share_of_budget")
        return {
            "ranking": {each["name"]: [each[key] for key in keys] for each in given["ranking"]},
            "ruled_out": sorted(given["ruled_out"]),
        }


def record(root):
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout(root, Path(scratch))
        impls = "--impl ids --impl generational --impl bitmap"
        runs = {
            "comparison": f"compare {impls} {SMALL_RUN} --workload trace:trace --trace trace.csv",
            "advice": f"advise scenario.toml {impls} --impl compact --impl packed --rounds 6",
        }
        for name, words in runs.items():
            checkout.run(f"{words} --out {name}")
            (FILES / name).mkdir()
            shutil.copy(checkout.scratch / name / "results.json", FILES / name)
            shutil.copy(checkout.scratch / name / "results.csv", FILES / name)
        rng = random.Random(1)
        inputs = [seed.read_bytes() for seed in sorted((root / "corpus/seeds-v1").iterdir())]
        inputs += [bytes([byte]) + rng.randbytes(rng.randrange(12)) for byte in range(256)]
        inputs += [rng.randbytes(200) for _ in range(10)]
        observed = {
            "flags": checkout.flags(),
            "typed": checkout.typed_program("c"),
            "built_ins": checkout.declarations(),
            "plugin": checkout.declarations("--impl plugin.c"),
            "program": checkout.steps("program.txt"),
            "json_keys": checkout.json_keys(),
            "folders": checkout.folders(),
            "exit_codes": checkout.exit_codes(),
            "costs": checkout.costs(),
            "bytes": checkout.decode(each.hex() for each in inputs),
        }
    (FILES / "observed.json").write_text(json.dumps(observed, indent=1) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
