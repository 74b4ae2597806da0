"""Keyword arguments, which are the command line's options and are parsed as those."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta, tzinfo
from typing import Any, Literal, NamedTuple, TypedDict

from . import _native

Path = str | os.PathLike[str]
Names = str | Sequence[str]
Duration = str | timedelta


class Reading(TypedDict, total=False):
    """How to read. Each is found by itself where the data allows."""

    time_zone: str | tzinfo | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    missing: str | float | Sequence[str | float] | None
    step: Duration | None
    shift: Names | Mapping[str, Duration] | None
    decimal: Literal["comma", "point"] | None
    time_column: str | None
    station_column: Names | None
    sheet: str | None
    on_change: bool
    keep: Names | None
    keep_sentinels: bool


class Learning(TypedDict, total=False):
    """What to learn."""

    target: Names | None
    task: Literal["regression", "classification"] | None
    inputs: Names | None
    ignore: Names | None
    label_delay: int | Duration | None
    learners: Names | None
    memory: int | str | None
    seed: int | None


class Running(Reading, Learning, total=False):
    state: Path | None
    causal: bool
    explain: Names | None


class Calibrating(Reading, total=False):
    sensor: Names | None
    inputs: Names | None
    keep_clocks: bool


class Voting(TypedDict, total=False):
    auction: bool | int
    weighted: bool
    feedback: bool | float
    search: Literal["auto", "always", "never"]


def words(options: Mapping[str, Any], allowed: type | None = None) -> list[str]:
    """The options as they would be typed. Any that is not a key of the `allowed` dictionary is refused."""
    typed = []
    for name, value in options.items():
        if allowed and name not in allowed.__annotations__:
            raise TypeError(f"there is no option {name!r}. Use {', '.join(allowed.__annotations__)}")
        option = "--" + name.replace("_", "-")
        if type(value).__name__ in ("bool", "bool_"):
            typed += [option] if value else []
        elif isinstance(value, Mapping):
            typed += [f"{option}={key}={_text(item)}" for key, item in value.items()]
        elif value is not None:
            items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            typed += [f"{option}={_text(item)}" for item in items]
    return typed


def _text(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


class Learner(NamedTuple):
    """A learner that can be named in `learners`."""

    name: str
    summary: str
    default: bool
    tasks: list[str]


def learners() -> list[Learner]:
    """Every registered learner, with whether it sits in the default committee and the tasks that it serves."""
    return [Learner(*entry) for entry in _native.learners()]
