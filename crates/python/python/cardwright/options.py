"""The keywords that several calls share, and the forms in which the native module takes them."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias, TypedDict

from . import _native
from .errors import ArgumentError

if TYPE_CHECKING:
    from .game import Decision
    from .ray import Cluster

Bot: TypeAlias = "str | os.PathLike[str] | Callable[[Decision], str]"
"""A name such as `"learned"`, a strategy file, or a function that gives a move."""
Functions: TypeAlias = list[tuple[str, Callable[[_native.Decision], str]]]

MOST_THREADS = 1024


class TableOptions(TypedDict, total=False):
    players: int | None
    params: Mapping[str, int | bool | str]
    decks: str | Sequence[str | Sequence[str]]


class EnvOptions(TableOptions, total=False):
    max_decisions: int


class OpponentOptions(EnvOptions, total=False):
    effort: float
    training_seed: int


class StudyOptions(OpponentOptions, total=False):
    games: int
    seed: int
    bots: "Bot | Sequence[Bot]"
    rotate: bool
    rotate_decks: bool
    threads: int
    rows: bool
    cluster: "str | Cluster | None"
    checkpoint: str | os.PathLike[str] | None


class ReportOptions(StudyOptions, total=False):
    brief: bool
    effect_games: int
    skill_games: int


class Dispatcher(Protocol):
    """Carries one study's shards to a cluster. Many threads call it at once."""

    slots: int

    def submit(self, parts: list[tuple[str, bytes]], first: int, end: int) -> Any:
        """Has `_native.play_shard` called somewhere, and gives a ticket."""

    def wait(self, ticket: Any) -> bytes | None:
        """Gives its answer, or None if that has not come within a moment."""

    def cancel(self, ticket: Any) -> None: ...


def check_keywords(options: Mapping[str, object], known: type) -> None:
    for name in options:
        if name not in known.__annotations__:
            raise TypeError(f"unknown keyword {name!r}; the options are {', '.join(known.__annotations__)}")


def whole(name: str, value: SupportsIndex, least: int = 0, most: int = 2**64 - 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"`{name}` must be a whole number, not {value!r}")
    if not least <= (number := operator.index(value)) <= most:
        raise ArgumentError(f"`{name}` cannot be {number}; give from {least} to {most}")
    return number


def as_text(value: object) -> str:
    """A param's value, as the command line takes it."""
    # NumPy's bools are no `bool`.
    return str(value).lower() if type(value).__name__ in ("bool", "bool_") else str(value)


@dataclass(frozen=True)
class Setup:
    players: int | None
    params: list[tuple[str, str]]
    decks: list[str | list[str]]
    seed: int

    @classmethod
    def of(cls, options: TableOptions, seed: int) -> "Setup":
        players, decks = options.get("players"), options.get("decks", ())
        if any(isinstance(deck, Mapping) for deck in decks):
            raise TypeError("a deck is the id of one of the game's, or a list of card ids with one for each copy")
        return cls(
            players=None if players is None else whole("players", players),
            params=[(name, as_text(value)) for name, value in options.get("params", {}).items()],
            decks=[decks] if isinstance(decks, str) else [deck if isinstance(deck, str) else list(deck) for deck in decks],
            seed=whole("seed", seed),
        )


@dataclass(frozen=True)
class Simulation:
    games: int
    bots: list[str]
    functions: Functions
    rotate: bool
    rotate_decks: bool
    effort: float
    training_seed: int
    threads: int
    max_decisions: int | None
    rows: bool
    brief: bool
    effect_games: int | None
    skill_games: int
    dispatcher: Dispatcher | None
    checkpoint: str | None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Simulation":
        bots, functions = _name_bots(options.get("bots", "learned"))
        checkpoint = options.get("checkpoint")
        return cls(
            games=whole("games", options.get("games", 1000), least=1),
            bots=bots,
            functions=functions,
            rotate=bool(options.get("rotate")),
            rotate_decks=bool(options.get("rotate_decks")),
            effort=float(options["effort"]) if "effort" in options else _usual_effort(),
            training_seed=whole("training_seed", options.get("training_seed", 0)),
            threads=whole("threads", options.get("threads", 0), most=MOST_THREADS),
            max_decisions=whole("max_decisions", options["max_decisions"], least=1) if "max_decisions" in options else None,
            rows=bool(options.get("rows")),
            brief=bool(options.get("brief")),
            effect_games=whole("effect_games", options["effect_games"]) if "effect_games" in options else None,
            skill_games=whole("skill_games", options.get("skill_games", 0)),
            dispatcher=_dispatcher(options.get("cluster"), functions),
            checkpoint=None if checkpoint is None else os.fspath(checkpoint),
        )


def _usual_effort() -> float:
    try:
        return float(text := os.environ.get("CARDWRIGHT_EFFORT", "1"))
    except ValueError:
        raise ArgumentError(f"CARDWRIGHT_EFFORT is `{text}`; set it to a number, where 1 is the default") from None


def _dispatcher(cluster: "str | Cluster | None", functions: Functions) -> Dispatcher | None:
    if isinstance(cluster, str):
        from .ray import Cluster

        cluster = Cluster(cluster)
    return None if cluster is None else cluster.dispatcher(functions)


def _name_bots(bots: "Bot | Iterable[Bot]") -> tuple[list[str], Functions]:
    """Results name a function as Python does, with a number if another bot has that name."""
    from .game import asking

    seats = [bots] if isinstance(bots, str | os.PathLike) or callable(bots) else list(bots)
    if not seats:
        raise ArgumentError("no bots are given; give one for all seats, or one for each")
    taken = {os.fspath(bot) for bot in seats if not callable(bot)} | {"learned", "random", "greedy"}
    names: dict[int, str] = {}
    functions: Functions = []
    for bot in seats:
        if callable(bot) and id(bot) not in names:
            name = stem = getattr(bot, "__name__", type(bot).__name__)
            for number in range(2, len(taken) + 3):
                name = f"{stem}_{number}" if name in taken else name
            taken.add(name)
            names[id(bot)] = name
            functions.append((name, asking(name, bot)))
    return [names[id(bot)] if callable(bot) else os.fspath(bot) for bot in seats], functions
