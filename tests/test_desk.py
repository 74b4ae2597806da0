"""The report's review desk, from a fault to the notes that the next run obeys."""

import pandas as pd
import pytest
from charts import Chart, milliseconds, number
from playwright.sync_api import expect

FORMULA = '=SUM(1;2), "µ"'


@pytest.fixture
def faulty(stations):
    """One sensor sticks for 60 hours, and another for 20. The third reads in other units."""
    frame = pd.DataFrame({"+a (°C)": stations.a, "b (°C)": stations.b, "c (°F)": (stations.c * 1.8 + 32).round(3)})
    frame.iloc[500:560, 0], frame.iloc[600:620, 1] = 9.25, -8.5
    return frame


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save notes").click()
    download.value.save_as(path)
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("times", ["local", "zoned", "rows"])
def test_a_review_is_saved_obeyed_and_carried_on(open_report, command, faulty, tmp_path, times):
    readings, notes = tmp_path / "readings.csv", tmp_path / "notes.csv"
    (faulty.tz_localize("UTC") if times == "zoned" else faulty).to_csv(readings, index=times != "rows")
    zone = ["--time-zone", "Europe/Berlin"] if times == "zoned" else []
    command("run", readings, *zone, "--out", tmp_path / "first")
    page = open_report(tmp_path / "first")
    ranking = page.locator("#section-1 tbody tr")
    expect(ranking.first).to_contain_text("+a (°C)")
    ranking.first.get_by_title("Review them").click()
    page.get_by_label("Channel", exact=True).select_option("")
    heading = page.locator(".desk h3")
    expect(heading).to_contain_text("+a (°C)")
    expect(page.locator(".desk > p")).to_contain_text("Called by the flat-line test")

    page.keyboard.press("c")
    page.keyboard.type(FORMULA)
    for key in ("Enter", "o", "o", "u", "k", "j"):
        page.keyboard.press(key)
    expect(heading).to_contain_text("b (°C)")
    page.keyboard.press("a")

    page.locator(".item[title='c (°F)']").click()
    chart = Chart(page, ".explorer")
    x = chart.series()["x"]
    chart.drag(x[90], x[130])
    page.locator(".explorer").get_by_text("Mark a stretch").click()
    chart.drag((x[99] + x[100]) / 2, (x[110] + x[111]) / 2)
    page.locator(".explorer").get_by_text("Add note").click()

    page.reload()
    saved = save(page, notes)
    written = pd.read_csv(tmp_path / "first/flags.csv", dtype=str).time
    assert saved.to_numpy().tolist() == [
        ["'+a (°C)", written[500], written[559], "keep", "", f"'{FORMULA}"],
        ["b (°C)", written[600], written[619], "remove", "", ""],
        ["c (°F)", written[100], written[110], "remove", "", ""],
    ]

    command("run", readings, *zone, "--notes", notes, "--out", tmp_path / "second")
    before, after = (pd.read_csv(tmp_path / run / "flags.csv", index_col=0) for run in ("first", "second"))
    assert (before.iloc[500:560, 0].min() >= 3, set(after.iloc[500:560, 0])) == (True, {1})
    assert (set(after.iloc[600:620, 1]), list(after.iloc[99:112, 2] == 4)) == ({4}, [False, *[True] * 11, False])

    page = open_report(tmp_path / "second")
    expect(page.locator("section:has(> h2:text('Notes'))")).to_contain_text(FORMULA)
    Chart(page, ".explorer").area.wait_for()
    page.locator(".explorer").get_by_text("Mark a stretch").click()
    page.locator(".explorer").get_by_label("The readings").select_option("calibrated")
    page.locator(".explorer").get_by_label("Too high").press_sequentially("-0.5")
    page.keyboard.press("Enter")
    again = save(page, notes)
    assert again[:3].equals(saved)
    assert list(again.iloc[3, 1:5]) == [written[0], written[719], "calibrated", "-0.5"]


def test_a_fault_has_its_witnesses_in_its_own_unit_and_an_address(open_report, command, faulty, tmp_path):
    faulty.to_csv(tmp_path / "readings.csv")
    command("run", tmp_path / "readings.csv", "--out", tmp_path / "out")
    page = open_report(tmp_path / "out")
    page.locator(".desk").get_by_role("button", name="Next").click()
    page.reload()
    expect(page.locator(".desk h3")).to_contain_text("b (°C)")
    expect(page.locator(".desk")).to_be_in_viewport()
    row = faulty.iloc[610]
    legend = Chart(page, ".desk").hover(milliseconds(row.name))
    read, scaled = map(number, legend["c (°F) (scaled)"].split(" → "))
    assert [number(legend["Reading"]), number(legend["+a (°C)"]), read] == [-8.5, row.iloc[0], row.iloc[2]]
    assert scaled == pytest.approx((read - 32) / 1.8, abs=0.05)
