"""Any game as a PettingZoo environment."""

import secrets
from typing import Any, SupportsIndex, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from ._environment import RENDER_MODES, check_render_mode, open_environment, render
from ._native import OBSERVATION_BOUND
from .errors import IllegalMoveError, needing_extra
from .game import Game, GameLike, Viewer, view_of
from .options import EnvOptions, check_keywords, whole
from .views import View

with needing_extra("pettingzoo"):
    from gymnasium import spaces
    from gymnasium.utils import EzPickle
    from pettingzoo.utils.env import AECEnv

Observation: TypeAlias = dict[str, NDArray[Any]]


class GameEnv(AECEnv[str, Observation, SupportsIndex | None], EzPickle):
    """The agents `player_0`, `player_1` and so on take one pick of a move at each step. Rewards are the final payoffs."""

    action_names: list[str]
    """What each action picks."""

    def __init__(self, game: GameLike, *, render_mode: str | None = None, **options: Unpack[EnvOptions]) -> None:
        check_keywords(options, EnvOptions)
        game = Game(game)
        EzPickle.__init__(self, game, render_mode=render_mode, **options)
        self.metadata = {"name": game.name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = check_render_mode(render_mode)
        self._inner = open_environment(game, options)
        self.action_names = self._inner.action_names()
        self.possible_agents = [f"player_{seat}" for seat in range(self._inner.players())]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(len(self.action_names)) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self._begin(secrets.randbits(64))

    def _new_observation_space(self) -> spaces.Space[Any]:
        features = spaces.Box(-OBSERVATION_BOUND, OBSERVATION_BOUND, (self._inner.observation_size(),), np.float32)
        return spaces.Dict({"observation": features, "action_mask": spaces.Box(0, 1, (len(self.action_names),), np.int8)})

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed begins a series of games, and each reset without one goes on to its next."""
        self._begin(None if seed is None else whole("seed", seed))
        if self.render_mode == "human":
            self.render()

    def _begin(self, seed: int | None) -> None:
        self.agent_selection = self.possible_agents[self._inner.reset(seed)]
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        seat = self._seats[agent]
        return {"observation": self._inner.observe(seat), "action_mask": self._inner.mask(seat)}

    def step(self, action: SupportsIndex | None) -> None:
        """An action outside the mask raises `IllegalMoveError`, and changes nothing."""
        if not self.agents:
            raise IllegalMoveError("the game is over; reset the environment")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if action is None:
            raise IllegalMoveError(f"{self.agent_selection} must take an action; None is only for one whose game is over")
        seat = self._inner.step(whole("action", action))
        if seat is not None:
            self.agent_selection = self.possible_agents[seat]
        else:
            self.rewards = {agent: self._inner.reward(seat) for agent, seat in self._seats.items()}
            self._cumulative_rewards = self.rewards.copy()
            (self.truncations if self._inner.is_truncated() else self.terminations).update(dict.fromkeys(self.agents, True))
        if self.render_mode == "human":
            self.render()

    def legal_picks(self) -> dict[int, str]:
        """What each legal action picks now, in the notation of records."""
        return dict(self._inner.legal_picks())

    def view(self, viewer: Viewer, language: str = "en") -> View:
        """As `State.view`."""
        return view_of(self._inner, viewer, language)

    def render(self) -> str | None:
        """Shows what the selected agent sees."""
        return render(self._inner, self._seats[self.agent_selection], self.render_mode)

    def close(self) -> None:
        """It holds nothing that needs closing."""


def env(game: GameLike, *, render_mode: str | None = None, **options: Unpack[EnvOptions]) -> GameEnv:
    """An AEC environment for a built-in game's name, a path, a dict or a `Game`."""
    return GameEnv(game, render_mode=render_mode, **options)
