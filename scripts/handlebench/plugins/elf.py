"""What a module's dynamic symbols say about how it was built."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

_DYNAMIC_SYMBOLS = 11
_WEAK, _GNU_UNIQUE = 2, 10
# By ELF class: the header's section table, a section's type, extent and link, and a symbol.
_LAYOUTS = {
    1: ("32xI10xHH", "4xI8xIII", 16, 12),
    2: ("40xQ10xHH", "4xI16xQQI", 24, 4),
}


@dataclass(frozen=True)
class _Symbol:
    name: bytes
    binding: int
    binding_offset: int


def _read_symbols(module: bytes) -> Iterator[_Symbol]:
    order = "<" if module[5] == 1 else ">"
    header, section, symbol_bytes, info_at = _LAYOUTS[module[4]]
    table, stride, count = struct.unpack_from(order + header, module)
    sections = [
        struct.unpack_from(order + section, module, table + i * stride) for i in range(count)
    ]
    for kind, start, size, link in sections:
        if kind != _DYNAMIC_SYMBOLS:
            continue
        for at in range(start, start + size, symbol_bytes):
            name_at = sections[link][1] + struct.unpack_from(order + "I", module, at)[0]
            name = module[name_at : module.index(b"\0", name_at)]
            yield _Symbol(name, module[at + info_at] >> 4, at + info_at)


def _symbols(module: bytes) -> list[_Symbol]:
    try:
        return list(_read_symbols(module))
    except (LookupError, ValueError, OverflowError, struct.error):
        return []  # The loader says what is wrong with such a file.


def is_cut_short(module: bytes) -> bool:
    """Loading such a file ends in a bus error, which would read like the plug-in's own crash."""
    if len(module) < 64 or not module.startswith(b"\x7fELF") or module[4] not in _LAYOUTS:
        return False
    order = "<" if module[5] == 1 else ">"
    table, stride, count = struct.unpack_from(order + _LAYOUTS[module[4]][0], module)
    return bool(table + stride * count > len(module))


def instrumentation(module: bytes) -> set[str]:
    """Which of asan, gcc-asan, libfuzzer and afl the module was built with."""
    names = {symbol.name for symbol in _symbols(module)}
    marks = {
        "gcc-asan" if b"libasan.so" in module else "asan": b"__asan_init",
        "libfuzzer": b"__sanitizer_cov_8bit_counters_init",
        "afl": b"__afl_area_ptr",
    }
    return {kind for kind, mark in marks.items() if mark in names}


def shared_statics(module: bytes) -> set[bytes]:
    """C++ statics that g++ makes one for the whole process, however modules are loaded."""
    return {symbol.name for symbol in _symbols(module) if symbol.binding == _GNU_UNIQUE}


def with_private_statics(module: bytes) -> bytes:
    """The same code, with those statics bound weakly, as clang would have: to this module's own."""
    patched = bytearray(module)
    for symbol in _symbols(module):
        if symbol.binding == _GNU_UNIQUE:
            patched[symbol.binding_offset] = _WEAK << 4 | patched[symbol.binding_offset] & 0xF
    return bytes(patched)
