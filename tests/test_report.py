"""The report, as a browser shows it."""

import numpy as np
import pandas as pd
import pypdfium2
import pytest
from charts import Chart, milliseconds, number
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}


def values(column):
    return [None if np.isnan(value) else value for value in column]


@pytest.fixture
def report_on(open_report, command, tmp_path):
    def run(frame, *options, **settings):
        frame.to_csv(tmp_path / "readings.csv")
        command("run", tmp_path / "readings.csv", "--out", tmp_path / "out", *options)
        return open_report(tmp_path / "out", **settings)

    return run


def test_every_section_draws(open_report, demo):
    page = open_report(demo)
    sections = ["Overview", "The simulation", "Predictions", "Faults", "Notes", "Upsets", "Channels", "Groups", "Fills"]
    assert page.locator("h2").all_inner_texts() == [*sections, "What was read"]
    page.get_by_text("Committee member").wait_for()
    assert page.locator("canvas").count() >= 3
    for table in page.locator("table", has_text="Trust").all():
        trust = [float(share.rstrip("%")) for share in table.locator(".share").all_inner_texts()]
        assert sum(trust) == pytest.approx(100, abs=1)


def test_a_chart_holds_the_readings_of_the_file_and_the_fills_of_the_results(report_on, stations, tmp_path):
    stations.iloc[100:104, 1] = [0.123456, 0.2142, 1e-9, 1 / 3]
    page = report_on(stations)
    page.locator(".item[title=b]").click()
    drawn = Chart(page, ".explorer").series()
    cleaned, flags = (pd.read_csv(tmp_path / f"out/{name}.csv").b for name in ("cleaned", "flags"))
    assert drawn["x"] == [milliseconds(time) for time in stations.index]
    assert drawn["Reading"] == values(stations.b)
    assert drawn["Fill"] == values(cleaned.where(flags >= 4))
    assert None not in drawn["Fill"][350:360]
    bands = zip(drawn["90% low"], drawn["Estimate"], drawn["90% high"], strict=True)
    assert sum(low <= middle <= high for low, middle, high in bands if middle is not None) > len(stations) * 0.8


def test_a_thinned_report_shows_only_what_the_file_has(report_on):
    rows = np.arange(601_000)
    truth = np.sin(rows / 700) + np.sin(rows / 97)
    noise = np.random.default_rng(0).normal(size=(2, len(rows))) / 50
    frame = pd.DataFrame({"a": 20 + truth + noise[0], "b": 20 + truth + noise[1]}).round(3)
    frame.loc[123_457, "a"], frame.loc[400_000:400_002, "a"] = 4321.5, np.nan
    frame.index = pd.date_range("2025-01-01", periods=len(rows), freq="s", name="time")
    page, start = report_on(frame), milliseconds("2025-01-01")

    def row(legend):
        return frame.loc[pd.Timestamp(legend["Time"])]

    page.locator(".item[title=a]").click()
    expect(page.locator(".explorer figcaption")).to_contain_text("Thinned to")
    drawn = Chart(page, ".explorer").series()
    kept = (np.array(drawn["x"]) - start).astype(int) // 1000
    assert len(kept) < 130_000
    assert {123_457} < set(kept)
    assert set(kept) & {400_000, 400_001, 400_002}
    assert drawn["Reading"] == values(frame.a.iloc[kept])

    group = Chart(page, "details:has-text('As the first member')")
    legends = [group.hover(x) for x in np.linspace(*group.span(), 14)[1:-1]]
    shown = [(row(legend)[name], legend[name]) for legend in legends for name in "ab" if legend[name] != "–"]
    assert len(shown) >= len(legends)
    assert all(read == number(text.split(" → ")[0]) for read, text in shown)

    page.locator("tr:has(time)", has_text="2025-01-02 10:17:37").get_by_role("button", name="a").first.click()
    expect(page.locator(".desk figcaption")).to_contain_text("Every step is drawn here")
    for second in (123_440, 123_457, 123_458):
        legend = Chart(page, ".desk").hover(start + 1000 * second)
        assert number(legend["Reading"]) == row(legend).a == frame.a.iloc[second]


def test_a_scatter_plots_legend_gives_the_dot_under_the_mouse(open_report, demo):
    chart = Chart(open_report(demo), "figure:has-text('Prediction against truth')")
    drawn = chart.series()
    y, x = max(
        (y, x) for x, y in zip(drawn["x"], drawn["Prediction"], strict=True) if y is not None and x < max(drawn["x"])
    )
    chart.area.hover(position=chart.position(x) | {"y": chart.ask("plot.valToPos(argument, 'y')", y)})
    legend = chart.legend()
    assert (number(legend["Actual"]), number(legend["Prediction"]), legend["Perfect"]) == pytest.approx((x, y, ""))


def test_the_mouse_and_the_keyboard_zoom_and_the_address_remembers(open_report, demo):
    page = open_report(demo)
    page.get_by_label("Find among").fill("PRESSURE centre")
    page.locator(".explorer .item").click()
    chart = Chart(page, ".explorer")
    (first, _), whole = chart.span(), chart.width()
    chart.drag(first + whole / 4, first + whole / 2)
    assert chart.width() == pytest.approx(whole / 4, rel=0.05)
    for key in ("0", "+", "+", "ArrowRight", "Shift+ArrowRight"):
        chart.host.press(key)
    span, time = chart.span(), pd.Timestamp(chart.legend()["Time"])
    assert span == pytest.approx([first + 7 / 16 * whole, first + 11 / 16 * whole], abs=1)
    chart.host.press("Shift+ArrowRight")
    assert milliseconds(chart.legend()["Time"]) - milliseconds(time) == chart.ask("plot.data[0][1] - plot.data[0][0]")

    page.reload()
    expect(page.locator(".explorer h3")).to_have_text("centre.pressure (hPa)")
    expect(page.locator(".explorer")).to_be_in_viewport()
    assert chart.span() == pytest.approx(span, abs=1)
    page.get_by_label("Find among").fill("no such")
    expect(page.locator(".explorer aside")).to_contain_text("No channel has")
    page.locator("tr", has_text="insect").get_by_role("button").click()
    expect(page.locator(".explorer h3")).to_have_text("park.PM2.5 (µg/m³)")
    assert chart.width() < whole / 20


