"""`sensemble reproduce overmind` on PM2.5 at each Beijing station, beside a well-trained LightGBM on the same split."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

import datasets

BINARY = Path(__file__).parent.parent / "target/release/sensemble"


def lightgbm_rmse(path: Path) -> float:
    """Every fifth labelled row is held out, as in the experiment. Another tenth decides when training stops."""
    table = datasets.station(path).dropna(subset="PM2.5").reset_index(drop=True)
    test, check = table.index % 5 == 4, table.index % 10 == 0
    train, stop = (lightgbm.Dataset(table[rows].iloc[:, 1:], table[rows]["PM2.5"]) for rows in (~test & ~check, check))
    model = lightgbm.train({"verbose": -1, "early_stopping_round": 50}, train, 2000, valid_sets=[stop])
    return float(np.sqrt(np.mean((model.predict(table[test].iloc[:, 1:]) - table[test]["PM2.5"]) ** 2)))


def figures(path: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as out:
        options = ["--target", "PM2.5", "--new-input", "PM10", "--out", out]
        subprocess.run([str(BINARY), "reproduce", "overmind", str(path), *options], check=True, capture_output=True)
        summary = json.loads(Path(out, "summary.json").read_text())
    found = {"LightGBM, pooled": lightgbm_rmse(path)}
    for comparison in summary["comparisons"]:
        for rule in ("paper", "default"):
            for measure in ("by_regime", "pooled"):
                name = f"{comparison['method']}, {rule} clustering, {measure}"
                found[f"{name}: single"], found[f"{name}: specialists"] = comparison[rule][measure]
    transfer = summary["transfer"]
    found |= {f"PM10 late: {way}": transfer[way] for way in ("ignoring", "discarding", "complete")}
    for rule in ("paper", "default"):
        found[f"PM10 late: {rule} transfer"] = transfer[rule]["rmse"]
        found[f"Noise refused of 20: {rule}"] = transfer[rule]["noise_refused"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the PRSA_Data_*.csv files")
    paths = sorted(parser.parse_args().folder.rglob("PRSA_Data_*.csv"))
    if not paths:
        parser.error("the folder holds no PRSA_Data_*.csv")
    stations = pd.DataFrame(map(figures, paths))
    print(f"Over {len(paths)} stations:\n{stations.agg(['mean', 'min', 'max']).T.round(2).to_string()}")


if __name__ == "__main__":
    main()
