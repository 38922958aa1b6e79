"""Measures the environments against their peers, interleaved in one run, by processor time.

Every side builds an observation and a mask at each step, draws a legal action at random, and begins a new game when one
ends. It needs an optimised cardwright, and the packages open-spiel, rlcard, pgx and pettingzoo[classic]==1.25.0,
which still has Gin Rummy.
"""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from importlib import import_module, metadata
from typing import Any

import cardwright
import numpy as np

REPEATS = 9
SECONDS = 0.3
BATCH = 256
# Pgx does better with more.
PGX_BATCH = 4096
# The peers play one deal of these.
ONE_DEAL = {"deals": 1}

Loop = Iterator[int]
"""Gives the number of decisions that it has made since it last gave one."""


def batched(game: str, **params: int) -> Loop:
    games, chance = cardwright.batch.env(game, BATCH, params=params), np.random.default_rng(0)
    steps = games.reset(0)
    while True:
        steps = games.step((chance.random(steps.masks.shape) * steps.masks).argmax(axis=1))
        yield BATCH


def aec(env: Any) -> Loop:
    env.reset(seed=0)
    while True:
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            is_over = terminated or truncated
            env.step(None if is_over else random.choice(observation["action_mask"].nonzero()[0]))
            yield 0 if is_over else 1
        env.reset()


def open_spiel(name: str, in_place: bool) -> Loop:
    """`in_place` has it fill one NumPy array, which is faster than its usual list."""
    pyspiel = import_module("pyspiel")
    game = pyspiel.load_game(name)
    observer = import_module("open_spiel.python.observation").make_observation(
        game, pyspiel.IIGObservationType(perfect_recall=True)
    )
    while True:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            # Its chance outcomes in this game are all as likely as each other.
            if not state.is_chance_node():
                observer.set_from(state, state.current_player()) if in_place else state.information_state_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(random.choice(state.legal_actions()))
        yield decisions


def rlcard(name: str) -> Loop:
    env = import_module("rlcard").make(name, config={"seed": 0})
    while True:
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            yield 1


def pgx(name: str) -> Loop:
    jax, env = import_module("jax"), import_module("pgx").make(name)
    step = jax.vmap(import_module("pgx.experimental").auto_reset(env.step, env.init))

    def advance(state: Any, key: Any) -> Any:
        key, for_actions, for_games = jax.random.split(key, 3)
        actions = jax.random.categorical(for_actions, jax.numpy.log(state.legal_action_mask))
        return step(state, actions, jax.random.split(for_games, PGX_BATCH)), key

    key, compiled = jax.random.PRNGKey(0), jax.jit(advance)
    state = jax.vmap(env.init)(jax.random.split(key, PGX_BATCH))
    while True:
        state, key = jax.block_until_ready(compiled(state, key))
        yield PGX_BATCH


def rate(loop: Loop) -> float:
    steps, began = 0, time.process_time()
    while (spent := time.process_time() - began) < SECONDS:
        steps += sum(next(loop) for _ in range(20))
    return steps / spent


def classic(name: str) -> Loop:
    return aec(import_module(f"pettingzoo.classic.rlcard_envs.{name}").env())


PAIRS: dict[str, Callable[[], tuple[Loop, Loop]]] = {
    "Hearts | batched | OpenSpiel": lambda: (batched("hearts", **ONE_DEAL), open_spiel("hearts", in_place=False)),
    "Hearts | batched | OpenSpiel, in place": lambda: (batched("hearts", **ONE_DEAL), open_spiel("hearts", in_place=True)),
    "Gin Rummy | batched | RLCard": lambda: (batched("gin_rummy", **ONE_DEAL), rlcard("gin-rummy")),
    "Leduc | batched | Pgx": lambda: (batched("leduc_poker"), pgx("leduc_holdem")),
    "Gin Rummy | single | PettingZoo": lambda: (
        aec(cardwright.pettingzoo.env("gin_rummy", params=ONE_DEAL)),
        classic("gin_rummy"),
    ),
    "Leduc | single | PettingZoo": lambda: (aec(cardwright.pettingzoo.env("leduc_poker")), classic("leduc_holdem")),
}


def main() -> None:
    print(", ".join(f"{name} {metadata.version(name)}" for name in ("open-spiel", "rlcard", "pettingzoo", "pgx", "jax")))
    print("| Game | Ours | Peer | Our steps a second | Its | Ratio (least to most) |\n|---|---|---|--:|--:|--:|")
    for title, make in PAIRS.items():
        loops = make()
        # The first pair warms them up.
        ours, theirs = zip(*[[rate(loop) for loop in loops] for _ in range(REPEATS + 1)][1:], strict=True)
        ratios = [own / other for own, other in zip(ours, theirs, strict=True)]
        rates = " | ".join(f"{statistics.median(side):,.0f}" for side in (ours, theirs))
        print(f"| {title} | {rates} | {statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f}) |", flush=True)


if __name__ == "__main__":
    main()
