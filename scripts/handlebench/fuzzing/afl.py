"""Runs AFL++: one main instance and, with more jobs, secondary ones that share its queue."""

import contextlib
import math
import re
from pathlib import Path

from handlebench.base import paths, processes
from handlebench.base.errors import MissingTool
from handlebench.fuzzing import campaigns
from handlebench.fuzzing.campaigns import Campaign, Outcome

FLAVOUR = "afl"
_SETTINGS = {
    "ASAN_OPTIONS": "abort_on_error=1:symbolize=0:detect_leaks=0:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "abort_on_error=1:halt_on_error=1:symbolize=0",
    "AFL_NO_UI": "1",
    "AFL_BENCH_UNTIL_CRASH": "1",
    # By default a starting input that crashes or hangs is skipped.
    "AFL_EXIT_ON_SEED_ISSUES": "1",
    # It would refuse ordinary machines for a CPU governor, busy cores or piped core dumps.
    "AFL_SKIP_CPUFREQ": "1",
    "AFL_NO_AFFINITY": "1",
    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1",
    # Calibrating a large corpus in full would use up a short campaign.
    "AFL_FAST_CAL": "1",
}


def _command(campaign: Campaign, job: int) -> list[str]:
    # Version 4.00c has no such option. Longer inputs are merely slower.
    can_bound = " -G " in processes.capture([paths.tool("afl-fuzz"), "-h"]).stdout
    return [
        paths.tool("afl-fuzz"),
        *("-i", "start", "-o", "afl", "-S" if job or campaign.jobs == 1 else "-M", f"job{job}"),
        *("-V", str(math.ceil(campaign.seconds)), "-t", str(campaign.hang_seconds * 1000)),
        *("-s", str((campaign.seed + job) % (1 << 31))),
        *(("-G", str(campaigns.MAX_INPUT_BYTES)) if can_bound else ()),
        *("--", str(paths.program(f"{campaign.program}-afl").resolve())),
    ]


def _failures(campaign: Campaign) -> list[Path]:
    """It exits with 0 whatever it has found."""
    output = campaign.folder / "afl"
    return [path for kind in ("crashes", "hangs") for path in sorted(output.glob(f"*/{kind}/id*"))]


def _failed_start(campaign: Campaign, job: int, log: Path) -> Path:
    """The starting input that stopped an instance."""
    text = re.sub(r"\x1b[^a-zA-Z]*[a-zA-Z]", "", log.read_text(encoding="utf-8", errors="replace"))
    if seed := re.search(r"Test case '[^']*orig:(\w+)' results in a (crash|timeout)", text):
        return campaign.folder / "start" / seed[1]
    reason = re.search(r"(?:PROGRAM ABORT|SYSTEM ERROR) : (.*)", text)
    raise MissingTool(f"AFL++ job {job} stopped: {reason[1] if reason else text.strip()[-200:]}")


def _executions(campaign: Campaign) -> int:
    texts = [path.read_bytes() for path in campaign.folder.glob("afl/*/fuzzer_stats")]
    return sum(int(count) for text in texts for count in re.findall(rb"execs_done +: (\d+)", text))


def found(campaign: Campaign) -> list[Path]:
    """The inputs that it has found worth keeping so far."""
    return sorted(p for p in campaign.folder.glob("afl/*/queue/id*") if "orig:" not in p.name)


def run(campaign: Campaign) -> Outcome:
    settings = _SETTINGS | campaigns.prepare(campaign)
    logs = [campaign.folder / f"afl-{job}.log" for job in range(campaign.jobs)]
    with contextlib.ExitStack() as stack:
        instances = [
            stack.enter_context(campaigns.started(_command(campaign, job), campaign, log, settings))
            for job, log in enumerate(logs)
        ]

        def finished() -> bool:
            codes = [instance.poll() for instance in instances]
            return None not in codes or any(codes) or bool(_failures(campaign))

        seconds = campaigns.wait_until(finished, campaign)
        stopped = [job for job, instance in enumerate(instances) if instance.returncode]
    failures = _failures(campaign) or [
        _failed_start(campaign, job, logs[job]) for job in stopped[:1]
    ]
    return Outcome(
        failures, found(campaign), _executions(campaign), seconds, campaigns.counts(campaign)
    )
