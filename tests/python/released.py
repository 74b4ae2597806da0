"""Mature states of every kind, learned from simulated data, and how to go on from each.

`python tests/python/released.py VERSION`, run once with a release's own build, keeps them in `states/VERSION` with
what that release gave next. Those files are never replaced, so neither the data nor `go_on` may change.
"""

import json
import pickle
import re
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from base64 import b64decode
from contextlib import chdir, contextmanager, suppress
from os import environ
from pathlib import Path

import numpy as np
import pandas as pd

import sensemble

FOLDER = Path(__file__).resolve().parent / "states"
BINARY = Path(environ.get("SENSEMBLE", "target/debug/sensemble")).resolve()
NEXT = 400


def plant(start, end, cut):
    """Hourly rows of a plant. At the row `cut`, `east` has read high for 40 hours and `feed` is 900 hours old."""
    random, rows = np.random.RandomState(7), np.arange(cut + 3 * NEXT)
    noise = random.normal(size=(11, len(rows)))
    heat, wind, load = (pd.Series(row).ewm(alpha=0.03).mean().to_numpy() * 8 for row in noise[:3])
    heat = 20 + 3 * heat + 2 * np.sin(rows * np.pi / 12)
    times = pd.date_range("2021-03-01", periods=len(rows), freq="h", tz="Europe/Paris", name="time")
    frame = pd.DataFrame(heat[:, None] + 0.1 * noise[3:7].T, times, ["north", "south", "east", "west"])
    frame["flow"], frame["load"], frame["wind_dir"] = 5 + noise[7], load, np.floor(100 * wind) % 360
    frame["feed"] = np.where(rows >= cut - 900, noise[8], np.nan)
    steps = (np.floor(1.5 * frame.flow) + np.floor(load)) % 2
    calendar = np.sin(rows * np.pi / 12) + (times.day_of_week >= 5)
    frame["yield"] = heat + 4 * steps + calendar + np.cos(np.radians(frame.wind_dir)) + frame.feed.fillna(0)
    frame["yield"] += 0.2 * noise[9]
    frame["grade"] = pd.cut(heat + 2 * frame.flow + 0.5 * noise[10], [-99, 28, 32, 99], labels=["poor", "fair", "good"])
    frame.loc[times[cut - 40 : cut + 60], "east"] += 6
    frame.loc[times[cut - 200 : cut - 190], "south"] = np.nan
    return frame.round(3).iloc[start:end]


def command(line):
    subprocess.run([BINARY, *line.split()], check=True)


def run(frame, options=""):
    """What `run` says of `frame`, going on from the file `state`."""
    frame.to_csv("rows.csv", index=isinstance(frame.index, pd.DatetimeIndex))
    command(f"run rows.csv --state state --out out --causal {options}")
    summary, said = json.loads(Path("out/summary.json").read_text()), pd.read_csv("out/predictions.csv")
    episodes = pd.read_csv("out/episodes.csv")
    return {
        "channels": [channel["name"] for channel in summary["channels"]],
        "labels scored": summary["targets"][0]["count"],
        "start of the open fault": episodes.start[episodes.channel == "east"].tolist()[:1],
        "predictions": said.prediction.tolist(),
        "labels": said.actual.tolist(),
    }


class Numbers:
    """Old enough for the specialists to be awake. The last labels are withheld, or come with the next export."""

    cut, options = 17_000, "--target yield --label-delay 12h --memory 5MB --time-zone Europe/Paris"

    def rows(self, start, end):
        return plant(start, end, self.cut)

    def make(self):
        frame = self.rows(0, self.cut)
        frame.loc[frame.index[-30:-20], ["yield", "grade"]] = None
        run(frame, self.options)

    def go_on(self):
        return run(self.rows(self.cut - 30, self.cut + NEXT))


class Classes(Numbers):
    learners = "linear,contexts,neural,neighbours,last-label,id3,c45,inn,i2nn,gaussian"
    cut, options = 3000, f"--target grade --ignore yield --label-delay 12h --memory 5MB --learners {learners}"


