"""Calibration against a reference."""

import pathlib
from functools import cached_property
from typing import Any, Unpack

from . import _native
from ._frames import Library, Style
from ._input import Input
from ._options import Calibrating, Path, Reading
from ._results import Outcome, Progress, Said, results_folder, warn

STATE = "calibration.state"


class Calibration:
    """Corrections for some sensors. Its file is the one that `sensemble calibrate --state` takes."""

    def __init__(self, state: bytes) -> None:
        self._state = state

    def apply(self, data: Any, *, frames: Library | None = None, **options: Unpack[Reading]) -> Any:
        """Each sensor of later `data` as read, through its equation, and through its committee."""
        given = Input.of(data, frames, options)
        with results_folder(None) as folder, given.native(Reading) as native:
            (folder / STATE).write_bytes(self._state)
            warn(_native.apply(native, folder / STATE, folder / "out"))
            return given.style.frame(*_native.load_table(folder / "out/calibrated.parquet"), channels=True)

    def save(self, path: Path) -> None:
        _native.save("calibrate", _native.loads("calibrate", self._state), path)

    @staticmethod
    def load(path: Path) -> "Calibration":
        return Calibration(_native.dumps("calibrate", _native.load("calibrate", path)))


class Calibrated(Outcome, Calibration):
    """A new calibration, with its `summary` and `report`. It prints as its equations."""

    def __init__(self, said: Said, folder: pathlib.Path, style: Style) -> None:
        Outcome.__init__(self, said, folder, style)
        Calibration.__init__(self, (folder / STATE).read_bytes())

    @cached_property
    def calibrated(self) -> Any:
        """The reference, and each sensor as read, through its equation, and through its committee."""
        return self._frame("calibrated", channels=True)


def calibrate(
    data: Any,
    reference: str,
    *,
    out: Path | None = None,
    frames: Library | None = None,
    progress: Progress | None = None,
    **options: Unpack[Calibrating],
) -> Calibrated:
    """Calibrates sensors against the `reference` channel, as `sensemble calibrate` does. The rest is as for `run`."""
    given = Input.of(data, frames, options)
    with (
        results_folder(out) as folder,
        given.native(Calibrating, reference=reference, out=folder, format="parquet") as native,
    ):
        calibrated = Calibrated(_native.calibrate(native, progress), folder, given.style)
    warn(calibrated._warnings)
    return calibrated
