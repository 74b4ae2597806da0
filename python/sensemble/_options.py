"""Keyword arguments, which are the command line's options and are parsed as those."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta, tzinfo
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np

from . import _native

Path = str | os.PathLike[str]
Names = str | Sequence[str]
Duration = str | timedelta
# A path, a frame, a dict of columns, or a list of rows as dicts.
Listing = Any


class Reading(TypedDict, total=False):
    """How to read. Each is found by itself where the data allows."""

    channels: Listing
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


class Reviewing(TypedDict, total=False):
    """The user's last word on channels and readings."""

    channels: Listing
    notes: Listing
    replace: Literal["failed", "suspect", "none"] | None
    fill: Literal["skilful", "all", "none"] | None


class Streaming(Learning, Reviewing, total=False):
    pass


class Running(Reading, Learning, Reviewing, total=False):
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
        # `fill=False` must not pass for the default.
        if type(value).__name__ in ("bool", "bool_") and name not in Reviewing.__annotations__:
            typed += [option] if value else []
        elif isinstance(value, Mapping):
            typed += [f"{option}={key}={_text(item)}" for key, item in value.items()]
        elif value is not None:
            items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            typed += [f"{option}={_text(item)}" for item in items]
    return typed


def _text(value: Any) -> str:
    # The `freq` of a pandas index has a length, unless it is months or the like.
    with suppress(AttributeError, ValueError):
        value = np.timedelta64(value.nanos, "ns")
    if isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]").item()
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
