"""Many games that step together, into NumPy arrays."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._environment import open_environment
from .errors import ArgumentError
from .game import GameLike
from .options import MOST_THREADS, Bot, OpponentOptions, check_keywords, whole


class Steps(NamedTuple):
    """New arrays, with a row for each game. A game that has just ended has its result beside the start of the next."""

    observations: NDArray[np.float32]
    """What the seat that must now act observes."""
    masks: NDArray[np.bool_]
    """Which actions that seat may take."""
    seats: NDArray[np.int64]
    """That seat."""
    rewards: NDArray[np.float32]
    """Every seat's payoff in the game that the step ended, or else zeros."""
    terminated: NDArray[np.bool_]
    """Whether the step ended a game by its rules."""
    truncated: NDArray[np.bool_]
    """Whether it ended one by its length."""


class BatchEnv:
    """`size` games. The caller plays every seat, or with `opponents`, one seat as in `cardwright.gymnasium`.

    The number of threads, 0 being one for each core, does not change what it gives.
    """

    players: int
    observation_size: int
    action_names: list[str]

    def __init__(
        self,
        game: GameLike,
        size: int,
        opponents: "Bot | Sequence[Bot] | None" = None,
        *,
        seat: int | None = None,
        threads: int = 1,
        **options: Unpack[OpponentOptions],
    ) -> None:
        check_keywords(options, OpponentOptions)
        self.size, threads = whole("size", size, least=1), whole("threads", threads, most=MOST_THREADS)
        one = open_environment(game, options, opponents, seat)
        self.players, self.observation_size, self.action_names = one.players(), one.observation_size(), one.action_names()
        self._inner, self._has_begun = _native.Environments(one, self.size, threads), False

    def reset(self, seed: int | None = None) -> Steps:
        """Begins a new series of games."""
        steps = self._inner.reset(secrets.randbits(64) if seed is None else whole("seed", seed))
        self._has_begun = True
        return Steps(*steps)

    def step(self, actions: ArrayLike) -> Steps:
        """Takes one action in each game. If any is outside its mask, it raises `IllegalMoveError` and takes none."""
        numbers = np.asarray(actions)
        if not self._has_begun:
            raise ArgumentError("the games have not begun; call `reset` first")
        if numbers.shape != (self.size,) or numbers.dtype.kind not in "iu" or numbers.min() < 0:
            raise ArgumentError(f"the actions must be a row of {self.size} whole numbers from 0, not {numbers!r}")
        return Steps(*self._inner.step(numbers.astype(np.uintp)))


env = BatchEnv
