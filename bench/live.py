"""Measure `serve` on real brokers, which this starts on loopback. All readings are simulated.

rate      messages taken in per second, beside `mosquitto_sub` on the same broker with the same messages
nats      how fast a worker takes a replay and plain messages, beside `run --causal` and the server's own rate
takeover  how long a site stands still in a NATS cluster, with the default settings
steps     microseconds per step of the engine and of a whole site, with no broker
"""

import argparse
import json
import os
import re
import signal
import socket
import statistics
import struct
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

SENSORS = 100
os.environ["PATH"] += ":/usr/sbin"


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait(test: Callable[[], object], pause: float = 0.01) -> None:
    deadline = time.monotonic() + 120
    while not test():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(pause)


def metrics(port: int) -> dict[str, float]:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/metrics", timeout=1
        ) as answer:
            return {
                name: float(value) for name, value in re.findall(r"(?m)^sensemble_(\S+) (\S+)", answer.read().decode())
            }
    except OSError:
        return {}


def payloads(kind: str, count: int) -> Iterator[bytes]:
    """`bare` and `json` are readings of the present. `history` closes a step with every round of the sensors."""
    now = time.time() - 1
    for at in range(count):
        value = round(20 + (at // SENSORS * 7919 % 101) / 10 + (at * 31 % 7) / 100, 2)
        stamp = round(now + at / count, 6) if kind == "json" else 1_700_000_000 + at // SENSORS
        fields = {"temperature": value} | (
            {"humidity": round(90 - value, 2), "co2": at % 900} if kind == "json" else {}
        )
        yield json.dumps(value if kind == "bare" else {"ts": stamp, **fields}, separators=(",", ":")).encode()


def packets(kind: str, count: int, qos: int) -> bytes:
    parts = []
    for at, payload in enumerate(payloads(kind, count)):
        topic = f"plant/{at % SENSORS}".encode()
        body = struct.pack(">H", len(topic)) + topic + struct.pack(">H", at % 65535 + 1) * qos + payload
        parts.append(bytes([0x30 | qos << 1, len(body)]) + body)
    return b"".join(parts)


def timed(port: int, data: bytes, tests: list[Callable[[], object]]) -> list[float]:
    """Seconds from the first byte published until each of `tests` holds. The publisher waits for nothing."""
    with socket.create_connection(("127.0.0.1", port)) as client, ThreadPoolExecutor() as pool:
        client.sendall(b"\x10\x0d\x00\x04MQTT\x04\x02\x00\x00\x00\x01p")

        def drain() -> None:
            with suppress(ConnectionResetError):
                while client.recv(1 << 20):
                    pass

        def until(test: Callable[[], object]) -> float:
            wait(test)
            return time.perf_counter() - start

        pool.submit(drain)
        start = time.perf_counter()
        client.sendall(data)
        seconds = list(pool.map(until, tests))
        client.shutdown(socket.SHUT_RDWR)
        return seconds


def rate_once(
    binary: Path, takers: str, data: bytes, count: int, qos: int, extra: list[str]
) -> tuple[list[float], str]:
    """Messages per second of `serve`, of `sub` or of both, and what `serve` shed and held."""
    port, dashboard = free_ports(2)

    def counts() -> list[float]:
        found = metrics(dashboard)
        return [found.get(f'messages{fate}_total{{site="default"}}', 0) for fate in ("", "_shed")]

    # The state and its journal go beside the build, since the system's scratch folder may be in memory.
    with tempfile.TemporaryDirectory(dir=binary.parent) as folder, ExitStack() as stack:
        settings = Path(folder, "broker.conf")
        settings.write_text(
            f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_inflight_messages 1000\nmax_queued_messages 100000000\n"
        )
        stack.enter_context(running("mosquitto", "-c", settings))
        time.sleep(0.1)
        tests: list[Callable[[], object]] = []
        if "serve" in takers:
            options = ["--mqtt", f"127.0.0.1:{port}", "--listen", dashboard, "--state", Path(folder, "state")]
            server = stack.enter_context(running(binary, "serve", "--step", "1s", *options, *extra))
            wait(lambda: metrics(dashboard).get("healthy"))
            tests.append(lambda: sum(counts()) >= count)
        if "sub" in takers:
            options = ["-h", "127.0.0.1", "-p", port, "-t", "plant/#", "-q", qos, "-C", count]
            peer = stack.enter_context(running("mosquitto_sub", *options))
            time.sleep(0.2)
            tests.append(lambda: peer.poll() is not None)
        rates = [count / seconds for seconds in timed(port, data, tests)]
        if "serve" not in takers:
            return rates, ""
        taken, shed = counts()
        peak = Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0]
        return [rates[0] * taken / count, *rates[1:]], f"{shed:,.0f} | {int(peak) / 1000:.0f} MB"


def rate(binary: Path, options: argparse.Namespace) -> None:
    print("| Messages | QoS | `serve` | `mosquitto_sub` | Share, in turn | Both at once | Shed | Peak memory |")
    print("|---|---|---|---|---|---|---|---|")
    for case in options.kinds:
        kind, *extra = case.split()
        for qos in options.qos:
            count = options.messages // (1 + 2 * qos)
            data = packets(kind, count, qos)
            turns = [
                [rate_once(binary, takers, data, count, qos, extra) for takers in ("serve", "sub", "serve and sub")]
                for _ in range(options.repeats)
            ]
            ours, theirs = (statistics.median(turn[who][0][0] for turn in turns) for who in (0, 1))
            together = statistics.median(rates[0] / rates[1] for rates, _ in (turn[2] for turn in turns))
            shares = f"{ours / theirs:.0%} | {together:.0%}"
            print(f"| {case} | {qos} | {ours:,.0f}/s | {theirs:,.0f}/s | {shares} | {turns[-1][0][1]} |", flush=True)


@contextmanager
def nats_worker(binary: Path, *options: object) -> Iterator[tuple[int, Callable[[str], float]]]:
    """One server and a worker that holds the default site. Gives the server's port, and the site's metrics."""
    port, dashboard = free_ports(2)
    with tempfile.TemporaryDirectory(dir=binary.parent) as folder, ExitStack() as stack:
        stack.enter_context(running("nats-server", "-a", "127.0.0.1", "-p", port, "-js", "-sd", folder))
        time.sleep(0.1)
        place = ["--nats", f"127.0.0.1:{port}", "--site", "default", "--listen", dashboard, "--lease", "2s"]
        stack.enter_context(running(binary, "serve", *place, *options))
        wait(lambda: 'steps_total{site="default"}' in metrics(dashboard))
        yield port, lambda name: metrics(dashboard).get(f'{name}{{site="default"}}', 0)


def nats_messages(binary: Path, kind: str, count: int) -> str:
    """The publisher waits for nothing, and its last message alone asks to be acknowledged."""
    line = b"PUB sensemble.in.default.plant.%d %d\r\n%s\r\n"
    data = b"".join(line % (at % SENSORS, len(text), text) for at, text in enumerate(payloads(kind, count)))
    seconds = []
    for site in (b"in.other", b"in.default"):
        with (
            nats_worker(binary, "--step", "1s") as (port, metric),
            socket.create_connection(("127.0.0.1", port)) as client,
        ):
            sent, start = data.replace(b"in.default", site), time.perf_counter()
            client.sendall(
                b'CONNECT {"verbose":false}\r\nSUB r 1\r\n' + sent + b"PUB sensemble.in.other.end r 0\r\n\r\n"
            )
            next(line for line in client.makefile() if line.startswith("MSG"))
            if site == b"in.default":
                wait(lambda: metric("messages_total") >= count, 0.02)
            seconds.append(time.perf_counter() - start)
    return f"| {kind} | {count / seconds[1]:,.0f}/s | {count / seconds[0]:,.0f}/s, stored and not read |"


def distant(port: int, seconds: float) -> int:
    """A port that relays one connection to `port`, and holds each answer back for `seconds`."""
    listener = socket.create_server(("127.0.0.1", 0))

    def carry(source: socket.socket, sink: socket.socket, delay: float) -> None:
        def deliver(data: bytes, due: float) -> None:
            time.sleep(max(0, due - time.monotonic()))
            sink.sendall(data)

        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with ThreadPoolExecutor(1) as queue, suppress(OSError):
            while data := source.recv(1 << 20):
                queue.submit(deliver, data, time.monotonic() + delay)

    def relay() -> None:
        with listener, listener.accept()[0] as near, socket.create_connection(("127.0.0.1", port)) as far:
            threading.Thread(target=carry, args=(far, near, seconds), daemon=True).start()
            carry(near, far, 0)

    threading.Thread(target=relay, daemon=True).start()
    return int(listener.getsockname()[1])


def nats_replay(binary: Path, rows: int, channels: int, delay: float) -> str:
    with tempfile.TemporaryDirectory() as folder, nats_worker(binary) as (port, metric):
        table, columns = Path(folder, "table.csv"), range(channels)
        cells = [",".join(f"{(row * 7919 % 101 + row * at % 7) / 10}" for at in columns) for row in range(707)]
        lines = (f"{1_600_000_000 + 60 * row},{cells[row % 707]}\n" for row in range(rows))
        table.write_text(",".join(["time", *(f"s{at}" for at in columns)]) + "\n" + "".join(lines))
        call = partial(subprocess.run, check=True, capture_output=True)
        start = time.perf_counter()
        call([binary, "replay", table, "--nats", f"127.0.0.1:{distant(port, delay) if delay else port}"])
        sent = time.perf_counter() - start
        wait(lambda: metric("steps_total") >= rows, 0.02)
        served = time.perf_counter() - start
        call([binary, "run", table, "--causal", "--out", Path(folder, "out")])
        peer = time.perf_counter() - start - served
    name = f"Replay of {rows:,} rows by {channels}" + (f", {1000 * delay:.0f} ms away" if delay else "")
    return f"| {name} | {served:.2f} s, sent in {sent:.2f} s | {peer:.2f} s, `run --causal` |"


def nats(binary: Path, options: argparse.Namespace) -> None:
    print("| Input | Through a worker | Beside |\n|---|---|---|")
    for kind in ("bare", "json", "history"):
        print(nats_messages(binary, kind, options.messages), flush=True)
    for case in [(50_000, 8, 0), (5000, 100, 0), (50_000, 8, 0.02)]:
        print(nats_replay(binary, *case), flush=True)


def takeover_once(binary: Path, mishap: str) -> float:
    """The longest that any of three sites goes without a step, from the mishap until all have moved on again."""
    ports = free_ports(9)
    clients, routes, dashboards = ports[:3], ports[3:6], ports[6:]
    url, peers = (",".join(f"nats://127.0.0.1:{port}" for port in some) for some in (clients, routes))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        table = Path(folder, "table.csv")
        table.write_text(
            "time,a,b\n" + "".join(f"{1_700_000_000 + 60 * row},{row % 13},{row % 7}\n" for row in range(3000))
        )
        servers = []
        for at, (port, route) in enumerate(zip(clients, routes, strict=True)):
            cluster = ["--cluster_name", "bench", "--cluster", f"nats://127.0.0.1:{route}", "--routes", peers]
            own = ["-a", "127.0.0.1", "-p", port, "-n", at, "-js", "-sd", Path(folder, str(at))]
            servers.append(stack.enter_context(running("nats-server", *own, *cluster)))
        time.sleep(0.5)
        workers = [
            stack.enter_context(running(binary, "serve", "--nats", url, "--listen", port)) for port in dashboards
        ]
        wait(lambda: all(metrics(port).get("healthy") for port in dashboards))
        for site in "abc":
            stack.enter_context(running(binary, "replay", table, "--nats", url, "--site", site, "--speed", 600))

        def latest(port: int) -> dict[str, float]:
            return {name: value for name, value in metrics(port).items() if name.startswith("last_step")}

        wait(lambda: all(len(latest(port)) == 1 for port in dashboards), 0.1)
        reached = {site: (step, time.monotonic()) for port in dashboards for site, step in latest(port).items()}
        if mishap == "server killed":
            servers[leader(clients[0])].kill()
        else:
            workers[0].send_signal(signal.SIGKILL if mishap == "worker killed" else signal.SIGSTOP)
            del dashboards[0]
        settled, longest = time.monotonic() + 8, 0.0
        while min(when for _, when in reached.values()) < settled and time.monotonic() < settled + 60:
            for site, step in (pair for port in dashboards for pair in latest(port).items()):
                if step > reached[site][0]:
                    longest = max(longest, time.monotonic() - reached[site][1])
                    reached[site] = (step, time.monotonic())
            time.sleep(0.05)
        return max(longest, *(time.monotonic() - when for _, when in reached.values()))


def leader(port: int) -> int:
    """The server that leads the leases, whose loss is felt most."""
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(b'CONNECT {"verbose":false}\r\nSUB r 1\r\nPUB $JS.API.STREAM.INFO.KV_sensemble r 0\r\n\r\n')
        return next(int(found[1]) for line in client.makefile() if (found := re.search(r'"leader":"(\d)"', line)))


def takeover(binary: Path, options: argparse.Namespace) -> None:
    print("| Mishap | Longest pause in each trial |\n|---|---|")
    for mishap in options.mishaps:
        # Trials mostly wait, so they run together, each with a cluster of its own.
        with ThreadPoolExecutor(options.repeats) as pool:
            seconds = pool.map(partial(takeover_once, binary), [mishap] * options.repeats)
        pauses = ", ".join(f"{pause:.1f} s" for pause in sorted(seconds))
        print(f"| {mishap} | {pauses} |", flush=True)


def steps(binary: Path, _: argparse.Namespace) -> None:
    print(
        "| Channels | Targets | Engine, one block | Engine, row by row | JSON in to JSON out |\n|---|---|---|---|---|"
    )
    for channels, count, targets in [(8, 20_000, 0), (8, 20_000, 2), (100, 5000, 0), (2000, 1000, 0)]:
        command = [str(binary.parent / "examples/time_steps"), str(channels), str(count), str(targets)]
        times = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
        print(f"| {channels} | {targets} | {' µs | '.join(times)} µs |", flush=True)


def main() -> None:
    parts = {"rate": rate, "nats": nats, "takeover": takeover, "steps": steps}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts))
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--messages", type=int, default=300_000, help="at QoS 0; a third as many at QoS 1")
    parser.add_argument(
        "--kinds", nargs="+", default=["bare", "json", "history", "history --topic plant/#", "history --dry-run"]
    )
    parser.add_argument("--qos", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--mishaps", nargs="+", default=["worker killed", "worker paused", "server killed"])
    options = parser.parse_args()
    for part in options.parts:
        parts[part]((options.build / "sensemble").resolve(), options)
        print()


if __name__ == "__main__":
    main()