def test_long_and_hostile_names_stay_text_and_fit_a_phone(report_on, stations):
    names = ["</script><img src=x onerror=alert(1)>", "W" * 80, "X" * 80]
    stations.iloc[500:560, 2] = 50
    page = report_on(stations.set_axis(names, axis=1), color_scheme="dark", **PHONE)
    assert (page.locator(".item").all_inner_texts(), page.locator("img").count()) == (names, 0)
    page.get_by_role("button", name="Menu").tap()
    page.get_by_role("link", name="Channels").tap()
    expect(page.locator(".explorer")).to_be_in_viewport()
    edges = page.locator("td, th, h3, summary, button").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().right)"
    )
    assert max(*edges, page.evaluate("document.documentElement.scrollWidth")) <= 390

    chart, session = Chart(page, ".explorer"), page.context.new_cdp_session(page)
    chart.area.scroll_into_view_if_needed()
    whole, box = chart.width(), chart.area.bounding_box()
    for kind, reaches in [
        ("touchStart", [-30, 30]),
        ("touchMove", [-60, 60]),
        ("touchMove", [-90, 90]),
        ("touchEnd", []),
    ]:
        fingers = [{"x": box["x"] + box["width"] / 2 + reach, "y": box["y"] + 100} for reach in reaches]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert chart.width() == pytest.approx(whole / 3, rel=0.05)

    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 26)")
    # Chromium may take a tap so soon after a pinch for the end of that gesture.
    page.get_by_title("Light or dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_a_print_is_light_open_and_whole(report_on, stations):
    other = np.random.default_rng(1).normal(size=720).cumsum()
    stations = stations.assign(d=other.round(2), e=(2 * other).round(2))
    stations.iloc[-40:, 0] = 50
    page = report_on(stations, color_scheme="dark")
    width = Chart(page, ".explorer").ask("plot.width")
    sheets = list(pypdfium2.PdfDocument(page.pdf(format="A4")))
    texts = [" ".join(sheet.get_textpage().get_text_range().split()) for sheet in sheets]
    assert " ".join(texts).count("As the first member") == 2
    assert all(last_column in " ".join(texts) for last_column in ("Longest fault", "Verdict", "In 90% band"))

    # The failed readings at the very end of the channel's chart, in the red of the light theme.
    sheet = next(sheet for sheet, text in zip(sheets, texts, strict=True) if "40 failed" in text)
    pixels = sheet.render(scale=2, rev_byteorder=True).to_numpy()[..., :3]
    red = np.flatnonzero((pixels == (0xD4, 0x2F, 0x3C)).all(axis=2).any(axis=0)) / pixels.shape[1]
    assert 0.85 < red.max() < 0.93
    assert np.median(pixels) > 240

    assert page.evaluate("document.documentElement.className") == "dark"
    assert (Chart(page, ".explorer").ask("plot.width"), page.locator("details:not([open])").count()) == (width, 1)


def test_times_are_those_of_the_zone_and_samples_leave_no_gaps(report_on, stations):
    stations = stations.tz_localize("UTC").assign(lab=stations.a.iloc[::12].tz_localize("UTC"))
    page = report_on(stations, "--time-zone", "Europe/Berlin", "--causal", timezone_id="America/Denver")
    expect(page.locator("header")).to_contain_text("2025-03-10 01:00:00 to 2025-04-09 01:00:00 (Europe/Berlin)")
    chart = Chart(page, ".explorer")
    chart.drag(milliseconds("2025-03-29"), milliseconds("2025-03-31"))
    shown = [chart.hover(milliseconds(f"2025-03-30 {hour}"))["Europe/Berlin"] for hour in ("00:00", "01:00")]
    assert shown == ["2025-03-30 01:00", "2025-03-30 03:00"]
    fills = page.locator("section:has(> h2:text('Fills')) tbody tr")
    assert [row.split() for row in fills.all_inner_texts()] == [["b", "10", "10"]]


def test_stations_are_mapped_in_their_places(report_on, stations, tmp_path):
    (tmp_path / "places.csv").write_text("channel,latitude,longitude\na,60,179.9\nb,60,-179.9\nc,60.1,179.9\n")
    page = report_on(stations, "--channels", tmp_path / "places.csv")
    discs = [page.locator(".stations circle", has_text=f"{name}: ") for name in "abc"]
    a, b, c = (np.array([float(disc.get_attribute(axis)) for axis in ("cx", "cy")]) for disc in discs)
    # At this latitude, a degree east is half as long as a degree north.
    assert b - a == pytest.approx([a[1] - c[1], 0], rel=0.01)
    assert b[0] > a[0] == c[0]
    discs[2].click()
    page.locator(".stations .item").click()
    expect(page.locator(".explorer h3")).to_have_text("c")


def test_the_calibration_page_draws(open_report, command, demo, tmp_path):
    command("calibrate", demo / "simulated/network.csv", "--reference", "centre.PM2.5 (µg/m³)", "--out", tmp_path)
    assert "harbour.PM2.5" in open_report(tmp_path).locator("main").inner_text()
