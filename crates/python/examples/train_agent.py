"""Trains an agent with sb3-contrib's MaskablePPO until it clearly beats random play.

Usage: python train_agent.py [GAME]. It needs the packages cardwright[gymnasium] and sb3-contrib.
"""

import math
import statistics
import sys
from collections.abc import Callable
from functools import partial

import cardwright
import numpy as np
from cardwright.batch import BatchEnv
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

STEPS_OF_A_ROUND = 10_000
MOST_ROUNDS = 50
TEST_GAMES = 2_000
# More than the usual two, since the agent is tested again after each round.
STANDARD_ERRORS = 4

Policy = Callable[[NDArray[np.float32], NDArray[np.bool_]], NDArray[np.int64]]


def mean_payoff(game: cardwright.Game, policy: Policy, seed: int) -> tuple[float, float]:
    """Among random players, with its standard error."""
    games = BatchEnv(game, TEST_GAMES, opponents="random")
    steps = games.reset(seed)
    # Only the first game in each row counts. Taking whichever end first would favour short ones.
    seats, payoffs = steps.seats, dict[int, float]()
    while len(payoffs) < TEST_GAMES:
        steps = games.step(policy(steps.observations, steps.masks))
        for row in np.flatnonzero(steps.terminated | steps.truncated):
            payoffs.setdefault(int(row), float(steps.rewards[row, seats[row]]))
    return statistics.mean(payoffs.values()), statistics.stdev(payoffs.values()) / math.sqrt(TEST_GAMES)


def main(name: str = "leduc_poker") -> None:
    game, chance = cardwright.Game(name), np.random.default_rng(0)
    baseline, baseline_error = mean_payoff(game, lambda _, masks: (chance.random(masks.shape) * masks).argmax(axis=1), 0)
    print(f"random play: {baseline:+.2f} ± {2 * baseline_error:.2f} a game")

    tables = DummyVecEnv([partial(cardwright.gymnasium.env, game, opponents="random")] * 8)
    agent = MaskablePPO("MlpPolicy", tables, n_steps=250, batch_size=250, n_epochs=4, gamma=1.0, seed=0, device="cpu")
    for number in range(1, MOST_ROUNDS + 1):
        agent.learn(STEPS_OF_A_ROUND, reset_num_timesteps=False)
        payoff, error = mean_payoff(
            game, lambda seen, masks: agent.predict(seen, action_masks=masks, deterministic=True)[0], number << 32
        )
        print(f"after {agent.num_timesteps:,} steps: {payoff:+.2f} ± {2 * error:.2f}")
        if payoff - baseline > STANDARD_ERRORS * math.hypot(error, baseline_error):
            print("The agent clearly beats random play.")
            return
    sys.exit("The agent is not yet clearly better than random play.")


if __name__ == "__main__":
    main(*sys.argv[1:])
