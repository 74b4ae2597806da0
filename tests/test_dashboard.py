"""The live dashboard, as a browser shows it."""

import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from playwright.sync_api import expect

BINARY = Path(os.environ.get("SENSEMBLE", "target/debug/sensemble")).resolve()
HOSTILE = ["<script>", "<script>window.harmed=1</script>", '"><img src=x onerror=window.harmed=1>']
TOKEN = "0123456789abcdef"
START = 1_700_002_800
PLOT = "document.querySelector('main:not(.next) .explorer .plot')?.plot"
expect.set_options(timeout=30_000)


@pytest.fixture
def start(tmp_path):
    """Starts processes that end with the test."""
    processes = []

    def start_process(*command, **options):
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **options))
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.communicate()


def await_line(process, pattern):
    return next(found for line in process.stderr if (found := re.search(pattern, line)))


@pytest.fixture
def broker(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    await_line(start(shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", "broker.conf"), "running")
    return port


def serve(start, broker, **environment):
    options = ["--mqtt", f"127.0.0.1:{broker}", "--listen", "0", "--step", "1min", "--target", HOSTILE[1]]
    server = start(BINARY, "serve", *options, env=os.environ | environment)
    address = await_line(server, r"http://\S+")[0]
    await_line(server, "Connected")
    return server, address


def publish(broker, rows):
    def pack(row):
        level = 20 + (row * 7919 % 101) / 10
        return [{"bn": name, "t": START + 60 * row, "v": level + at} for at, name in enumerate(HOSTILE)]

    lines = "".join(json.dumps(pack(row)) + "\n" for row in rows)
    command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(broker), "-q", "1", "-t", "air", "-l"]
    subprocess.run(command, input=lines, text=True, check=True)


@pytest.fixture
def page(browser):
    """The test fails if the page throws, or breaks its own security policy."""
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    yield page
    page.close()
    assert problems == []


def shown(page, selector):
    return page.locator(f"main:not(.next) {selector}")


def await_value(page, expression, expected):
    """Polls from outside, as the page's policy forbids the `eval` that `wait_for_function` needs."""
    deadline = time.monotonic() + 30
    while (value := page.evaluate(expression)) != expected:
        assert time.monotonic() < deadline, value
        page.wait_for_timeout(50)


def test_it_follows_the_stream_and_names_stay_text(start, broker, page):
    server, address = serve(start, broker)
    page.goto(address)
    expect(page.get_by_text("No reading has come yet")).to_be_visible()
    publish(broker, range(102))
    expect(shown(page, ".item")).to_have_text(HOSTILE)
    expect(shown(page, "#Predictions h3")).to_have_text(HOSTILE[1])
    shown(page, ".item").nth(2).click()
    shown(page, "#Channels th button").nth(2).click()
    await_value(page, f"{PLOT}?.data[0].length", 100)

    publish(broker, range(102, 112))
    await_value(page, f"{PLOT}?.data[0].length", 110)
    assert page.evaluate(
        f"{PLOT}.data[{PLOT}.series.findIndex(one => one.label === 'Reading')].at(-1)"
    ) == pytest.approx(22 + (109 * 7919 % 101) / 10)
    expect(shown(page, ".view h3")).to_have_text(HOSTILE[2])
    expect(shown(page, "#Channels td:first-child")).to_have_text(HOSTILE[::-1])
    assert page.evaluate("[window.harmed ?? 0, document.scripts.length, document.images.length]") == [0, 0, 0]

    shown(page, ".explorer").get_by_title("Zoom in").click()
    expect(page.locator("nav .badge")).to_have_text("paused")
    page.locator("nav .badge").click()
    expect(page.locator("nav .badge")).to_have_text("live")
    server.terminate()
    expect(page.get_by_text("No answer from the server")).to_be_visible()


def test_it_asks_for_its_token(start, broker, page):
    page.goto(serve(start, broker, SENSEMBLE_TOKEN=TOKEN)[1])
    for token, answer in [("wrong", "That token was refused"), (TOKEN, "No reading has come yet")]:
        page.get_by_label("Token").fill(token)
        page.get_by_label("Token").press("Enter")
        expect(page.get_by_text(answer)).to_be_visible()
    assert TOKEN not in page.url


def test_another_page_can_neither_read_nor_frame_it(start, broker, browser, tmp_path):
    address = serve(start, broker)[1]
    (tmp_path / "index.html").write_text(f'<iframe src="{address}"></iframe>')
    other = HTTPServer(("127.0.0.1", 0), lambda *request: SimpleHTTPRequestHandler(*request, directory=tmp_path))
    threading.Thread(target=other.serve_forever, daemon=True).start()
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{other.server_port}/")
    read = "path => fetch(path).then(() => 'read', () => 'refused')"
    assert [page.evaluate(read, path) for path in ("/", f"{address}api/sites")] == ["read", "refused"]
    assert not any(frame.url.startswith(address) for frame in page.frames)
    page.close()
    other.shutdown()


def test_the_demo_needs_no_broker(start, page):
    page.goto(await_line(start(BINARY, "demo", "--live", "--listen", "0"), r"http://\S+")[0])
    expect(shown(page, "h2")).to_have_text(
        ["Overview", "Faults", "Upsets", "Channels", "Predictions", "Groups", "Intake"]
    )
    expect(shown(page, "#Faults table")).to_contain_text("school.humidity")
    latest = shown(page, ".tile").first
    expect(latest).not_to_have_text(latest.text_content())
