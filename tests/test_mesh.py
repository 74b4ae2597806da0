"""The replay of a simulated mesh, as a browser shows it."""

import csv

import pytest


@pytest.fixture(scope="module")
def plate(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("plate")
    command("simulate", "plate", "--out", out)
    return out


def test_the_map_shows_every_counted_vote_and_the_dead_head(open_report, plate):
    page = open_report(plate)
    with (plate / "events.csv").open(encoding="utf-8") as file:
        event = list(csv.DictReader(file))[19]
    page.get_by_label("Event", exact=True).select_option(label=f"Event 20: {event['truth']}")
    assert page.locator(".map rect.vote:not(.uncounted)").count() == int(event["voters"]) > 0
    assert page.locator(".map rect.dead").count() == 1


def test_playing_starts_before_the_votes_and_moves_agents(open_report, plate):
    page = open_report(plate)
    page.get_by_role("button", name="Play").click()
    page.wait_for_selector(".map .flight", state="attached")
    page.get_by_role("button", name="Pause").click()
    assert page.locator(".map rect.vote").count() == 0
