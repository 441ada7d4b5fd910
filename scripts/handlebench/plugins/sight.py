"""What a build of the threads flavour hides from the scheduler, which sees only its own hooks."""

import re
from collections.abc import Sequence
from pathlib import Path

from handlebench.base import paths, processes
from handlebench.plugins import elf

WRAPS = paths.PROGRAMS / "threads" / "wraps"
"""The linker options that send a module's library calls to the scheduler."""

# Functions that neither wait nor order memory, and free nothing that the pool allocated.
_HARMLESS = re.compile(
    r"""_ITM_\w+ | __gmon_start__ | __cxa_finalize | __stack_chk_\w+ | __errno_location
    | pthread_(mutex|rwlock|spin)(attr)?_(init|destroy|settype|setkind_np) | pthread_equal
    | mtx_(init|destroy) | thrd_equal | __pthread_key_create
    | mprotect | madvise | sysconf | getpagesize | get_nprocs | getenv | atoi
    | (__isoc23_)?strtou?ll?  # glibc 2.38 and later give these a second name.
    | str(len|n?cmp|chr) | v?(f|sn?)?printf | f?puts | f?putc(har)? | fwrite | fflush | std(out|err)
    | (ceil|floor|round|log|log2|pow|sqrt|exp|exp2|ldexp)f?
    # C++: exceptions, type information, and the containers' few functions that are not templates.
    | _Unwind_\w+ | __g(xx|cc)_personality_v0 | _ZT[VIS]\w+ | _ZSt\d+__throw_\w+ | _ZSt9terminatev
    | __cxa_(begin_catch|end_catch|throw|rethrow|free_exception|get_exception_ptr|pure_virtual)
    | __cxa_(throw_bad_array_new_length|call_unexpected) | __dynamic_cast | _ZSt7nothrow
    | _ZNK?St\d+(exception|bad_alloc|\w+_error|out_of_range|invalid_argument)
        (C[12]EPKc|D[012]Ev|4whatEv)
    | _ZNSt8ios_base4Init[CD]1Ev | _ZSt21ios_base_library_initv | _ZSt21__glibcxx_assert_fail\w+
    | _ZNKSt8__detail20_Prime_rehash_policy\w+ | _ZSt11_Hash_bytes\w+ | _ZSt\d+_Rb_tree_\w+
    | _ZNSt8__detail15_List_node_base\w+ | _ZNSt6thread20hardware_concurrencyEv""",
    re.VERBOSE,
)
_TOOLCHAINS_OWN = re.compile(r"(clang_rt\.)?crt\w*\b.*\.o|lib(gcc|c_nonshared|clang_rt)\b.*\.a")

_ASSEMBLY = re.compile(r'(?:^module| call[^"@\n]*| callbr[^"@\n]*) asm [a-z ]*"([^"]*)"', re.M)
# A hint to a spinning processor, or a directive such as libstdc++'s .globl.
_IDLE_ASSEMBLY = re.compile(r"(\s|;|\\0[9AD]|pause|yield|isb|rep|nop|\.globl \w+)*")
_WIDE_ACCESS = re.compile(r"\b(?:load|store) (?:volatile )?<(\d+) x (i\d+|float|double|ptr)>")
_BITS = {"float": 32, "double": 64, "ptr": 64}
_INTRINSIC = re.compile(
    r"@llvm\.(masked\.\w+|(?:x86|aarch64)\.[\w.]*?"
    r"(?:fence|gather|scatter|mask(?:load|store|mov)|ldu|xbegin|d[ms]b|ld(?:a?x|\d)|st(?:l?x|\d)))"
)
_FUNCTION = re.compile(
    r'^define [^@\n]*@("[^"]*"|[\w.$]+)[^\n]*?#(\d+)[^\n]*\n(.*?)^}', re.M | re.S
)


def _has_unwatched_function(ir: str) -> bool:
    watched = set(re.findall(r"^attributes #(\d+) = .*\bsanitize_thread\b", ir, re.M))
    # C++ reaches a thread_local through a function of the compiler's own, named _ZTW or __tls_init.
    return any(
        group not in watched and not name.startswith(("_ZT", "__tls_"))
        for name, group, body in _FUNCTION.findall(ir)
        if re.search(r"= load |^\s+store ", body, re.M)
    )


def hidden_in_code(ir: str) -> list[str]:
    """Of one source's LLVM assembly, after instrumentation."""
    widths = (int(n) * (_BITS.get(kind) or int(kind[1:])) for n, kind in _WIDE_ACCESS.findall(ir))
    hidden = {
        "inline assembly": not all(map(_IDLE_ASSEMBLY.fullmatch, _ASSEMBLY.findall(ir))),
        "vector accesses wider than 16 bytes": any(bits > 128 for bits in widths),
        "a function that is marked no_sanitize": _has_unwatched_function(ir),
    }
    intrinsics = [f"the intrinsic {name}" for name in sorted(set(_INTRINSIC.findall(ir)))[:1]]
    return [what for what, is_there in hidden.items() if is_there] + intrinsics


def hidden_in_links(module: bytes, ready_made: Sequence[Path]) -> list[str]:
    """`ready_made` is what the linker used beside the instrumented objects."""
    archives = {file.name for file in ready_made if file.suffix in (".a", ".o")}
    reasons = [f"it links {n}" for n in sorted(archives) if not _TOOLCHAINS_OWN.fullmatch(n)]
    provided, _ = elf.linkage(paths.program("hnd-threads").read_bytes())
    hooks = {name for name in provided if name.startswith(("__tsan_", "__wrap_", "__emutls_v."))}
    calls = sorted(name for name in elf.linkage(module)[1] - hooks if not _HARMLESS.fullmatch(name))
    if any(re.match(r"pthread_cond_|cnd_|_ZNSt.*condition_variable", name) for name in calls):
        return [*reasons, "it uses a condition variable"]
    if calls:
        names = processes.output_of([paths.tool("c++filt"), "--no-params", *calls[:2]])
        more = f" and {len(calls) - 2} more" if len(calls) > 2 else ""
        reasons.append(f"it calls {', '.join(names.splitlines())}{more}")
    return reasons
