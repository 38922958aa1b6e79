#!/usr/bin/env python3
"""Measures Cardwright against OpenSpiel's Spades, and `smoke` against `bench`, interleaved in one run.

Run it from anywhere with Python 3.11 or later. It builds the release binary, and installs the PyPI package
open-spiel into a scratch environment under target/.
"""

import json
import statistics
import subprocess
import sys
import time
import venv
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "cardwright"
SCRATCH = ROOT / "target" / "open-spiel"
GAMES = ["skybid", "starforge", "grid_tactics"]
REPEATS = 7
SPADES_DECISIONS = 56
SPADES_PLAYOUTS = 60_000


def open_spiel_rate(seed: int) -> float:
    """Decisions a second in Spades. One simulation of MCTS runs all the playouts inside C++."""
    pyspiel = import_module("pyspiel")
    game = pyspiel.load_game("spades")
    state = game.new_initial_state()
    while state.is_chance_node():
        outcomes = state.chance_outcomes()
        state.apply_action(outcomes[(seed * 7 + len(outcomes) // 2) % len(outcomes)][0])
    evaluator = pyspiel.RandomRolloutEvaluator(SPADES_PLAYOUTS, seed)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, seed, False)
    started = time.perf_counter()
    bot.mcts_search(state)
    return SPADES_PLAYOUTS * SPADES_DECISIONS / (time.perf_counter() - started)


def cardwright(*arguments: str) -> tuple[Any, float]:
    """Runs a command. Gives its JSON, and its seconds from start to exit."""
    started = time.perf_counter()
    finished = subprocess.run([BINARY, *arguments, "--json"], capture_output=True, check=True)
    return json.loads(finished.stdout), time.perf_counter() - started


def peak_megabytes(*arguments: str) -> float:
    """Watches Linux's high-water mark, since the figure that `wait` gives counts this script's own memory."""
    process = subprocess.Popen([BINARY, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = max([peak] + [int(line.split()[1]) for line in lines if line.startswith("VmHWM")])
        time.sleep(0.01)
    return peak / 1024


def rate(*arguments: str) -> float:
    report = cardwright(*arguments)[0]
    return float(report["decisions"] / report["seconds"])


def spread(values: list[float], digits: int) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f}–{max(values):.{digits}f})"


def measure() -> None:
    print("| Game | `bench`, million decisions a second | Against OpenSpiel's Spades | `smoke` slower by | `validate`, ms |")
    print("|---|---|---|---|---|")
    for game in GAMES:
        ours, ratios, slowdowns, loads = [], [], [], []
        for repeat in range(REPEATS):
            theirs, bench = open_spiel_rate(repeat), rate("bench", game, "--seconds", "1")
            ours.append(bench / 1e6)
            ratios.append(bench / theirs)
            slowdowns.append(bench / rate("smoke", game, "--games", "100", "--threads", "1"))
            loads.append(cardwright("validate", game)[1] * 1000)
        print(f"| {game} | {spread(ours, 2)} | {spread(ratios, 2)} | {spread(slowdowns, 1)} | {spread(loads, 0)} |")
    for command, few in [("simulate", 300), ("smoke", 30)]:
        peaks = [peak_megabytes(command, "starforge", "--games", str(games)) for games in (few, few * 10)]
        print(f"`{command} starforge` peaks at {peaks[0]:.1f} MB for {few} games and {peaks[1]:.1f} MB for {few * 10}")


def main() -> None:
    if Path(sys.prefix).resolve() == SCRATCH.resolve():
        measure()
        return
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    python = SCRATCH / "bin" / "python"
    if not python.exists():
        venv.create(SCRATCH, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "open-spiel"], check=True)
    subprocess.run([python, __file__], check=True)


if __name__ == "__main__":
    main()
