"""The PettingZoo, Gymnasium and batched environments."""

import pickle
import random
from typing import Any

import cardwright
import gymnasium
import numpy as np
import pytest
from cardwright.batch import BatchEnv
from gymnasium.utils.env_checker import check_env
from pettingzoo.test.api_test import api_test
from pettingzoo.test.seed_test import seed_test
from support import guessing_game

every_game = pytest.mark.parametrize("name", cardwright.builtin_names())


@every_game
# Its own card games are let off these by name. A seat whose game is over has no legal action.
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably", "ignore:Action mask numpy array is all zeros")
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy array", "error")
def test_pettingzoo_accepts(name: str) -> None:
    game = cardwright.Game(name)
    api_test(cardwright.pettingzoo.env(game), num_cycles=100)
    seed_test(lambda: cardwright.pettingzoo.env(game), num_cycles=50)


@every_game
@pytest.mark.filterwarnings("ignore:an action outside the mask")
def test_gymnasium_accepts(name: str) -> None:
    check_env(cardwright.gymnasium.env(name, "random"), skip_render_check=True)


@every_game
def test_the_actions_are_the_picks_of_the_same_game(name: str) -> None:
    game, chance = cardwright.Game(name), random.Random(1)
    env, state, choice = cardwright.pettingzoo.env(game), game.start(seed=7), None
    env.reset(seed=7)
    more = env.action_names.index("(more spares)")
    for _ in range(200):
        if not state.deciders:
            break
        seat = state.deciders[0]
        assert env.agent_selection == f"player_{seat}"
        choices = state.choices(seat, choice)
        words = [" ".join(filter(None, [None if choice else it.action, it.pick])) for it in choices]
        picks, mask = env.legal_picks(), env.observe(env.agent_selection)["action_mask"]
        assert set(np.flatnonzero(mask)) - {more} == picks.keys()
        assert set(picks.values()) < set(words) if mask[more] else sorted(picks.values()) == sorted(words)
        env.step(action := chance.choice(sorted(picks)))
        choice = choices[words.index(picks[action])]
        if choice.completed is not None:
            state.apply(seat, choice.completed)
            choice = None
    assert env.view("omniscient") == state.view("omniscient")
    assert list(env.rewards.values()) == (state.ending["payoffs"] if state.ending else [0] * state.players)


def test_an_action_always_means_the_same_card() -> None:
    env = cardwright.pettingzoo.env("hearts", params={"passing": "none"})
    env.reset(seed=1)
    for _ in range(52):
        picks = env.legal_picks()
        assert picks == {action: env.action_names[action] for action in picks}
        env.step(min(picks))


def test_every_pick_can_be_reached_however_many_there_are() -> None:
    env, reached = cardwright.pettingzoo.env(guessing_game(), params={"most": 400}), list[str]()
    more = env.action_names.index("(more spares)")
    while env.observe("player_0")["action_mask"][more]:
        reached += env.legal_picks().values()
        env.step(more)
    reached += env.legal_picks().values()
    assert sorted(reached) == sorted(f"name {number}" for number in range(401))
    env.step(next(action for action, pick in env.legal_picks().items() if pick == "name 400"))
    assert env.view(0)["trackers"][0]["number"] == 400


def test_only_its_maker_observes_a_move_that_is_begun() -> None:
    env = cardwright.pettingzoo.env("hearts")
    before = [env.observe(agent)["observation"] for agent in env.agents]
    env.step(action := min(env.legal_picks()))
    changes = [env.observe(agent)["observation"] - old for agent, old in zip(env.agents, before, strict=True)]
    assert [np.count_nonzero(change) for change in changes] == [1, 0, 0, 0]
    assert changes[0][action - len(env.action_names)] == 1
    assert not env.observe("player_1")["action_mask"].any()


def test_an_illegal_action_is_refused_or_reported() -> None:
    env = cardwright.pettingzoo.env("kuhn_poker")
    spare = env.action_names.index("(spare 1)")
    for action, words in [(spare, "keep to the mask"), (999, "no action 999"), (None, "must take an action")]:
        with pytest.raises(cardwright.IllegalMoveError, match=words):
            env.step(action)
    with pytest.raises(cardwright.IllegalMoveError):
        cardwright.gymnasium.env("kuhn_poker", "random", strict=True).step(spare)
    with pytest.warns(UserWarning, match="outside the mask"):
        assert cardwright.gymnasium.env("kuhn_poker", "random").step(spare)[4]["illegal_action"]


