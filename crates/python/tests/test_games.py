"""Loading games, and playing them move by move."""

import copy
import json
import pickle
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any, get_type_hints

import cardwright
import pytest
from cardwright import Game, State, views
from support import ROOT, guessing_game, play_on


def test_a_game_loads_from_a_name_a_file_a_folder_or_a_dict() -> None:
    Path("own").mkdir()
    Path("own/game.json").write_text(json.dumps(guessing_game()))
    sources: list[cardwright.GameLike] = ["own", Path("own/game.json"), guessing_game(), Game("own")]
    assert {Game(source).name for source in sources} == {"Higher <b>"}
    assert Game("scopa").player_counts == [2, 4]
    assert cardwright.builtin_names() == sorted(path.parent.name for path in ROOT.glob("games/*/game.json"))


def test_faults_come_with_their_places_and_survive_a_pickle() -> None:
    with pytest.raises(cardwright.GameError) as caught:
        Game(guessing_game(effect={"do": "set_tracker", "tracker": "namd", "to": 1}))
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        [fault] = [fault for fault in error.diagnostics if fault["severity"] == "error"]
        assert fault.keys() == get_type_hints(cardwright.Diagnostic).keys()
        assert fault["pointer"].endswith("/effect/tracker")
        assert "`named`" in str(error) and f"game.json:{fault['line']}:" in str(error)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"players": 7}, cardwright.ArgumentError, "7"),
        ({"seed": -1}, cardwright.ArgumentError, "`seed` cannot be -1"),
        ({"seed": 1.5}, TypeError, "`seed` must be a whole number"),
        ({"params": {"pasing": "left"}}, cardwright.ArgumentError, "passing"),
        ({"decks": "starter"}, cardwright.ArgumentError, "no decks"),
        ({"player": 4}, TypeError, "players"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(options: dict[str, Any], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        Game("hearts").start(**options)


def test_an_unknown_game_gets_a_suggestion() -> None:
    with pytest.raises(cardwright.ArgumentError, match="`hearts`"):
        Game("haerts")


def test_params_reach_the_game() -> None:
    state = Game("hearts").start(params={"passing": "none", "jack_bonus": True})
    assert state.legal_moves(state.deciders[0]) == ["play_card 2C"]
    assert json.loads(state.record())["params"]["jack_bonus"] is True


def test_an_illegal_move_changes_nothing() -> None:
    state = Game(guessing_game()).start()
    with pytest.raises(cardwright.IllegalMoveError, match="`10`"):
        state.apply(0, "name 10")
    state.apply(0, "name 3")
    state.apply(1, "name 9")
    assert state.ending is not None and state.ending["winners"] == [1]
    assert pickle.loads(pickle.dumps(state)).ending == state.ending


def test_a_view_and_a_sample_keep_secrets() -> None:
    state = Game("hearts").start(seed=3)
    seen = {viewer: sum(len(zone["cards"]) for zone in state.view(viewer)["zones"]) for viewer in ("spectator", 0, "omniscient")}
    assert seen == {"spectator": 0, 0: 13, "omniscient": 52}
    sample = state.sample(0, seed=1)
    assert sample.view(0) == state.view(0) and sample.view(1) != state.view(1)


def test_the_types_of_views_have_the_keys_that_views_have() -> None:
    state = play_on(Game("lanterns").start(), 12)
    view = state.view(0)
    cards = [card for zone in view["zones"] for card in zone["cards"]]
    found = {
        views.View: view,
        views.TrackerView: view["trackers"][0],
        views.ZoneView: view["zones"][0],
        views.CardView: cards[0],
        views.PropertyView: cards[0]["fields"][0],
        views.UnseenView: next(card for zone in view["zones"] for card in zone["unseen"]),
    }
    for shape, value in found.items():
        assert value.keys() == get_type_hints(shape).keys(), shape


@pytest.mark.parametrize("way", ["start", "sample", "record"])
def test_a_copy_or_a_pickle_goes_on_as_the_original_does(way: str) -> None:
    state = play_on(Game("starforge").start(seed=5), 30)
    state = {"start": state, "sample": state.sample(1, 2), "record": State.from_record(state.record())}[way]
    play_on(state, 5)
    twins = [state.clone(), copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
    # Far enough for the decks to be shuffled again.
    later = play_on(state, 120).view("omniscient")
    for twin in twins:
        assert twin.view("omniscient") != later
        assert play_on(twin, 120).view("omniscient") == later


def test_a_pickled_game_needs_none_of_its_files() -> None:
    shutil.copytree(ROOT / "games/idol_stage", "own")
    game = Game("own")
    pickled = pickle.dumps(game)
    shutil.rmtree("own")
    assert play_on(pickle.loads(pickled).start(), 20).record() == play_on(game.start(), 20).record()


def run(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["cardwright", *arguments], capture_output=True, text=True, check=False)


def test_the_wheel_installs_the_command() -> None:
    state = play_on(Game("kuhn_poker").start(), 9)
    Path("game.record").write_text(state.record())
    assert state.ending is not None
    assert json.loads(run("replay", "game.record", "--json").stdout)["payoffs"] == state.ending["payoffs"]
    assert run("--version").stdout.split() == ["cardwright", cardwright.__version__]
    assert run("validate", "no_such_game").returncode == 2


def test_the_wheel_is_for_every_later_python_and_has_its_licence() -> None:
    wheel = metadata.distribution("cardwright")
    assert wheel.version == cardwright.__version__
    assert "-abi3-" in (wheel.read_text("WHEEL") or "")
    assert wheel.read_text("licenses/LICENSE") == (ROOT / "LICENSE").read_text()
