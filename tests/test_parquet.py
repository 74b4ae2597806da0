"""Parquet, against other implementations: they read our results, and we read what they write."""

import json
import subprocess
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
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


TIMES = pd.date_range("2024-03-31", periods=50, freq="10min")
READINGS = [round(20 + step / 10, 1) * (-1) ** step for step in range(50)]


@pytest.fixture
def inspect(command, tmp_path):
    """The first time, the step and each channel's count, least and greatest, of what `write` puts at a path."""

    def inspect(write):
        write(tmp_path / "table")
        read = json.loads(command("inspect", tmp_path / "table", "--json").stdout)
        return read["start"], read["step"], {c["name"]: (c["count"], c["min"], c["max"]) for c in read["channels"]}

    return inspect


def table(columns, **how):
    return lambda path: pyarrow.parquet.write_table(pa.table({"time": TIMES, **columns}), path, **how)


PLAIN = ("2024-03-31T00:00:00", "10min", {"a": (50, -24.9, 24.8)})


@pytest.mark.parametrize(
    "how",
    [
        *({"compression": codec} for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]),
        {"use_deprecated_int96_timestamps": True},
        {"coerce_timestamps": "ms", "version": "1.0"},
        {"row_group_size": 7, "data_page_version": "2.0", "write_page_checksum": True},
        {"use_dictionary": False, "column_encoding": {"time": "DELTA_BINARY_PACKED", "a": "BYTE_STREAM_SPLIT"}},
    ],
)
def test_every_way_to_store_a_table_reads_alike(inspect, how):
    assert inspect(table({"a": READINGS}, **how)) == PLAIN


@pytest.mark.parametrize("as_integer", [False, True])
def test_every_type_of_number_keeps_its_digits_its_nulls_and_its_sentinel(inspect, as_integer):
    readings = [*READINGS[:20], None, -999.9, *READINGS[22:]]
    exact = [None if reading is None else Decimal(str(reading)) for reading in readings]
    decimals = [pa.decimal128(9, 2), pa.decimal128(18, 15), pa.decimal128(38, 18), pa.decimal256(76, 50)]
    columns = {str(kind): pa.array(exact, kind) for kind in decimals} | {"single": pa.array(readings, pa.float32())}
    expected = dict.fromkeys(columns, (48, -24.9, 24.8))
    for kind, value in [("u1", 250), ("u2", 65000), ("u4", 4e9), ("u8", 2**63), ("i1", -5), ("f2", 20.5), ("?", 1)]:
        columns[f"as {kind}"], expected[f"as {kind}"] = np.full(50, value, kind), (50, value, value)
    assert inspect(table(columns, store_decimal_as_integer=as_integer, row_group_size=21))[2] == expected


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_times_and_durations_of_every_unit(inspect, unit):
    times = TIMES.as_unit(unit)
    zoned = pd.DataFrame({"a": READINGS}, times.tz_localize("Asia/Tokyo"))
    assert inspect(zoned.to_parquet) == ("2024-03-30T15:00:00Z", *PLAIN[1:])
    elapsed = pd.DataFrame({"a": READINGS}, times - times[0])
    for write in [elapsed.to_parquet, pl.from_pandas(elapsed.reset_index(names="time")).write_parquet]:
        assert inspect(write) == ("0", *PLAIN[1:])


def test_what_pandas_adds_is_no_reading(inspect):
    assert inspect(pd.DataFrame({"a": READINGS}, TIMES.to_period("min")).to_parquet) == PLAIN
    assert inspect(pd.DataFrame({"time": TIMES, "a": READINGS}, np.arange(50) ** 2).to_parquet) == PLAIN
    assert inspect(table({"time": TIMES.time, "date": TIMES.date, "a": READINGS})) == PLAIN


def test_a_long_table_of_many_pages_with_a_dictionary(inspect):
    times = pd.date_range("2024-03-31", periods=10_000, freq="10min").repeat(2)
    rows = pd.DataFrame({"time": times, "station": pd.Categorical(["x", "y"] * 10_000), "a": np.arange(20_000) / 4})
    rows.loc[19_000, "a"] = -np.inf
    found = inspect(lambda path: rows.to_parquet(path, row_group_size=3000))[2]
    assert found == {"x.a": (9999, 0, 4999.5), "y.a": (10_000, 0.25, 4999.75)}


def test_a_damaged_file_is_refused_without_a_panic(command, tmp_path):
    table({"a": READINGS, "b": ["x", "y"] * 25}, compression="none")(tmp_path / "sound")
    sound, random, refusals = (tmp_path / "sound").read_bytes(), np.random.default_rng(0), 0
    for _ in range(150):
        damaged = np.frombuffer(sound, np.uint8).copy()
        damaged[random.integers(4, len(sound), 4)] = random.integers(256, size=4)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            command("inspect", tmp_path / "damaged")
        except subprocess.CalledProcessError as refusal:
            assert refusal.returncode == 1 and refusal.stderr.startswith(b"error: "), refusal.stderr
            refusals += 1
    assert refusals > 20


@pytest.mark.parametrize("time", ["local", "zoned", "none"])
def test_units_are_where_each_library_looks(command, stations, time, tmp_path):
    frame = stations.rename(columns={"a": "a (°C)", "b": "b (°C)"}).assign(state=np.where(stations.c > 0, "x", "y"))
    (frame.tz_localize("UTC") if time == "zoned" else frame).to_csv(tmp_path / "in.csv", index=time != "none")
    command("run", tmp_path / "in.csv", "--keep=state", "--format=parquet", "--out", tmp_path / "out")
    path, units = tmp_path / "out/cleaned.parquet", {"a (°C)": "°C", "b (°C)": "°C"}
    schema = pyarrow.parquet.read_schema(path)
    assert {field.name: field.metadata[b"units"].decode() for field in schema if field.metadata} == units
    assert schema.field("time").type == pyarrow.parquet.read_schema(tmp_path / "out/flags.parquet").field("time").type
    assert pl.read_parquet(path).equals(pl.from_arrow(pyarrow.parquet.read_table(path)))
    for table in (path, tmp_path / "out/estimates.parquet"):
        assert pd.read_parquet(table).attrs["units"] == json.loads(pl.read_parquet_metadata(table)["units"]) == units


def test_units_that_only_the_metadata_has_survive_another_run(command, stations, tmp_path):
    stations.to_csv(tmp_path / "in.csv")
    (tmp_path / "channels.csv").write_text("channel,unit\nb,hPa\n")
    command("run", tmp_path / "in.csv", "--channels", tmp_path / "channels.csv", "--format=parquet", "--out", tmp_path)
    read = json.loads(command("inspect", tmp_path / "cleaned.parquet", "--json").stdout)
    assert [channel["unit"] for channel in read["channels"]] == [None, "hPa", None]
