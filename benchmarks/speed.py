#!/usr/bin/env python3
"""Measures Cardwright against OpenSpiel, interleaved in one run, on one thread.

Run it from anywhere with Python 3.11 or later. It builds the release binary, unless the environment variable CARDWRIGHT
names one, and installs the PyPI package open-spiel into a scratch environment under target/.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from growth import crowded_game

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("CARDWRIGHT", str(ROOT / "target" / "release" / "cardwright"))
SCRATCH = ROOT / "target" / "open-spiel"
REPEATS = 7
SECONDS = 0.2
DEALS = 16
SEARCH_ITERATIONS = 1000

HEARTS = "hearts(pass_cards=false,qs_breaks_hearts=false)"
HEARTS_DECISIONS = 52
ONE_HEARTS_DEAL = "hearts --param deals=1 --param passing=none"
# Our arguments, and OpenSpiel's game. Its search takes no simultaneous moves, so Goofspiel is played in turns.
MATCHED = {
    ONE_HEARTS_DEAL: HEARTS,
    "spades --param deals=1": "spades",
    "euchre --param deals=1": "euchre(stick_the_dealer=false)",
    "oh_hell --param deals=1": "oh_hell(players=4,num_tricks_fixed=10)",
    "goofspiel": "turn_based_simultaneous_game(game=goofspiel(returns_type=total_points))",
    "crazy_eights --param deals=1": "crazy_eights(players=4,max_draw_cards=52,max_turns=1000)",
    "gin_rummy --param deals=1": "gin_rummy",
    "leduc_poker": "leduc_poker",
    "bridge": "bridge(use_double_dummy_result=false)",
    "holdem --param acpc=true --param stack=20 --param stack_step=15": (
        "universal_poker(betting=nolimit,bettingAbstraction=fullgame,numPlayers=3,numRounds=4,blind=1 2 0,"
        "stack=20 35 50,firstPlayer=3 1 1 1,numSuits=4,numRanks=13,numHoleCards=2,numBoardCards=0 3 1 1)"
    ),
    "dou_dizhu": "dou_dizhu",
}
# OpenSpiel's search refuses its Cribbage, which gives rewards before the end.
UNMATCHED = ["cribbage", "skybid", "starforge", "fiefdom", "grid_tactics", "crystal_duel", "mana_duel", "idol_stage"]
SIMULATED = ["hearts --games 4000", "starforge --games 1500"]


class Peer:
    """One of OpenSpiel's games, dealt several times."""

    def __init__(self, name: str) -> None:
        self.pyspiel = import_module("pyspiel")
        self.game = self.pyspiel.load_game(name)
        self.states = [self.dealt(random.Random(seed), name == HEARTS) for seed in range(DEALS)]
        self.playouts = 10
        self.playouts = max(10, int(self.playout_rate() * SECONDS / DEALS))

    def dealt(self, chance: random.Random, never_passes: bool) -> Any:
        state = self.game.new_initial_state()
        if never_passes:
            state.apply_action(0)
        while state.is_chance_node():
            state.apply_action(chance.choice(state.chance_outcomes())[0])
        return state

    def playout_rate(self) -> float:
        """One simulation of MCTS runs all the playouts inside C++."""
        evaluator = self.pyspiel.RandomRolloutEvaluator(self.playouts, 1)
        bot = self.pyspiel.MCTSBot(self.game, evaluator, 2.0, 1, 1000, False, 1, False)
        started = time.perf_counter()
        for state in self.states:
            bot.mcts_search(state)
        return self.playouts * DEALS / (time.perf_counter() - started)

    def search_rate(self) -> float:
        evaluator = self.pyspiel.RandomRolloutEvaluator(1, 1)
        policy = self.pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        bot = self.pyspiel.ISMCTSBot(1, evaluator, 2.0, SEARCH_ITERATIONS, -1, policy, False, False)
        states = [state.clone() for state in self.states[:4]]
        for state in states:
            while len(state.legal_actions()) == 1:
                state.apply_action(state.legal_actions()[0])
        started = time.perf_counter()
        for state in states:
            bot.step(state)
        return SEARCH_ITERATIONS * len(states) / (time.perf_counter() - started)


def report_of(arguments: str) -> Any:
    return json.loads(subprocess.run([BINARY, *arguments.split(), "--json"], capture_output=True, check=True).stdout)


def rate(arguments: str, counted: str) -> float:
    report = report_of(arguments)
    return float(report[counted] / report["seconds"])


def simulated(arguments: str, counted: str, threads: int) -> float:
    """By the clock, from the program's start to its end."""
    started = time.perf_counter()
    count = report_of(f"simulate {arguments} --bots random --effect-games 0 --threads {threads}")[counted]
    return float(count / (time.perf_counter() - started))