class Rows(Numbers):
    """No time column, a channel of classes as an input, and the paper's boxes."""

    cut, options = 2000, "--target yield --keep grade --label-delay 5 --memory 4MB --learners linear,boxes,specialists"

    def rows(self, start, end):
        frame = super().rows(start, end).reset_index(drop=True)
        frame.loc[self.cut - 30 : self.cut - 20, "yield"] = None
        return frame

    def make(self):
        run(self.rows(0, self.cut), self.options)

    def go_on(self):
        return run(self.rows(0, self.cut + NEXT))


class Calibration:
    def rows(self, start, end):
        frame = plant(start, end, 2000)
        return pd.DataFrame({"reference": frame.north, "cheap": 0.8 * frame.west + frame.load - 3, "load": frame.load})

    def make(self):
        sensemble.calibrate(self.rows(0, 700), "reference", sensor="cheap", inputs=["load"]).save("state")

    def go_on(self):
        later = self.rows(700, 700 + NEXT)
        said = sensemble.Calibration.load("state").apply(later.drop(columns="reference"))
        return {
            "by the equation": said["cheap.equation"].tolist(),
            "predictions": said["cheap.committee"].tolist(),
            "labels": later.reference.tolist(),
        }


class Events:
    """Three nodes that hear three kinds of knock, with the default views and with each kind of the papers' learners."""

    designs = ("views", "i2nn", "c45", "gp")

    def knocks(self, start, end):
        def knock(number):
            random, age = np.random.RandomState(number), np.arange(1024) - 200
            pitch, decay = [(0.3, 60), (0.8, 150), (1.5, 400)][number % 3]
            sound = (age > 0) * np.exp(-np.abs(age) / decay) * np.sin(pitch * random.uniform(0.95, 1.05) * age)
            return (np.outer([1, 0.7, 0.4], sound) + 0.02 * random.normal(size=(3, 1024))).round(4)

        numbers = range(start, end)
        return list(map(knock, numbers)), [["tap", "knock", "bang"][number % 3] for number in numbers]

    def make(self):
        for name in self.designs:
            layout = {"0": (0, 0), "1": (1, 0), "2": (0, 1)}
            network = sensemble.EventNetwork(layout, learner=None if name == "views" else name)
            network.learn(*self.knocks(0, 15), rate=100)
            network.save(name)

    def go_on(self):
        (recordings, labels), tables, repeated = self.knocks(18, 30), [], []
        for network in map(sensemble.EventNetwork.load, self.designs):
            tables.append(network.classify(recordings, rate=100))
            repeated.append(network.learn(*self.knocks(12, 18), rate=100)["repeated"])
            tables.append(network.classify(recordings, rate=100))
        said = pd.concat(tables)
        return {
            "known recordings": repeated,
            "predictions": said.label.tolist(),
            "confidences": said.confidence.tolist(),
            "labels": labels * len(tables),
        }


class Regressor:
    """A state file, and a pickle with the tickets of labels that are still to come."""

    cut, model, target = 2500, sensemble.Regressor, "yield"

    def rows(self, start, end):
        frame = plant(start, end, self.cut)
        return frame[["north", "flow", "load", "feed"]], frame[self.target]

    def make(self):
        model = self.model(memory="2MB").fit(*self.rows(0, self.cut - 8))
        tickets = [model.issue(row)[1] for row in self.rows(self.cut - 8, self.cut)[0].to_dict("records")]
        model.save("state")
        Path("pickle").write_bytes(pickle.dumps((model, tickets)))

    def go_on(self):
        (model, tickets), (rows, labels) = (
            pickle.loads(Path("pickle").read_bytes()),
            self.rows(self.cut, self.cut + NEXT),
        )
        said = self.model.load("state").predict(rows).tolist()
        for ticket, label in zip(tickets, self.rows(self.cut - 8, self.cut)[1], strict=True):
            model.settle(ticket, label)
        chances = []
        for row, label in zip(rows.to_dict("records"), labels, strict=True):
            said.append(model.predict_one(row))
            chances.append(self.confidence(model, row))
            model.learn_one(row, label)
        return {"predictions": said, "confidences": chances, "labels": 2 * labels.tolist()}

    def confidence(self, model, row):
        return model.predict_interval_one(row)[1]


