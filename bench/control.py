"""Our controller beside Vowpal Wabbit's contextual bandit, on the same rounds of a simulated task.

Vowpal Wabbit plays through its Python binding, which is slow, so it is also timed alone: it replays its own
game from its binary cache, predicting and learning in C++ with no parsing and no Python in the loop.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import vowpalwabbit

TIMER = Path(__file__).resolve().parent.parent / "target/release/examples/time_control"
# With `-q ::` an action's model is linear in the inputs. The cubic terms make it quadratic in them.
FEATURES = ["-q ::", "-q :: --cubic xxa"]
EXPLORERS = ["--epsilon 0.05", "--squarecb"]


def play(options: str, rounds: list[dict], seed: int) -> tuple[list[int], float, str]:
    """The actions that Vowpal Wabbit takes, the seconds that they took, and its log."""
    draws, actions, log = np.random.default_rng(seed).random(len(rounds)).tolist(), [], []
    contexts = [" ".join(f"x{index}:{value:.6f}" for index, value in enumerate(one["inputs"])) for one in rounds]
    menu = [f"|a a{action}" for action in range(len(rounds[0]["pays"]))]
    start = time.perf_counter()
    with vowpalwabbit.Workspace(options) as model:
        for one, context, draw in zip(rounds, contexts, draws, strict=True):
            lines = [f"shared |x {context}", *menu]
            chances = model.predict(lines)
            action = min(int(np.cumsum(chances).searchsorted(draw)), len(menu) - 1)
            lines[action + 1] = f"0:{-one['pays'][action] - one['noise']}:{chances[action]} {menu[action]}"
            model.learn(lines)
            actions.append(action)
            log.append(lines)
    return actions, time.perf_counter() - start, "".join("\n".join(lines) + "\n\n" for lines in log)


def replay(options: str, log: str, rounds: int) -> float:
    """The least time of a few passes over the log, after one that writes the cache."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "log").write_text(log)
        seconds = []
        for _ in range(4):
            start = time.perf_counter()
            with vowpalwabbit.Workspace(arg_list=[*options.split(), "--cache", "--data", f"{scratch}/log"]) as model:
                seconds.append(time.perf_counter() - start)
                if model.get_weighted_examples() != rounds:
                    raise RuntimeError("Vowpal Wabbit did not replay the whole game")
    return min(seconds[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(10))
    results = defaultdict(list)
    for seed in parser.parse_args().seeds:
        game = json.loads(subprocess.run([TIMER, str(seed)], check=True, capture_output=True).stdout)
        rounds = game["rounds"]
        players = {"Sensemble": (game["actions"], game["seconds"], game["seconds"])}
        for flags in (f"{features} {explorer}" for features in FEATURES for explorer in EXPLORERS):
            options = f"--cb_explore_adf --quiet {flags}"
            actions, seconds, log = play(options, rounds, seed)
            name = f"Vowpal Wabbit {vowpalwabbit.__version__} `{flags}`"
            players[name] = (actions, seconds, replay(options, log, len(rounds)))
        for name, (actions, *times) in players.items():
            regret = sum(max(one["pays"]) - one["pays"][action] for one, action in zip(rounds, actions, strict=True))
            results[name].append([regret, *(1e6 * seconds / len(rounds) for seconds in times)])

    means = {name: np.mean(rows, axis=0) for name, rows in results.items()}
    print("| Player | Regret | Ours / theirs | µs a round, playing | µs a round, native |\n|---|---|---|---|---|")
    for name, (regret, playing, native) in means.items():
        print(f"| {name} | {regret:.0f} | {means['Sensemble'][0] / regret:.2f} | {playing:.1f} | {native:.1f} |")


if __name__ == "__main__":
    main()
