"""What the environments have in common."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from . import _native
from .errors import ArgumentError
from .game import Game, GameLike, Viewer, view_of
from .options import Bot, Setup, Simulation, TableOptions, whole

RENDER_MODES = ["ansi", "human"]


def open_environment(
    game: GameLike, options: Mapping[str, Any], opponents: "Bot | Sequence[Bot] | None" = None, seat: int | None = None
) -> _native.Environment:
    """With no opponents, the caller plays every seat."""
    if opponents is None and seat is not None:
        raise ArgumentError("a seat is given, but no opponents for the others; give `opponents`")
    setup = Setup.of(cast(TableOptions, options), 0)
    simulation = Simulation.of({**options, "bots": "random" if opponents is None else opponents})
    seat = None if seat is None else whole("seat", seat)
    return _native.Environment(Game(game)._inner, setup, simulation, opponents is not None, seat)


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ArgumentError(f"there is no render mode `{mode}`; give {' or '.join(RENDER_MODES)}")
    return mode


def render(environment: _native.Environment, viewer: Viewer, mode: str | None) -> str | None:
    """A line for each tracker and each zone with cards in it."""
    if mode is None:
        return None

    def whose(holder: str | Mapping[str, object]) -> str:
        return "" if isinstance(holder, str) else "".join(f" of {kind} {number}" for kind, number in holder.items())

    view = view_of(environment, viewer, "en")
    lines = [f"Round {view['round']}, turn {view['turn']}, {view['phase']}"]
    lines += [f"{tracker['name']}{whose(tracker['holder'])}: {tracker['value']}" for tracker in view["trackers"]]
    for zone in (zone for zone in view["zones"] if zone["count"]):
        hidden = zone["count"] - len(zone["cards"])
        cards = [card["name"] for card in zone["cards"]] + ([f"{hidden} hidden"] if hidden else [])
        lines.append(f"{zone['name']}{whose(zone['holder'])}: {', '.join(cards)}")
    if mode == "ansi":
        return "\n".join(lines)
    print(*lines, sep="\n", end="\n\n")
    return None
