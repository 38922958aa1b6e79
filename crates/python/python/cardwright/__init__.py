"""Plays, checks and measures any card game described in JSON.

`cardwright.pettingzoo`, `cardwright.gymnasium` and `cardwright.ray` each need the extra of the same name.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _native
from ._native import Choice
from .errors import ArgumentError, Diagnostic, Error, GameError, IllegalMoveError
from .game import Decision, Game, GameLike, State, allow_read, builtin_names
from .options import Bot
from .studies import Study, compare, metagame, simulate, sweep, tune
from .views import Ending, View

__version__ = _native.VERSION
__all__ = [
    "ArgumentError",
    "Bot",
    "Choice",
    "Decision",
    "Diagnostic",
    "Ending",
    "Error",
    "Game",
    "GameError",
    "GameLike",
    "IllegalMoveError",
    "State",
    "Study",
    "View",
    "allow_read",
    "builtin_names",
    "compare",
    "metagame",
    "simulate",
    "sweep",
    "tune",
]

if TYPE_CHECKING:
    from . import batch as batch
    from . import gymnasium as gymnasium
    from . import pettingzoo as pettingzoo
    from . import ray as ray
else:

    def __getattr__(name: str) -> object:
        # These are slow to import, and most are optional.
        if name in ("batch", "gymnasium", "pettingzoo", "ray"):
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
