"""Games, and games in progress."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias, Unpack, cast

from . import _native
from ._native import Choice
from .errors import Diagnostic
from .options import Setup, TableOptions, check_keywords, whole
from .views import Ending, View

GameLike: TypeAlias = "Game | str | os.PathLike[str] | Mapping[str, Any]"
Viewer: TypeAlias = int | Literal["spectator", "omniscient"]
# A seat with its move, or with the seed of a sample that was taken for it.
_Step: TypeAlias = tuple[int, str | int]


def builtin_names() -> list[str]:
    """The names of the games that come with the package."""
    return _native.Game.builtin_names()


def allow_read(folder: str | os.PathLike[str]) -> None:
    """Lets every game that this process loads read the files under a folder, as well as those in its own."""
    _native.Game.allow_read(folder)


def view_of(source: _native.State | _native.Environment, viewer: Viewer, language: str) -> View:
    seat = None if viewer in ("spectator", "omniscient") else whole("viewer", viewer)
    return cast(View, json.loads(source.view(seat, viewer == "omniscient", language)))


class Game:
    """A checked definition: a built-in game's name, a JSON file, a folder that holds `game.json`, or a dict.

    A definition with errors raises `GameError`, which holds them all. A pickle carries all the game's files.
    """

    _inner: _native.Game

    def __init__(self, game: "GameLike | _native.Game") -> None:
        if isinstance(game, Game):
            self._inner = game._inner
        elif isinstance(game, _native.Game):
            self._inner = game
        elif isinstance(game, Mapping):
            self._inner = _native.Game.from_json(json.dumps(dict(game), indent=2, ensure_ascii=False))
        else:
            self._inner = _native.Game.find(game)

    @property
    def name(self) -> str:
        return self._inner.name()

    @property
    def player_counts(self) -> list[int]:
        return self._inner.player_counts()

    @property
    def warnings(self) -> list[Diagnostic]:
        """What is doubtful in the definition, though it can be played."""
        return cast(list[Diagnostic], json.loads(self._inner.warnings()))

    def to_dict(self) -> dict[str, Any]:
        """The definition with all that it includes, to change and load again."""
        return cast(dict[str, Any], json.loads(self._inner.to_json()))

    def start(self, *, seed: int = 0, **options: Unpack[TableOptions]) -> "State":
        """Sets a game up, and runs it to its first decision."""
        check_keywords(options, TableOptions)
        return _replay((self, Setup.of(options, seed)), [])

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle_game, (self._inner.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Game {self.name}>"


class State:
    """One game in progress, from `Game.start`. Seats count from 0, and moves are text in the notation of records.

    A clone, a copy or a pickle goes on exactly as the original would, its future shuffles included. To look ahead fairly,
    use `sample`.
    """

    def __init__(self, native: _native.State, origin: tuple[Game, Setup] | str | None, steps: list[_Step]) -> None:
        # It is pickled as the way to it: a setup or a record, and the steps since.
        self._inner, self._origin, self._steps = native, origin, steps

    @staticmethod
    def from_record(text: str) -> "State":
        """Plays back a record that carries its game, checking all that it claims."""
        return _replay(text, [])

    @property
    def game(self) -> Game:
        return Game(self._inner.game())

    @property
    def players(self) -> int:
        return self._inner.players()

    @property
    def deciders(self) -> list[int]:
        """The seats that must move now: several in a simultaneous phase, and none once the game is over."""
        return self._inner.deciders()

    @property
    def decisions(self) -> int:
        """The number of moves made so far."""
        return self._inner.decisions()

    @property
    def ending(self) -> Ending | None:
        ending = self._inner.ending()
        return None if ending is None else cast(Ending, json.loads(ending))

    def legal_moves(self, seat: int) -> list[str]:
        """Every complete move that the seat may make now. More than 100,000 is an error, and `choices` has no such limit."""
        return self._inner.legal_moves(whole("seat", seat))

    def choices(self, seat: int, after: Choice | None = None) -> list[Choice]:
        """Builds a move pick by pick: first the pairs of an action and its first pick, then what may follow a choice."""
        return self._inner.choices(whole("seat", seat), after)

    def apply(self, seat: int, move: str) -> None:
        """Makes a move, and runs the game on to its next decision. After `IllegalMoveError` the state is unchanged."""
        self._inner.apply(whole("seat", seat), move)
        self._steps.append((seat, move))

    def view(self, viewer: Viewer, language: str = "en") -> View:
        """What a seat sees or remembers, or what a `"spectator"` or an `"omniscient"` viewer does."""
        return view_of(self._inner, viewer, language)

    def sample(self, seat: int, seed: int) -> "State":
        """A whole state that the seat cannot tell from this one, with fresh chance. It has no record."""
        seat, seed = whole("seat", seat), whole("seed", seed)
        return State(self._inner.sample(seat, seed), self._origin, [*self._steps, (seat, seed)])

    def clone(self) -> "State":
        return State(self._inner.copy(), self._origin, self._steps.copy())

    def record(self) -> str:
        """The game so far as the JSON of a record, with its definition and its hidden cards."""
        return self._inner.record()

    def __copy__(self) -> "State":
        return self.clone()

    def __deepcopy__(self, memo: object) -> "State":
        return self.clone()

    def __reduce__(self) -> tuple[object, ...]:
        if self._origin is None:
            raise TypeError("a bot's sample cannot be pickled, as the way to it is a secret; use `clone`")
        if not self.deciders and self.ending is None:
            raise TypeError("a game that has failed cannot be pickled; keep its `record`")
        return _replay, (self._origin, self._steps)

    def __repr__(self) -> str:
        return f"<State of {self.game.name} after {self.decisions} moves, deciders {self.deciders}>"


class Decision:
    """What a function that sits as a bot is asked. It gives away nothing that is hidden from the seat."""

    def __init__(self, native: _native.Decision) -> None:
        self._inner = native

    @property
    def seat(self) -> int:
        return self._inner.seat()

    @property
    def seed(self) -> int:
        """A bot that draws its chance from this gives the same results in every run."""
        return self._inner.seed()

    def legal_moves(self) -> list[str]:
        return self._inner.legal_moves()

    def choices(self, after: Choice | None = None) -> list[Choice]:
        return self._inner.choices(after)

    def view(self, language: str = "en") -> View:
        return cast(View, json.loads(self._inner.view(language)))

    def sample(self, seed: int) -> State:
        """A whole state that the seat cannot tell from the real one, to look ahead in."""
        return State(self._inner.sample(whole("seed", seed)), None, [])


def asking(name: str, bot: Callable[[Decision], str]) -> Callable[[_native.Decision], str]:
    """A bot as the native module calls it."""

    def ask(decision: _native.Decision) -> str:
        move: object = bot(Decision(decision))
        if not isinstance(move, str):
            raise TypeError(f"the bot `{name}` gave {move!r}; have it give one of the decision's legal moves, as text")
        return move

    return ask


def _unpickle_game(data: bytes) -> Game:
    return Game(_native.Game.from_bytes(data))


def _replay(origin: tuple[Game, Setup] | str, steps: list[_Step]) -> State:
    native = _native.State.from_record(origin) if isinstance(origin, str) else origin[0]._inner.start(origin[1])
    for seat, step in steps:
        if isinstance(step, str):
            native.apply(seat, step)
        else:
            native = native.sample(seat, step)
    return State(native, origin, list(steps))