def bench(arguments: str, counted: str) -> float:
    return rate(f"bench {arguments} --seconds {SECONDS}", counted)


def peak_megabytes(arguments: str) -> float:
    """Watches Linux's high-water mark, since the figure that `wait` gives counts this script's own memory."""
    process = subprocess.Popen([BINARY, *arguments.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = max([peak] + [int(line.split()[1]) for line in lines if line.startswith("VmHWM")])
        time.sleep(0.01)
    return peak / 1024


def row(name: str, first: Callable[[], float], second: Callable[[], float]) -> None:
    pairs = [(first(), second()) for _ in range(REPEATS)]
    left, right = (statistics.median(side) / 1000 for side in zip(*pairs, strict=True))
    ratios = [one / other for one, other in pairs]
    digits = 2 if right < 10 else 1
    places = 2 if min(ratios) >= 0.01 else 3
    ratio = f"{statistics.median(ratios):.{places}f} ({min(ratios):.{places}f}–{max(ratios):.{places}f})"
    print(f"| {name} | {left:,.{digits}f} | {right:,.{digits}f} | {ratio} |", flush=True)


def heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def against_open_spiel() -> None:
    hearts = Peer(HEARTS)
    heading("Thousand playouts a second", "Cardwright", "OpenSpiel", "Ratio")
    for arguments, name in MATCHED.items():
        row(arguments.split()[0], partial(bench, arguments, "playouts"), Peer(name).playout_rate)
    search = f"{ONE_HEARTS_DEAL} --bots ismcts:{SEARCH_ITERATIONS}"
    row("hearts, iterations of `ismcts`", partial(bench, search, "iterations"), hearts.search_rate)
    heading("Thousand decisions a second", "Cardwright", "OpenSpiel's Hearts", "Ratio")
    work = {game: partial(bench, game, "decisions") for game in UNMATCHED}
    for arguments in SIMULATED:
        work[f"`simulate {arguments.split()[0]}`"] = partial(simulated, arguments, "decisions", 1)
    for game in ["skybid", "starforge", "grid_tactics"]:
        work[f"`smoke {game}`"] = partial(rate, f"smoke {game} --games 100 --threads 1", "decisions")
    for name, measure in work.items():
        row(name, measure, lambda: hearts.playout_rate() * HEARTS_DECISIONS)


def states() -> None:
    heading("A state at the first decision", "Bytes", "Nanoseconds to clone")
    for game in ["leduc_poker", "hearts", "grid_tactics", "starforge", "fiefdom", "crystal_duel"]:
        reports = [report_of(f"bench {game} --seconds 0.01") for _ in range(REPEATS)]
        nanoseconds = statistics.median(report["clone_seconds"] for report in reports) * 1e9
        print(f"| {game} | {reports[0]['state_bytes']:,} | {nanoseconds:,.0f} |")


def growth() -> None:
    heading("Thousand decisions a second", "Small", "Ten times as large", "Ratio")
    with tempfile.TemporaryDirectory() as folder:

        def decisions(pool: int, in_play: int) -> Callable[[], float]:
            path = Path(folder, f"{pool}-{in_play}.json")
            path.write_text(json.dumps(crowded_game(pool, in_play)))
            return partial(bench, str(path), "decisions")

        row("200 or 2,000 cards in the pool, 20 in play", decisions(200, 20), decisions(2000, 20))
        row("20 or 200 cards in play, 200 in the pool", decisions(200, 20), decisions(200, 200))


def commands() -> None:
    heading("Thousand games a second in `simulate`", "Two threads", "One", "Ratio")
    for arguments in SIMULATED:
        row(arguments.split()[0], partial(simulated, arguments, "games", 2), partial(simulated, arguments, "games", 1))
    print()
    for command, few in [("simulate --bots random", 300), ("smoke", 30)]:
        peaks = [peak_megabytes(f"{command} starforge --games {games}") for games in (few, few * 10)]
        print(f"`{command} starforge` peaks at {peaks[0]:.1f} MB for {few} games and {peaks[1]:.1f} MB for {few * 10}")


def main() -> None:
    if Path(sys.prefix).resolve() == SCRATCH.resolve():
        for measure in (against_open_spiel, states, growth, commands):
            measure()
        return
    if "CARDWRIGHT" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    python = SCRATCH / "bin" / "python"
    if not python.exists():
        venv.create(SCRATCH, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "open-spiel"], check=True)
    subprocess.run([python, __file__], check=True)


if __name__ == "__main__":
    main()
