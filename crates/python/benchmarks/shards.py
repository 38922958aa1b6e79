"""Measures what a shard costs on a Ray cluster of two nodes on this machine.

Run it through .ci/tools/offline, where the only processes are its own and the cluster's. It needs an optimised cardwright.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cardwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import two_nodes

REPEATS = 5
SHARDS = 200


def processor_seconds() -> float:
    stats = (path.read_text().rpartition(")")[2].split() for path in Path("/proc").glob("[0-9]*/stat"))
    return sum(int(ticks) for fields in stats for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK")


def cost(run: Callable[[], object]) -> tuple[float, float]:
    """In seconds of all processes, and by the clock."""
    spent, began = processor_seconds(), time.perf_counter()
    run()
    return processor_seconds() - spent, time.perf_counter() - began


def extra_cost(study: Callable[..., object], cluster: Any) -> str:
    pairs = [(cost(study), cost(partial(study, cluster=cluster))) for _ in range(REPEATS + 1)][1:]
    here, there = ([statistics.median(pair[side][unit] for pair in pairs) for unit in (0, 1)] for side in (0, 1))
    return f"{here[0]:.2f} s of processor here and {there[0]:.2f} s there; by the clock {here[1]:.2f} s and {there[1]:.2f} s"


def main() -> None:
    game = cardwright.Game("starforge")
    with two_nodes() as nodes:
        print(f"connecting: {cost(lambda: cardwright.ray.Cluster(nodes.address))[1]:.1f} s by the clock")
        cluster = cardwright.ray.Cluster()

        def tiny(**options: Any) -> None:
            for seed in range(SHARDS):
                cardwright.simulate(game, games=1, seed=seed, bots="random", brief=True, **options)

        print(f"{SHARDS} shards of one game, one after another: {extra_cost(tiny, cluster)}")
        large = partial(cardwright.simulate, game, games=4_000, effort=0.02, effect_games=0)
        print(f"4,000 games of learned bots: {extra_cost(large, cluster)}")


if __name__ == "__main__":
    main()
