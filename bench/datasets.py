"""Public data, found by file name anywhere under a folder. The last column of each table is its label."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd


def labelled(table: pd.DataFrame, label: str) -> pd.DataFrame:
    """The rows that have a label and some input. Gaps are carried forward, as the peers take no missing values."""
    inputs = table.drop(columns=label)
    usable = table[label].notna() & inputs.notna().any(axis=1)
    return pd.concat([inputs[usable].ffill().bfill(), table.loc[usable, label]], axis=1).astype(float)


def gas_array(paths: list[Path], label: str) -> pd.DataFrame:
    table = pd.read_csv(paths[0], sep=";", decimal=",", na_values=["-200", "-200,0"])
    return labelled(table.filter(regex=r"^(PT08.*|T|RH|AH)$").assign(label=table[label]), "label")


def turbine(paths: list[Path]) -> pd.DataFrame:
    years = (pd.read_csv(path).rename(columns=str.strip) for path in paths)
    return labelled(pd.concat(years, ignore_index=True).drop(columns="CO"), "NOX")


def dated_station(path: Path) -> pd.DataFrame:
    """One Beijing station's pollutants and weather, by hour."""
    table = pd.read_csv(path)
    table.index = pd.to_datetime(table[["year", "month", "day", "hour"]])
    return table.loc[:, "PM2.5":"WSPM"].drop(columns="wd")


def station(path: Path) -> pd.DataFrame:
    return dated_station(path).reset_index(drop=True)


def numbered(inputs: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Classes are numbered in the order in which they first appear."""
    return inputs.reset_index(drop=True).assign(label=pd.factorize(labels)[0])


def electricity(paths: list[Path]) -> pd.DataFrame:
    table = pd.read_csv(paths[0])
    return numbered(table.drop(columns="class"), table["class"])


def paired(inputs: Path, labels: Path, separator: str) -> pd.DataFrame:
    return numbered(pd.read_csv(inputs, header=None, sep=separator), pd.read_csv(labels, header=None)[0])


def occupancy(paths: list[Path]) -> pd.DataFrame:
    table = pd.concat(pd.read_csv(part) for part in paths[0].parent.glob("data*.txt")).sort_values("date")
    return numbered(table.loc[:, "Temperature":"HumidityRatio"], table["Occupancy"])


# By name: the pattern of a data set's files, and how to load them.
Datasets = dict[str, tuple[str, Callable[[list[Path]], pd.DataFrame]]]

CLASSES: Datasets = {
    "Electricity": ("elec.csv", electricity),
    "Rain": ("NEweather_data.csv", lambda paths: paired(paths[0], paths[0].with_name("NEweather_class.csv"), ",")),
    "Occupancy": ("datatraining.txt", occupancy),
    "Outdoor objects": ("outdoorStream.data", lambda paths: paired(paths[0], paths[0].with_suffix(".labels"), " ")),
}

DATASETS: Datasets = {
    "Gas array, CO": ("AirQualityUCI.csv", lambda paths: gas_array(paths, "CO(GT)")),
    "Gas array, NO₂": ("AirQualityUCI.csv", lambda paths: gas_array(paths, "NO2(GT)")),
    "Turbine NOx": ("gt_20??.csv", turbine),
    "Beijing PM2.5": ("PRSA_Data_Dongsi_*.csv", lambda paths: labelled(station(paths[0]), "PM2.5")),
    "Debutanizer": ("Debutanizer_Column_Data.txt", lambda paths: pd.read_csv(paths[0], sep=r"\s+")),
    "Power plant": ("Folds5x2_pp.csv", lambda paths: pd.read_csv(paths[0])),
    "Robot arm (simulated)": ("kin40k/data.csv*", lambda paths: pd.read_csv(paths[0], header=None)),
}


def find(folder: Path, datasets: Datasets = DATASETS) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, (pattern, load) in datasets.items():
        if paths := sorted(folder.rglob(pattern)):
            yield name, load(paths)


def pump_loop(folder: Path) -> list[tuple[pd.DataFrame, pd.Series]]:
    """SKAB's experiments, a row a second: the readings, and whether each row is marked as upset."""
    paths = sorted(path for part in ("other", "valve1", "valve2") for path in folder.rglob(f"{part}/[0-9]*.csv"))
    runs = [pd.read_csv(path, sep=";") for path in paths]
    return [(run.drop(columns=["datetime", "anomaly", "changepoint"]), run.anomaly == 1) for run in runs]


def marked_networks(folder: Path) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """The name, raw readings and operators' marks of each network that has both."""
    for path in sorted(folder.rglob("marks.parquet")):
        yield path.parent.name, pd.read_parquet(path.with_name("readings.parquet")), pd.read_parquet(path)
