"""One agent against bots, as a Gymnasium environment. Importing this registers it as `cardwright/Game-v0`."""

import warnings
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from ._environment import RENDER_MODES, check_render_mode, open_environment, render
from ._native import OBSERVATION_BOUND
from .errors import IllegalMoveError, needing_extra
from .game import Game, GameLike, Viewer, view_of
from .options import Bot, OpponentOptions, check_keywords, whole
from .views import View

with needing_extra("gymnasium"):
    import gymnasium
    from gymnasium.utils import EzPickle

Observation: TypeAlias = NDArray[np.float32]


class GameEnv(gymnasium.Env[Observation, SupportsIndex], EzPickle):
    """Each step is one pick of a move, and the reward is the seat's final payoff.

    With no `seat`, the agent moves round the seats from game to game. Gymnasium requires that every action can be taken, so
    one outside the mask is replaced by a random legal one, with a warning. With `strict` it raises `IllegalMoveError`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 (the base class declares it so)
    action_names: list[str]
    """What each action picks."""

    def __init__(
        self,
        game: GameLike,
        opponents: "Bot | Sequence[Bot]" = "learned",
        *,
        seat: int | None = None,
        strict: bool = False,
        render_mode: str | None = None,
        **options: Unpack[OpponentOptions],
    ) -> None:
        check_keywords(options, OpponentOptions)
        game = Game(game)
        EzPickle.__init__(self, game, opponents, seat=seat, strict=strict, render_mode=render_mode, **options)
        self.render_mode = check_render_mode(render_mode)
        self._inner, self._strict, self._is_seeded = open_environment(game, options, opponents, seat), strict, False
        self._seat = self._inner.agent() or 0
        self.action_names = self._inner.action_names()
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        shape = (self._inner.observation_size(),)
        self.observation_space = gymnasium.spaces.Box(-OBSERVATION_BOUND, OBSERVATION_BOUND, shape, np.float32)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        """A seed begins a series of games, and each reset without one goes on to its next."""
        super().reset(seed=seed)
        if seed is None and not self._is_seeded:
            seed = int(self.np_random.integers(2**63))
        self._seat, self._is_seeded = self._inner.reset(None if seed is None else whole("seed", seed)), True
        return self._look()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        number, is_illegal = whole("action", action, most=len(self.action_names) - 1), False
        try:
            seat = self._inner.step(number)
        except IllegalMoveError:
            legal = np.flatnonzero(self.action_masks())
            if self._strict or not legal.size:
                raise
            warnings.warn("an action outside the mask was replaced by a random legal one", stacklevel=2)
            seat, is_illegal = self._inner.step(int(self.np_random.choice(legal))), True
        (observation, info), is_truncated = self._look(), self._inner.is_truncated()
        info["illegal_action"] = is_illegal
        return observation, self._inner.reward(self._seat), seat is None and not is_truncated, is_truncated, info

    def _look(self) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self._inner.observe(self._seat), {"seat": self._seat, "action_mask": self._inner.mask(self._seat)}

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's MaskablePPO asks for."""
        return self._inner.mask(self._seat).astype(np.bool_)

    def legal_picks(self) -> dict[int, str]:
        """What each legal action picks now, in the notation of records."""
        return dict(self._inner.legal_picks())

    def view(self, viewer: Viewer, language: str = "en") -> View:
        """As `State.view`."""
        return view_of(self._inner, viewer, language)

    def render(self) -> Any:
        """Shows what the agent sees."""
        return render(self._inner, self._seat, self.render_mode)


env = GameEnv
gymnasium.register("cardwright/Game-v0", entry_point=f"{__name__}:GameEnv")
