"""`channels` and `notes` that are given as frames. They pass through files, so that they have one reader."""

import csv
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ._frames import is_missing, library_of, named_columns

# The columns that each must have, even with no rows.
HEADERS = {"channels": ["channel", "kind"], "notes": ["channel", "start", "end", "action"]}


@contextmanager
def lists_as_files(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The options with a path for each list. An error names the option and not its passing file."""
    given = {name: options[name] for name in HEADERS if options.get(name) is not None}
    paths = {name: os.path.expanduser(path) for name, path in given.items() if isinstance(path, str | os.PathLike)}
    if len(paths) == len(given):
        yield {**options, **paths}
        return
    with TemporaryDirectory(prefix="sensemble-") as folder:
        for name in given.keys() - paths.keys():
            paths[name] = os.path.join(folder, name)
            _write(Path(paths[name]), _columns(name, given[name]))
        try:
            yield {**options, **paths}
        except ValueError as error:
            error.args = tuple(
                cause.replace(folder + os.sep, "") if isinstance(cause, str) else cause for cause in error.args
            )
            raise


def _columns(name: str, table: Any) -> dict[Any, list[Any]]:
    if isinstance(table, list | tuple) and all(isinstance(row, Mapping) for row in table):
        names = dict.fromkeys([*HEADERS[name], *(key for row in table for key in row)])
        return {key: [row.get(key) for row in table] for key in names}
    columns = dict(named_columns(table)) if library_of(table) else {}
    if not columns or any(np.isscalar(column) or column is None for column in columns.values()):
        raise TypeError(f"{name} is no table. Give a path, a data frame, a dict of columns, or a list of dicts")
    if len({len(column) for column in columns.values()}) > 1:
        raise ValueError(f"the columns of {name} differ in length")
    return {key: list(column) for key, column in columns.items()}


def _write(path: Path, columns: dict[Any, list[Any]]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerows([columns, *zip(*(map(_cell, cells) for cells in columns.values()), strict=True)])


def _cell(value: Any) -> str:
    """A date stays one, as it stands for its whole day."""
    if is_missing(value):
        return ""
    if isinstance(value, timedelta | np.timedelta64):
        return str(value / np.timedelta64(1, "s") if isinstance(value, np.timedelta64) else value.total_seconds())
    return str(value)
