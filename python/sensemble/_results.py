"""Reading, and the main job."""

import html
import json
import pathlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any, Unpack

import numpy as np

from . import _native
from ._dataset import Layout
from ._frames import Library, Style, Table, Units
from ._input import Input
from ._options import Path, Reading, Running

Progress = Callable[[str, float | None], object]
# The summary as JSON, the files written, the findings as lines, and the warnings.
Said = tuple[str, list[str], list[str], list[str]]


@dataclass(frozen=True, repr=False)
class Report:
    """A self-contained page, which shows in a notebook."""

    html: str

    def save(self, path: Path) -> None:
        pathlib.Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame of its own keeps the page's styles and scripts apart from the notebook's.
        style = "width:100%;height:800px;border:0"
        return f'<iframe title="Sensemble report" sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


class Outcome:
    """What a job wrote, held in memory."""

    def __init__(self, said: Said, folder: pathlib.Path, style: Style) -> None:
        summary, files, self._findings, self._warnings = said
        self.summary: dict[str, Any] = json.loads(summary)
        """As in `summary.json`."""
        self.report = Report((folder / "report.html").read_text(encoding="utf-8") if files else "")
        self._tables = {name[:-8]: _native.load_table(folder / name) for name in files if name.endswith(".parquet")}
        self._style = style
        with suppress(ValueError):
            style.zone = style.zone or datetime.fromisoformat(self.summary.get("start") or "").tzinfo

    def _frame(self, name: str, *, channels: bool = False) -> Any:
        return self._style.frame(*self._tables[name], channels=channels) if name in self._tables else None

    def __repr__(self) -> str:
        return "\n".join(self._findings)

    def _repr_html_(self) -> str | None:
        return self.report._repr_html_() if self.report.html else None


class Results(Outcome):
    """What `run` found. It prints as its findings, and shows in a notebook as its report.

    A table is None where the command line would write no such file.
    """

    def __init__(self, said: Said, folder: pathlib.Path, style: Style, layout: Layout | None = None) -> None:
        super().__init__(said, folder, style)
        self._layout = layout

    @property
    def units(self) -> Units:
        """By channel, of those that have one."""
        return {channel["name"]: channel["unit"] for channel in self.summary["channels"] if channel["unit"]}

    @cached_property
    def cleaned(self) -> Any:
        """Each channel: the reading where it is usable, and otherwise the estimate."""
        return self._frame("cleaned", channels=True)

    @cached_property
    def flags(self) -> Any:
        """The same shape, in QARTOD codes: 1 good, 2 not judged, 3 suspect, 4 failed, 9 missing."""
        return self._frame("flags", channels=True)

    @cached_property
    def estimates(self) -> Any:
        """A row for each cell of `cleaned` that is not the reading, with its interval and how it came about."""
        return self._frame("estimates")

    @cached_property
    def fused(self) -> Any:
        """The joint reading of each set of interchangeable channels."""
        return self._frame("fused", channels=True)

    @cached_property
    def episodes(self) -> Any:
        """A row for each fault."""
        return self._frame("episodes")

    @cached_property
    def upsets(self) -> Any:
        """A row for each change of the process itself."""
        return self._frame("upsets")

    @cached_property
    def predictions(self) -> Any:
        """A row for each step and target. Classes are text."""
        return self._frame("predictions")

    @cached_property
    def groups(self) -> Any:
        """A row for each member of a group: the group's first member is `gain * channel + offset`."""
        return self._style.frame(groups_table(self.summary["groups"]))

    def to_xarray(self) -> Any:
        """The cleaned values, readings, QARTOD flags and intervals, as a CF Dataset that is ready for `to_netcdf`."""
        if not self._tables:
            raise ValueError("the state had already learned every step, so there are no results")
        if find_spec("xarray") is None:
            raise ImportError("to_xarray needs xarray. Install it with `pip install xarray`", name="xarray")
        from ._netcdf import dataset

        return dataset(self.summary, {name: table for name, (table, _) in self._tables.items()}, self._layout)


def table_of(rows: list[dict[str, Any]], **types: Any) -> Table:
    return None, [(name, np.array([row[name] for row in rows], kind)) for name, kind in types.items()]


def groups_table(groups: list[dict[str, Any]]) -> Table:
    rows = [{"group": group["name"], **member} for group in groups for member in group["members"]]
    numbers = dict.fromkeys(["gain", "offset", "correlation", "noise"], float)
    return table_of(rows, group=object, channel=object, **numbers, copy_of=object, conversion=object)


@contextmanager
def results_folder(out: Path | None) -> Iterator[pathlib.Path]:
    if out is not None:
        yield pathlib.Path(out)
        return
    with TemporaryDirectory(prefix="sensemble-") as scratch:
        yield pathlib.Path(scratch)


def warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def run(
    data: Any,
    *,
    out: Path | None = None,
    frames: Library | None = None,
    progress: Progress | None = None,
    **options: Unpack[Running],
) -> Results:
    """Finds groups and faults, fills gaps and predicts targets, as `sensemble run` does.

    Args:
        data: A path, a pandas or Polars frame, an xarray Dataset, a NumPy array, a dict of columns, a list of any
            of those, or a dict of frames by the names of their sources.
        out: A folder in which to keep the results too, with the tables as Parquet.
        frames: The library of the tables that come back. By default it is that of `data`, or else pandas.
        progress: Called with the stage, and the share of it that is done if that is known.
        options: Those of the command line, such as `target="CO"` and `label_delay="6h"`. `channels` and
            `notes` may be frames too.
    """
    given = Input.of(data, frames, options)
    with results_folder(out) as folder, given.native(Running, out=folder, format="parquet") as native:
        results = Results(_native.run(native, progress), folder, given.style, given.layout)
    warn(results._warnings)
    return results


def read(data: Any, *, frames: Library | None = None, **options: Unpack[Reading]) -> Any:
    """Reads exports as `run` would, into one frame with a column for each channel and a row for each step."""
    given = Input.of(data, frames, options)
    with given.native(Reading) as native:
        (table, units), notes = _native.read(native)
    warn(notes)
    return given.style.frame(table, units, channels=True)


def inspect(data: Any, *, write_channels: Path | None = None, **options: Unpack[Reading]) -> dict[str, Any]:
    """How `data` is read, as `sensemble inspect --json` prints it."""
    given = Input.of(data, "numpy", options)
    with given.native(Reading) as native:
        return dict(json.loads(_native.inspect(native, write_channels)))


def inspect_channels(data: Any, *, frames: Library | None = None, **options: Unpack[Reading]) -> Any:
    """What is inferred of each channel, as a frame to edit and to give as `channels`."""
    given = Input.of(data, frames, options)
    with given.native(Reading) as native:
        return given.style.frame(_native.inspect_channels(native))
