"""Parquet results, read by another implementation, hold what the CSV results hold."""

import pyarrow.csv
import pyarrow.parquet
import pytest


@pytest.mark.parametrize("zone", [[], ["--time-zone", "+05:30"]])
def test_both_formats_agree(command, demo, tmp_path, zone):
    for format in ("csv", "parquet"):
        options = ["--target", "lab.benzene (µg/m³)", "--format", format, "--out", tmp_path / format]
        command("run", demo / "simulated/network.csv", *options, *zone)
    tables = sorted(path.stem for path in (tmp_path / "csv").glob("*.csv"))
    assert tables == sorted(path.stem for path in (tmp_path / "parquet").glob("*.parquet"))
    assert {"cleaned", "flags", "episodes", "predictions"} <= set(tables)
    for table in tables:
        parquet = pyarrow.parquet.read_table(tmp_path / f"parquet/{table}.parquet")
        types = pyarrow.csv.ConvertOptions(column_types=parquet.schema)
        assert parquet.equals(pyarrow.csv.read_csv(tmp_path / f"csv/{table}.csv", convert_options=types))
