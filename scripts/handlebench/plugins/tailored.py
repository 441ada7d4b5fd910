"""A pool made to measure: a split of a handle's bits, written out as a header and its plug-in."""

import argparse
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from handlebench.base import options, paths
from handlebench.base.errors import BadInput
from handlebench.base.files import write_atomically

_HANDLE_BYTES = (2, 4, 8, 16)
# The last 32-bit number means "no slot".
_MOST_SLOTS = 2**32 - 1
# A fixed pool is one struct, and a static one beyond this size does not link.
_LARGEST_FIXED_BYTES = 2**30
_LONGEST_BACKLOG = 1024


@dataclass(frozen=True)
class Split:
    """How a handle's bits are shared out. Without a capacity, the pool grows."""

    index_bits: int
    generation_bits: int
    owner_bits: int = 0
    capacity: int | None = None
    wrap: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.index_bits <= 32:
            raise BadInput(
                f"--index-bits {self.index_bits} is not from 1 to 32: "
                "a handle needs an index, and a slot is a 32-bit number"
            )
        if not 1 <= self.generation_bits <= 64:
            raise BadInput(
                f"--generation-bits {self.generation_bits} is not from 1 to 64: a generation "
                "tells a dead handle from a live one, and is counted in at most 64 bits"
            )
        if not 0 <= self.owner_bits <= 32:
            raise BadInput(
                f"--owner-bits {self.owner_bits} is not from 0 to 32: an owner is a 32-bit number"
            )
        if self.capacity is None:
            return
        if self.capacity < 1:
            raise BadInput(f"--capacity {self.capacity} leaves no room for an object")
        if self.capacity > 2**self.index_bits:
            raise BadInput(
                f"--capacity {self.capacity} needs {(self.capacity - 1).bit_length()} index bits: "
                f"{self.index_bits} can name only {2**self.index_bits:,} slots"
            )
        if self.capacity * self.bytes_a_slot > _LARGEST_FIXED_BYTES:
            raise BadInput(
                f"--capacity {self.capacity} would make one struct of over 1 GiB: "
                "leave it out for a pool that grows"
            )

    @property
    def handle_bytes(self) -> int:
        bits = self.index_bits + self.generation_bits + self.owner_bits
        return next(size for size in _HANDLE_BYTES if bits <= 8 * size)

    @property
    def bytes_a_slot(self) -> int:
        """The table holds the handles themselves."""
        return self.handle_bytes

    @property
    def max_slots(self) -> int:
        return self.capacity or min(1 << self.index_bits, _MOST_SLOTS)

    @property
    def lifetimes(self) -> int:
        """Objects that a slot serves before it retires or wraps. Generation 0 is never issued."""
        return (1 << self.generation_bits) - 1

    @property
    def spare_slots(self) -> int:
        """Free slots that a growing pool keeps waiting, so that a short generation lasts."""
        if self.capacity or self.generation_bits >= 32:
            return 0
        return min(self.max_slots // 4, _LONGEST_BACKLOG)

    @property
    def summary(self) -> str:
        fields = f"{self.index_bits}-bit index, {self.generation_bits}-bit generation"
        owner = f", {self.owner_bits}-bit owner" if self.owner_bits else ""
        fixed = f"; {self.capacity:,} slots" if self.capacity else ""
        return f"{fields}{owner}{fixed}; oldest first; {'wraps' if self.wrap else 'retires'}"

    def command(self, name: str) -> str:
        """The command that writes it, without the program's name."""
        words = ["new", name, "--index-bits", str(self.index_bits)]
        words += ["--generation-bits", str(self.generation_bits)]
        words += ["--owner-bits", str(self.owner_bits)] if self.owner_bits else []
        words += ["--capacity", str(self.capacity)] if self.capacity else []
        return shlex.join([*words, "--wrap"] if self.wrap else words)

    def files(self, name: str) -> dict[str, str]:
        """The text of each file by its name, the plug-in last."""
        import jinja2

        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(paths.TEMPLATES / "tailored"),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        prefix = c_prefix(name)
        values = {
            "split": self,
            "name": name,
            "p": prefix,
            "P": prefix.upper(),
            "fixed": self.capacity is not None,
            "wide": self.handle_bytes == 16,
            "word": f"uint{8 * self.handle_bytes}_t",
            "numbered": 0 < self.owner_bits < 32,
        }
        return {
            f"{name}.h": templates.get_template("pool.h.jinja").render(values),
            f"{name}.c": templates.get_template("plugin.c.jinja").render(values),
        }

    def rewrite(self, name: str, folder: Path) -> Path:
        """Writes both files, over any that are there, and returns the plug-in's."""
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in self.files(name).items():
            write_atomically(folder / file, text)
        return folder / f"{name}.c"

    def usage(self, name: str) -> list[str]:
        """An #include, then the statements that start a pool and use one handle."""
        prefix = c_prefix(name)
        return [
            f'#include "{name}.h"',
            f"static {prefix}_pool pool;",
            f"{prefix}_handle handle;",
            f"{prefix}_init(&pool{', /* owner */ 1' if self.owner_bits else ''});",
            f"if ({prefix}_create(&pool, &handle) == {prefix.upper()}_STATUS_OK) {{",
            f"    uint32_t slot = {prefix}_resolve(&pool, handle); /* indexes your arrays */",
            f"    {prefix}_destroy(&pool, handle);",
            "}",
        ]


def c_prefix(name: str) -> str:
    """What the header's names start with: valid in C, and not handlebench's own."""
    prefix = "_".join(re.findall(r"[a-z0-9]+", name.lower()))
    return prefix if re.match(r"(?!hnd(_|$))[a-z]", prefix) else f"my_{prefix}".rstrip("_")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "made to measure", "Write NAME.h, a pool that stands alone, and its plug-in NAME.c."
    )
    group.add_argument("--index-bits", type=int, metavar="N", help="bits that name the slot")
    group.add_argument(
        "--generation-bits", type=int, metavar="N", help="bits that count a slot's objects"
    )
    group.add_argument(
        "--owner-bits", type=int, metavar="N", help="bits that name the pool (default: 0)"
    )
    group.add_argument(
        "--capacity",
        type=options.whole(0, 2**64),
        metavar="N",
        help="a fixed number of slots, with no heap (default: the pool grows)",
    )
    group.add_argument(
        "--wrap", action="store_true", help="let generations wrap, where slots would retire"
    )


def wanted(arguments: argparse.Namespace) -> bool:
    numbers = ("index_bits", "generation_bits", "owner_bits", "capacity")
    return arguments.wrap or any(getattr(arguments, number) is not None for number in numbers)


def files(name: str, arguments: argparse.Namespace) -> dict[str, str]:
    if arguments.index_bits is None or arguments.generation_bits is None:
        raise BadInput("a pool made to measure needs both --index-bits and --generation-bits")
    return Split(
        arguments.index_bits,
        arguments.generation_bits,
        arguments.owner_bits or 0,
        arguments.capacity,
        arguments.wrap,
    ).files(name)
