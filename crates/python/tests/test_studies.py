"""Reports and experiments, with Python functions as bots, and their checkpoints."""

import _thread
import html
import json
import pickle
import random
import subprocess
from typing import Any

import cardwright
import pytest
from support import guessing_game, leduc, once, same, shards


def test_a_report_is_the_commands() -> None:
    study = cardwright.simulate("leduc_poker", games=60, seed=3, bots=["learned", "random"], rotate=True)
    command = "cardwright simulate leduc_poker --games 60 --seed 3 --bots learned,random --rotate --json"
    assert {"ok": True, **study.data} == json.loads(subprocess.run(command.split(), capture_output=True, check=True).stdout)
    assert study.findings[0] in repr(study)
    assert same(pickle.loads(pickle.dumps(study)), study)


def test_a_report_gives_frames_that_agree() -> None:
    study = cardwright.simulate("kuhn_poker", games=80, bots="random", rows=True)
    seats, games = study.to_pandas(), study.to_pandas("games")
    assert list(games["game"]) == list(range(80))
    assert list(seats["wins"]) == [games["seat_0_won"].sum(), games["seat_1_won"].sum()]
    assert (seats["win_rate_low"] < seats["win_rate"]).all() and (seats["win_rate"] < seats["win_rate_high"]).all()
    assert all(len(study.to_pandas(table)) == len(study.data[table]) for table in study.tables if table != "games")


def test_a_missing_table_says_how_to_get_it() -> None:
    study = cardwright.simulate("kuhn_poker", games=2, bots="random", brief=True)
    for table, words in [("games", "rows=True"), ("cards", "seats, teams")]:
        with pytest.raises(cardwright.ArgumentError, match=words):
            study.to_pandas(table)


def test_a_notebook_gets_the_page_with_the_games_text_as_text() -> None:
    study = cardwright.simulate(guessing_game(), games=5, bots="random")
    assert "Higher &lt;b&gt;" in study.html
    assert html.unescape(study._repr_html_().split('"')[1]) == study.html


def test_a_comparison_has_the_games_of_both_versions() -> None:
    narrow = guessing_game() | {"params": {"most": {"default": 1}}}
    study = cardwright.compare(guessing_game(), narrow, games=200, bots="random", rows=True)
    draws, games = study.to_pandas().set_index("measure").loc["the share of draws"], study.to_pandas("games")
    is_draw = ~(games["seat_0_won"] | games["seat_1_won"])
    assert list(is_draw.groupby(games["version"]).mean()) == [draws["a"], draws["b"]]
    assert draws["difference_low"] > 0.2


def test_a_sweep_has_a_row_for_each_point() -> None:
    study = cardwright.sweep(guessing_game(), {"most": range(1, 4)}, games=40, bots="random", rows=True)
    points, games = study.to_pandas(), study.to_pandas("games")
    assert list(points["most"]) == [1, 2, 3]
    assert list(points["seats_0_wins"]) == list(games.groupby("most")["seat_0_won"].sum())


def test_tuning_gives_the_tuned_game() -> None:
    study = cardwright.tune("starforge", {"starting_authority": [5, 50]}, length=4, games=10, bots="random", rows=True)
    assert study.to_pandas().to_dict("records") == [{"name": "starting_authority", "from": "50", "to": "5"}]
    assert study.tuned is not None and study.tuned.to_dict()["params"]["starting_authority"]["default"] == 5
    turns = study.to_pandas("games").groupby("version")["turns"].mean()
    assert turns["after"] < turns["before"]


def test_a_metagame_has_its_matchups_and_their_games() -> None:
    study = cardwright.metagame("harbours", games=8, bots="random", rows=True)
    decks, games = list(study.to_pandas()["name"]), study.to_pandas("games")
    matchups = study.to_pandas("matchups").set_index(["deck", "rival"])["win_rate"].to_dict()
    assert len(matchups) == len(decks) ** 2 > 1
    games["won"] = games["seat_0_won"].where(games["side"] == 0, games["seat_1_won"])
    rates = games[games["seat_0_won"] | games["seat_1_won"]].groupby(["deck", "rival"])["won"].mean().to_dict()
    assert rates and rates.items() <= matchups.items()


def test_a_function_sits_as_a_bot() -> None:
    def highest(decision: cardwright.Decision) -> str:
        return decision.legal_moves()[-1]

    study = cardwright.simulate(guessing_game(), games=20, bots=[lambda _: "name 8", highest], rotate=True)
    assert [(bot["name"], bot["wins"]) for bot in study.rows("bots")] == [("<lambda>", 0), ("highest", 20)]
    study = cardwright.simulate(guessing_game(), games=20, bots=[lambda _: "name 8", lambda _: "name 7"], brief=True)
    assert [(bot["name"], bot["wins"]) for bot in study.rows("bots")] == [("<lambda>", 20), ("<lambda>_2", 0)]


def test_a_bot_sees_no_secret_and_repeats_itself_on_any_threads() -> None:
    def curious(decision: cardwright.Decision) -> str:
        view = decision.view()
        assert sum(len(zone["cards"]) for zone in view["zones"]) == 1
        assert decision.sample(decision.seed).view(decision.seat) == view
        return random.Random(decision.seed).choice(decision.legal_moves())

    assert same(*(cardwright.simulate("kuhn_poker", games=30, bots=curious, brief=True, threads=n, rows=True) for n in (1, 3)))


@pytest.mark.parametrize(
    ("bot", "error", "words"),
    [
        (lambda _: 1 // 0, ZeroDivisionError, "zero"),
        (lambda _: None, TypeError, "gave None"),
        (lambda _: "name 10", cardwright.GameError, "gave the move `name 10`"),
    ],
)
def test_a_bots_fault_ends_the_study(bot: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        cardwright.simulate(guessing_game(), games=10**9, bots=bot)


def test_other_threads_run_during_a_study_and_ctrl_c_stops_it() -> None:
    with once(lambda: shards("kept"), _thread.interrupt_main), pytest.raises(KeyboardInterrupt):
        cardwright.simulate("hearts", games=10**12, bots="random", checkpoint="kept")


def test_a_checkpoint_replays_only_what_is_missing_or_changed() -> None:
    def run(**options: Any) -> cardwright.Study:
        return cardwright.sweep(leduc(), {"max_raises": [1, 2]}, games=30, rows=True, **options)

    alone, first = run(), run(checkpoint="kept")
    assert same(alone, first) and first.resumed_games == 0
    whole = run(checkpoint="kept")
    lost, damaged = shards("kept")[:2]
    lost.unlink()
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    resumed = run(checkpoint="kept", threads=3)
    assert same(alone, whole) and same(alone, resumed) and 0 < resumed.resumed_games < whole.resumed_games
    assert run(checkpoint="kept", seed=1).resumed_games == run(checkpoint="kept", training_seed=1).resumed_games == 0


def test_a_checkpoint_refuses_what_it_cannot_keep() -> None:
    with pytest.raises(cardwright.ArgumentError, match="whether the bot `<lambda>` has changed"):
        cardwright.simulate(guessing_game(), bots=lambda _: "name 1", checkpoint="kept")
    with pytest.raises(cardwright.ArgumentError, match="cannot keep a checkpoint"):
        cardwright.simulate(guessing_game(), checkpoint=__file__)
