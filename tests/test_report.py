"""The report, as a browser shows it."""

import csv
import math
from datetime import UTC, datetime

import pytest

PLOT = "document.querySelector('.explorer .plot').plot"


def chart(page):
    """The explorer's series by label, with x under "x"."""
    page.wait_for_selector(".explorer canvas")
    labels, data = page.evaluate(f"[{PLOT}.series.map(series => series.label), {PLOT}.data]")
    return dict(zip(["x", *labels[1:]], data, strict=True))


def visible_span(page):
    page.wait_for_selector(".explorer canvas")
    return page.evaluate(f"{PLOT}.scales.x.max - {PLOT}.scales.x.min")


def test_every_section_draws(open_report, demo):
    page = open_report(demo)
    sections = ["Overview", "The simulation", "Predictions", "Channels", "Groups", "Faults", "Fills"]
    assert page.locator("h2").all_inner_texts() == [*sections, "What was read"]
    page.get_by_text("Committee member").wait_for()
    assert page.locator("canvas").count() >= 3


def test_a_chart_holds_the_readings_of_the_file(open_report, demo):
    page, name = open_report(demo), "centre.pressure (hPa)"
    page.locator(".item", has_text=name).click()
    with (demo / "simulated/network.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    drawn = chart(page)
    times = [datetime.fromisoformat(row["time"]).replace(tzinfo=UTC).timestamp() * 1000 for row in rows]
    assert drawn["x"] == times
    assert drawn["Reading"] == [float(row[name]) if row[name] else None for row in rows]
    bands = zip(drawn["90% low"], drawn["Estimate"], drawn["90% high"], strict=True)
    assert sum(low <= middle <= high for low, middle, high in bands if middle is not None) > len(rows) * 0.9


def test_dragging_zooms_and_a_fault_opens_close_up(open_report, demo):
    page = open_report(demo)
    whole, area = visible_span(page), page.locator(".explorer .u-over")
    width = area.bounding_box()["width"]
    ends = [{"x": share * width, "y": 100} for share in (0.25, 0.5)]
    area.drag_to(area, source_position=ends[0], target_position=ends[1], steps=4)
    assert visible_span(page) == pytest.approx(whole / 4, rel=0.05)
    page.locator(".explorer").get_by_text("All", exact=True).click()
    assert visible_span(page) == whole
    page.locator("tr", has_text="insect").get_by_role("button").click()
    assert page.locator(".explorer h3").inner_text() == "park.PM2.5 (µg/m³)"
    assert visible_span(page) < whole / 20


def test_it_follows_the_theme_and_fits_a_phone(open_report, demo):
    page = open_report(demo, color_scheme="dark", viewport={"width": 390, "height": 800})
    background = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(background)
    page.get_by_title("Light or dark").click()
    assert (dark, page.evaluate(background)) == ("rgb(15, 19, 26)", "rgb(246, 247, 249)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_names_stay_text_and_a_spike_survives_thinning(open_report, command, tmp_path):
    name = "</script><img src=x onerror=alert(1)>"
    readings = [4321.5 if row == 123_457 else round(math.sin(row / 50), 3) for row in range(200_000)]
    (tmp_path / "long.csv").write_text("\n".join(map(str, [name, *readings])))
    command("run", tmp_path / "long.csv", "--out", tmp_path / "out")
    page = open_report(tmp_path / "out")
    assert page.locator(".explorer h3").inner_text() == name
    assert page.locator("img").count() == 0
    drawn = chart(page)
    assert len(drawn["x"]) < 100_000
    assert drawn["Reading"][drawn["x"].index(123_457)] == 4321.5


def test_the_calibration_page_draws(open_report, command, demo, tmp_path):
    command("calibrate", demo / "simulated/network.csv", "--reference", "centre.PM2.5 (µg/m³)", "--out", tmp_path)
    assert "harbour.PM2.5" in open_report(tmp_path).locator("main").inner_text()
