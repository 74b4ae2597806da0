"""The report of `events classify`, as a browser shows it."""

import math


def test_the_map_shows_each_nodes_vote_and_labels_stay_text(open_report, command, tmp_path):
    labels = {0.3: "<b>idle</b>", 1.1: "loaded"}
    for pitch in labels:
        rows = (f"{at / 100},{math.sin(pitch * at)},{math.cos(pitch * at)},0\n" for at in range(500))
        (tmp_path / f"{pitch}.csv").write_text("time,pump,pipe,broken\n" + "".join(rows), encoding="utf-8")
    catalog, state = tmp_path / "catalog.csv", tmp_path / "state"
    rows = (f"{pitch},{pitch}.csv,{label}\n" for pitch, label in labels.items())
    catalog.write_text("event,path,label\n" + "".join(rows), encoding="utf-8")
    command("events", "learn", catalog, "--state", state)
    command("events", "classify", catalog, "--state", state, "--out", tmp_path / "out")
    page = open_report(tmp_path / "out")
    assert page.locator(".map rect.vote").count() == 2
    assert page.locator(".map rect.dead").count() == 1
    assert page.get_by_text("<b>idle</b> (2)").count() == 1