def test_the_limit_on_decisions_truncates() -> None:
    env = cardwright.pettingzoo.env(guessing_game(), max_decisions=1)
    env.step(0)
    assert env.last()[1:4] == (0, False, True)


def test_a_failure_in_play_has_its_place() -> None:
    with pytest.raises(cardwright.GameError, match="zero") as caught:
        cardwright.pettingzoo.env(guessing_game(effect={"do": "set_tracker", "tracker": "named", "to": "9 / number"})).step(0)
    assert caught.value.diagnostics[0]["pointer"].endswith("/effect/to")


def test_one_agent_meets_the_bots_from_each_seat() -> None:
    env: Any = gymnasium.make("cardwright.gymnasium:cardwright/Game-v0", game=guessing_game(), opponents=lambda _: "name 4")
    check_env(env.unwrapped)
    results = []
    for seed, number in [(0, 9), (None, 9), (None, 0)]:
        seat = env.reset(seed=seed)[1]["seat"]
        results.append((seat, *env.step(env.unwrapped.action_names.index(f"name {number}"))[1:3]))
    assert results == [(0, 1, True), (1, 1, True), (0, 0, True)]


def test_the_usual_opponent_has_learned_the_game() -> None:
    env, wins = cardwright.gymnasium.env(guessing_game(), seat=0, effort=0.01), 0
    for seed in range(50):
        env.reset(seed=seed)
        wins += env.step(env.action_names.index("name 5"))[1] > 0
    assert wins < 8, "it would win half against random play"


def test_an_environment_renders_only_what_its_agent_sees_and_can_be_pickled() -> None:
    env = pickle.loads(pickle.dumps(cardwright.pettingzoo.env("hearts", render_mode="ansi")))
    assert env.render().count("13 hidden") == 3


@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_plays_the_games_of_single_environments(threads: int) -> None:
    size, batch = 11, BatchEnv("leduc_poker", 11, threads=threads)
    singles = [cardwright.pettingzoo.env("leduc_poker") for _ in range(size)]
    for number, single in enumerate(singles):
        single.reset(seed=4)
        for _ in range(number):
            single.reset()
    steps, chance, ended = batch.reset(seed=4), np.random.default_rng(0), 0
    for _ in range(20):
        for number, single in enumerate(singles):
            assert single.agent_selection == f"player_{steps.seats[number]}"
            seen = single.observe(single.agent_selection)
            assert (seen["observation"] == steps.observations[number]).all() and (
                seen["action_mask"] == steps.masks[number]
            ).all()
        actions = (chance.random(steps.masks.shape) * steps.masks).argmax(axis=1)
        steps = batch.step(actions)
        for number, single in enumerate(singles):
            single.step(actions[number])
            assert list(single.rewards.values()) == list(steps.rewards[number])
            assert single.terminations["player_0"] == steps.terminated[number]
            for _ in range(size * steps.terminated[number]):
                single.reset()
        ended += steps.terminated.sum()
    assert ended > size


def test_a_batch_takes_no_action_if_one_is_wrong() -> None:
    batch = BatchEnv(guessing_game(), 2)
    with pytest.raises(cardwright.ArgumentError, match="reset"):
        batch.step([0, 0])
    batch.reset()
    for actions in ([0], [0.5, 1], [-1, 0]):
        with pytest.raises(cardwright.ArgumentError, match="2 whole numbers"):
            batch.step(actions)
    with pytest.raises(cardwright.IllegalMoveError, match="in environment 1"):
        batch.step([0, 12])
    assert list(batch.step([0, 0]).seats) == [1, 1]


def test_a_batch_can_have_opponents() -> None:
    batch = BatchEnv(guessing_game(), 2, lambda _: "name 4", seat=1, threads=2)
    assert list(batch.reset().seats) == [1, 1]
    assert batch.step([0, 9]).rewards.tolist() == [[1, 0], [0, 1]]