class Classifier(Regressor):
    model, target = sensemble.Classifier, "grade"

    def confidence(self, model, row):
        return max(model.predict_proba_one(row).values())


class Controller:
    """The reward is for a valve that follows the demand, with the pump on when the demand is high."""

    def demands(self, start, end):
        return (50 + 30 * np.sin(0.37 * np.arange(start, end))).round(3).tolist()

    def reward(self, proposal, demand):
        return -abs(proposal.settings[0] - demand) - 10 * ((proposal.choice == "on") != (demand > 50))

    def play(self, model, demands):
        for demand in demands:
            proposal = model.propose({"demand": demand})
            model.settle(proposal, self.reward(proposal, demand))
            yield proposal.settings[0]

    def make(self):
        model = sensemble.Controller(["off", "on"], [(0, 100)], memory="1MB")
        list(self.play(model, self.demands(0, 2000)))
        proposals = [model.propose({"demand": demand}) for demand in self.demands(2000, 2005)]
        model.save("state")
        Path("pickle").write_bytes(pickle.dumps((model, proposals)))

    def go_on(self):
        (model, proposals), demands = pickle.loads(Path("pickle").read_bytes()), self.demands(2005, 2005 + NEXT)
        for proposal, demand in zip(proposals, self.demands(2000, 2005), strict=True):
            model.settle(proposal, self.reward(proposal, demand))
        said = [*self.play(model, demands), *self.play(sensemble.Controller.load("state"), demands)]
        return {"predictions": said, "labels": 2 * demands}


class Engine:
    cut = 1500

    def rows(self, start, end):
        return plant(start, end, self.cut).drop(columns="grade")

    def make(self):
        engine, frame = sensemble.Engine("1h", target="yield", label_delay="6h", memory="4MB"), self.rows(0, self.cut)
        frame.loc[frame.index[-20], "yield"] = None
        engine.advance(frame)
        engine.save("state")
        Path("pickle").write_bytes(pickle.dumps(engine))

    def go_on(self):
        engines = [sensemble.Engine.load("state"), pickle.loads(Path("pickle").read_bytes())]
        late, later = self.rows(0, self.cut)["yield"].iloc[-20:], self.rows(self.cut, self.cut + NEXT)
        faults = [fault for engine in engines for fault in engine.open_episodes() if fault["channel"] == "east"]
        return {
            "last time": [str(engine.last_time) for engine in engines],
            "start of the open fault": [str(fault["start"]) for fault in faults],
            "waited": [engine.late_label("yield", late.index[0], late.iloc[0]) for engine in engines],
            "predictions": [said for engine in engines for said in engine.advance(later).predictions.prediction],
            "labels": 2 * later["yield"].tolist(),
        }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(test):
    for _ in range(1200):
        with suppress(OSError):
            if test():
                return
        time.sleep(0.05)
    raise TimeoutError


@contextmanager
def server(line, port, *, crash=False):
    process = subprocess.Popen(line.split(), env=environ | {"PATH": environ["PATH"] + ":/usr/sbin"})
    try:
        eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield
    finally:
        process.kill() if crash else process.terminate()
        process.wait()


@contextmanager
def serving(options, frame, *, crash=False):
    """`serve`, which is stopped once it has closed the last step of `frame`."""
    port, last = free_port(), f" {int(frame.index[-1].timestamp())}\n"
    with server(f"{BINARY} serve --listen {port} {options}", port, crash=crash):
        eventually(lambda: urllib.request.urlopen(f"http://127.0.0.1:{port}/healthz"))
        frame.to_csv("sent.csv")
        yield
        eventually(lambda: last in urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read().decode())


