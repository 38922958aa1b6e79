"""Games and a cluster for the tests."""

import os
import random
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import cardwright

ROOT = Path(__file__).resolve().parents[3]


def guessing_game(**action: Any) -> dict[str, Any]:
    """Each of two players names a number, and the higher wins. The keywords change the action."""
    name = {
        "id": "name",
        "choose": [{"as": "number", "from": "0..=most"}],
        "effect": {"do": "set_tracker", "tracker": "named", "to": "number"},
    }
    return {
        "briefing": {"game_name": "Higher <b>"},
        "params": {"most": {"default": 9, "min": 1}},
        "economy": {"trackers": [{"id": "named"}]},
        "topology": {"zones": [{"id": "deck"}]},
        "content": {"cards": [{"id": "blank"}]},
        "flow": {
            "setup": [{"do": "create", "cards": "all_cards", "to": "deck"}],
            "phases": [{"id": "naming", "allowed_actions": [name | action]}],
            "win_conditions": [{"id": "higher", "check": "end_of_round", "when": "true", "winner": "players.all_max(it.named)"}],
        },
    }


def leduc() -> dict[str, Any]:
    """With a param, `max_raises`."""
    game = cardwright.Game("leduc_poker").to_dict()
    game["params"], game["defs"]["most_bets"] = {"max_raises": {"default": 2, "min": 1}}, "max_raises"
    return game


def play_on(state: cardwright.State, moves: int, seed: int = 0) -> cardwright.State:
    chance = random.Random(seed)
    for _ in range(moves):
        if state.deciders:
            state.apply(seat := state.deciders[0], chance.choice(state.legal_moves(seat)))
    return state


def same(one: cardwright.Study, other: cardwright.Study) -> bool:
    assert one.data == other.data
    assert one.html == other.html
    assert "games" not in one.tables or one.rows("games") == other.rows("games")
    return one.tables == other.tables


def shards(folder: str) -> list[Path]:
    return sorted(Path(folder).glob("*/*.shard"))


@contextmanager
def once(is_due: Callable[[], object], act: Callable[[], object]) -> Iterator[None]:
    """Has another thread act as soon as something is so, which must be before the block ends."""
    has_ended, has_acted = threading.Event(), threading.Event()

    def watch() -> None:
        while not has_ended.is_set() and not is_due():
            time.sleep(0.005)
        if not has_ended.is_set():
            has_acted.set()
            act()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        has_ended.set()
        watcher.join()
    assert has_acted.is_set()


@contextmanager
def two_nodes(cpus: int = 1) -> Iterator[Any]:
    """A Ray cluster that can reach nothing but this machine's loopback, and tries to reach nothing else."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("Ray listens on every interface; run this through .ci/tools/offline")
    # The paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as home:
        # Without this file Ray asks the metadata services of three clouds where it is, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        settings = {
            "HOME": home,
            "RAY_TMPDIR": home,
            # At their usual low priority its workers would hardly run beside other tests.
            "RAY_worker_niceness": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            # Has it take the loopback address, and not look for its own by a route to a public one.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with mock.patch.dict(os.environ, settings):
            import ray
            from ray._private import ray_constants
            from ray.cluster_utils import Cluster

            # It reads that setting only as it is first imported.
            with mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False):
                cluster: Any = Cluster()
                try:
                    cluster.add_node(num_cpus=cpus, include_dashboard=False)
                    cluster.add_node(num_cpus=cpus)
                    yield cluster
                finally:
                    ray.shutdown()
                    cluster.shutdown()
