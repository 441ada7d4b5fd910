"""Reads parsed JSON into the types that annotations describe, naming any part that does not fit."""

import dataclasses
import functools
import json
import sys
import types
import typing
from collections.abc import Collection
from typing import Any, NoReturn

_KINDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_NO_DEFAULT = {dataclasses.MISSING}
_hints = functools.cache(typing.get_type_hints)


class Misfit(ValueError):
    pass


def refuse(path: str, expected: str, value: object) -> NoReturn:
    raise Misfit(f"'{path}' must be {expected}, not {json.dumps(value):.40}")


@dataclasses.dataclass(frozen=True)
class Reader:
    required: Collection[str]
    """Names of dataclass fields that must be present although they have a default."""

    def read(self, annotation: Any, value: Any, path: str) -> Any:
        """Knows plain types, unions, lists, dicts, dataclasses and TypedDicts."""
        if annotation is Any:
            return value
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin in (types.UnionType, typing.Union):
            fitting = next((each for each in arguments if type(value) is each), arguments[0])
            return value if fitting is types.NoneType else self.read(fitting, value, path)
        record = dataclasses.is_dataclass(annotation) or typing.is_typeddict(annotation)
        kind = dict if record else origin or annotation
        if type(value) not in ((int, float) if kind is float else (kind,)):
            refuse(path, _KINDS[kind], value)
        if kind in (int, float) and not abs(value) <= sys.float_info.max:
            refuse(path, "a finite number", value)
        if record:
            return self._record(annotation, value, f"{path}." if path else "")
        if origin is list:
            return [self.read(arguments[0], each, f"{path}[{n}]") for n, each in enumerate(value)]
        if origin is dict:
            return {k: self.read(arguments[1], each, f"{path}.{k}") for k, each in value.items()}
        return value

    def _record(self, record: Any, value: dict[str, Any], prefix: str) -> Any:
        """A TypedDict keeps the keys that it does not know, and a dataclass drops them."""
        if typing.is_typeddict(record):
            needed = sorted(record.__required_keys__)
        else:
            needed = [
                each.name
                for each in dataclasses.fields(record)
                if each.name in self.required or {each.default, each.default_factory} == _NO_DEFAULT
            ]
        for name in needed:
            if name not in value:
                raise Misfit(f"it has no '{prefix}{name}'")
        known = {
            name: self.read(annotation, value[name], prefix + name)
            for name, annotation in _hints(record).items()
            if name in value
        }
        return value | known if typing.is_typeddict(record) else record(**known)
