"""The shapes of what a viewer sees."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

Holder: TypeAlias = Literal["game"] | dict[str, int] | dict[str, dict[str, int]]
"""`"game"`, `{"seat": 0}`, `{"team": 0}` or `{"cell": {"x": 0, "y": 0}}`."""


class Side(TypedDict):
    name: str | None
    seats: list[int]


class Ending(TypedDict):
    winners: list[int]
    payoffs: list[int]
    capped: bool
    reason: str
    sides: NotRequired[list[Side]]


class PropertyView(TypedDict):
    id: str
    name: str
    value: str
    number: int | None


class TrackerView(PropertyView):
    holder: Holder


class CardView(TypedDict):
    id: str
    name: str
    card_type: str | None
    rules_text: str | None
    owner: int | None
    cell: list[int] | None
    slot: int | None
    depth: int | None
    behaviours: list[str]
    fields: list[PropertyView]
    trackers: list[PropertyView]


class UnseenView(TypedDict):
    slot: int | None
    cell: list[int] | None
    depth: int | None
    clues: list[str]


class ZoneView(TypedDict):
    id: str
    name: str
    holder: Holder
    zone_type: str | None
    grid: list[int] | None
    count: int
    cards: list[CardView]
    unseen: list[UnseenView]


class View(TypedDict):
    seat: int | None
    round: int
    turn: int
    phase: str | None
    active: int
    deciders: list[int]
    prompt: str | None
    teams: list[list[int]]
    eliminated: list[int]
    trackers: list[TrackerView]
    zones: list[ZoneView]
    stack: list[str]
    ending: Ending | None
