"""Studies on a real Ray cluster of two nodes."""

import _thread
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

import cardwright
import pytest
from support import ROOT, guessing_game, leduc, once, same, shards

STUDIES: dict[str, tuple[Any, ...]] = {
    "a report": (cardwright.simulate, [ROOT / "tests/games/balance/duel.json"], {"games": 24, "effect_games": 24}),
    "a comparison": (cardwright.compare, ["kuhn_poker", "leduc_poker"], {"games": 40, "bots": ["random", "ismcts:5"]}),
    "a sweep": (cardwright.sweep, [leduc(), {"max_raises": [1, 2, 3]}], {"games": 40}),
    "a tuning": (cardwright.tune, [guessing_game(), {"most": [5, 9, 20]}], {"games": 20, "length": 1}),
    "a metagame": (cardwright.metagame, ["harbours"], {"games": 2, "bots": "random"}),
}


@pytest.mark.parametrize("name", STUDIES)
def test_the_cluster_gives_what_this_machine_does(cluster: Any, name: str) -> None:
    study, arguments, options = STUDIES[name]
    assert same(study(*arguments, **options, rows=True), study(*arguments, **options, rows=True, cluster=cluster.address))


def test_the_game_and_its_bots_travel_to_both_nodes(cluster: Any, tmp_path: Path) -> None:
    shutil.copytree(ROOT / "games/harbours", "own")
    game = cardwright.Game("own")
    shutil.rmtree("own")

    def signing(decision: cardwright.Decision) -> str:
        import ray

        (tmp_path / f"{ray.get_runtime_context().get_node_id()}.node").touch()
        return decision.legal_moves()[0]

    for seed in range(50):
        cardwright.simulate(game, games=8, seed=seed, bots=signing, brief=True, cluster=cluster.address)
        if len(list(tmp_path.glob("*.node"))) == 2:
            return
    pytest.fail("one node played nothing")


def test_a_failure_in_play_is_the_same_as_here(cluster: Any) -> None:
    game, errors = guessing_game(effect={"do": "set_tracker", "tracker": "named", "to": "9 / number"}), []
    for address in (None, cluster.address):
        with pytest.raises(cardwright.GameError) as caught:
            cardwright.simulate(game, games=500, bots="random", cluster=address)
        errors.append(str(caught.value))
    assert errors[0] == errors[1]
    with pytest.raises(cardwright.ArgumentError, match="ZeroDivisionError"):
        cardwright.simulate(game, bots=lambda _: str(1 // 0), cluster=cluster.address)


def test_a_worker_that_is_killed_midway_changes_nothing(cluster: Any, tmp_path: Path) -> None:
    driver, grave = os.getpid(), tmp_path / "killed"

    def mortal(decision: cardwright.Decision) -> str:
        if decision.seed % 50 == 0 and os.getpid() != driver and not grave.exists():
            grave.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return decision.legal_moves()[decision.seed % 2]

    options: dict[str, Any] = {"games": 300, "bots": mortal, "brief": True, "rows": True}
    assert same(
        cardwright.simulate("kuhn_poker", **options), cardwright.simulate("kuhn_poker", **options, cluster=cluster.address)
    )
    assert grave.exists()


def long_sweep(**options: Any) -> cardwright.Study:
    return cardwright.sweep(guessing_game(), {"most": range(1, 151)}, games=50, bots="random", rows=True, **options)


def test_an_interrupted_study_resumes_from_what_it_had_finished(cluster: Any) -> None:
    with once(lambda: len(shards("kept")) > 3, _thread.interrupt_main), pytest.raises(KeyboardInterrupt):
        long_sweep(cluster=cluster.address, checkpoint="kept")
    resumed = long_sweep(cluster=cluster.address, checkpoint="kept")
    assert same(long_sweep(), resumed) and 0 < resumed.resumed_games < 150 * 50


def test_the_command_takes_a_clusters_address(cluster: Any) -> None:
    command = [
        "cardwright",
        "simulate",
        "fiefdom",
        "--games",
        "12",
        "--bots",
        "big_money,random",
        "--rotate",
        "--brief",
        "--json",
    ]
    here, there = (
        subprocess.run(command + more, capture_output=True, check=True) for more in ([], ["--cluster", cluster.address])
    )
    assert json.loads(here.stdout)["games"] == 12 and here.stdout == there.stdout
    wrong = subprocess.run([*command, "--cluster", "nonsense"], capture_output=True, text=True, check=False)
    assert wrong.returncode == 2 and "HOST:PORT" in wrong.stderr and "Traceback" not in wrong.stderr


def test_a_node_that_is_killed_midway_changes_nothing(cluster: Any) -> None:
    [node] = cluster.worker_nodes
    with once(lambda: len(shards("kept")) > 3, lambda: cluster.remove_node(node, allow_graceful=False)):
        survived = long_sweep(cluster=cluster.address, checkpoint="kept")
    assert not cluster.worker_nodes and same(long_sweep(), survived)
    cluster.add_node(num_cpus=1)