class Mqtt(Engine):
    """A server that was killed, so that its last 100 steps are only in the journal."""

    options = "--target yield --label-delay 6h --memory 4MB"

    def serve(self, start, end, crash=False):
        port = free_port()
        broker = f"--mqtt mqtt://127.0.0.1:{port}"
        Path("broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
        site = serving(f"{broker} --state state {self.options}", self.rows(start, end), crash=crash)
        with server("mosquitto -c broker.conf", port), site:
            command(f"replay sent.csv {broker}")

    def make(self):
        self.serve(0, self.cut)
        self.serve(self.cut, self.cut + 100, crash=True)

    def go_on(self):
        self.serve(self.cut + 100, self.cut + 200)
        return run(self.rows(self.cut + 200, self.cut + 200 + NEXT))


class Nats(Mqtt):
    """A site's lease, and the pieces of the checkpoints that it names."""

    @contextmanager
    def jetstream(self):
        self.port = free_port()
        self.broker = f"--nats nats://127.0.0.1:{self.port} --site plant"
        with server(f"nats-server --jetstream --addr 127.0.0.1 --port {self.port} --store_dir jetstream", self.port):
            yield

    def ask(self, subject, payload):
        with socket.create_connection(("127.0.0.1", self.port)) as connection, connection.makefile("rb") as answers:
            head = f'CONNECT {{"verbose":false}}\r\nSUB answer 1\r\nPUB {subject} answer {len(payload)}\r\n'
            connection.sendall(head.encode() + payload + b"\r\n")
            size = next(line for line in answers if line.startswith(b"MSG")).split()[-1]
            return json.loads(answers.read(int(size)))

    def stored(self, stream, **which):
        return b64decode(self.ask(f"$JS.API.STREAM.MSG.GET.{stream}", json.dumps(which).encode())["message"]["data"])

    def checkpoint(self):
        lease = self.stored("KV_sensemble", last_by_subj="$KV.sensemble.plant")
        places = json.loads(lease)["checkpoints"][-1]["pieces"]
        return lease, {place: self.stored("SENSEMBLE_STATE", seq=place) for place in places}

    def make(self):
        with self.jetstream():
            with serving(f"{self.broker} {self.options}", self.rows(0, self.cut)):
                command(f"replay sent.csv {self.broker}")
            lease, pieces = self.checkpoint()
        Path("lease").write_bytes(lease)
        for place, piece in pieces.items():
            Path(f"piece-{place}").write_bytes(piece)

    def go_on(self):
        later, pieces = (
            self.rows(self.cut, self.cut + 100),
            {int(path.name[6:]): path for path in Path().glob("piece-*")},
        )
        with self.jetstream():
            later.to_csv("sent.csv")
            command(f"replay sent.csv {self.broker}")
            for place in range(1, max(pieces) + 1):
                self.ask("sensemble.state.plant", pieces[place].read_bytes() if place in pieces else b"")
            # The checkpoint must be older than the new input, whatever this machine's clock says.
            self.ask("$KV.sensemble.plant", re.sub(rb'"received":\d+', b'"received":1', Path("lease").read_bytes()))
            with serving(self.broker, later):
                pass
            Path("state").write_bytes(b"".join(self.checkpoint()[1].values()))
        return run(self.rows(self.cut + 100, self.cut + 100 + NEXT))


CASES = [Numbers, Classes, Rows, Calibration, Events, Regressor, Classifier, Controller, Engine, Mqtt, Nats]
SCRATCH = {"rows.csv", "sent.csv", "out", "broker.conf", "jetstream"}


def unpack(case, folder):
    with tarfile.open(folder / f"{case.__name__.lower()}.tar.xz") as archive:
        archive.extractall(filter="data")


def keep(case, folder):
    name = case.__name__.lower()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        case().make()
        with tarfile.open(folder / f"{name}.tar.xz", "x:xz") as archive:
            for path in sorted(Path().glob("[!.]*")):
                if path.name not in SCRATCH:
                    archive.add(path)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        unpack(case, folder)
        (folder / f"{name}.json").write_text(json.dumps(case().go_on()) + "\n")


if __name__ == "__main__":
    folder = FOLDER / sys.argv[1]
    folder.mkdir()
    for case in CASES:
        keep(case, folder)
