"""Balance reports and experiments. Each function takes the flags of the command of its name as keywords."""

import html
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from . import _native
from .errors import ArgumentError, needing_extra
from .game import Game, GameLike
from .options import ReportOptions, Setup, Simulation, StudyOptions, as_text, check_keywords

if TYPE_CHECKING:
    import pandas

Axes: TypeAlias = Mapping[str, str | Iterable[int | bool | str]]
"""The values of each param or `CARD.FIELD`: a list, a range, or text such as `"10..50:10"`."""
Row: TypeAlias = dict[str, Any]


class Study:
    """What a report or an experiment found. A notebook shows it as the page of `--report`."""

    data: dict[str, Any]
    """The document of `--json`."""
    html: str
    """The page of `--report`."""
    resumed_games: int
    """The games that came from the checkpoint."""
    tuned: Game | None
    """The game with the changes that `tune` found."""

    def __init__(self, main_table: str, native: tuple[str, str, bytes, int, _native.Game | None]) -> None:
        document, self.html, self._rows, self.resumed_games, tuned = native
        self.data, self._main_table = json.loads(document), main_table
        self.tuned = None if tuned is None else Game(tuned)

    @property
    def findings(self) -> list[str]:
        return [finding["text"] for finding in self.data["findings"]]

    @property
    def tables(self) -> list[str]:
        """The names that `to_pandas` takes."""
        lists = [name for name, value in self.data.items() if isinstance(value, list)]
        return [*lists, "games"] if self._rows else lists

    def rows(self, table: str | None = None) -> list[Row]:
        """As `to_pandas`, as plain dicts."""
        table = table or self._main_table
        if table not in self.tables:
            remedy = "run it with rows=True" if table == "games" else f"its tables are {', '.join(self.tables)}"
            raise ArgumentError(f"the study has no table `{table}`; {remedy}")
        if table == "games":
            return [json.loads(line) for line in self._rows.splitlines()]
        entries = self.data[table]
        if table == "matchups":
            names = [deck["name"] for deck in self.data["decks"]]
            rates = ((deck, *pair) for deck, row in zip(names, entries, strict=True) for pair in zip(names, row, strict=True))
            entries = [{"deck": deck, "rival": rival, "win_rate": rate} for deck, rival, rate in rates]
        elif table in ("seats", "teams"):
            entries = [{table[:-1]: number, **entry} for number, entry in enumerate(entries)]
        elif table == "points":
            entries = [_point(entry) for entry in entries]
        return [dict(_columns("", entry)) if isinstance(entry, dict) else {table: entry} for entry in entries]

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """One of `tables`, or the study's main one. A figure's 95% interval is in the columns that end `_low` and `_high`."""
        with needing_extra("pandas"):
            import pandas
        return pandas.DataFrame(self.rows(table))

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles stay out of the notebook.
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" style="width: 100%; height: 45em; border: 0"></iframe>'

    def __repr__(self) -> str:
        return "\n".join(["Study:", *(f"- {finding}" for finding in self.findings)])


def _point(point: Row) -> Row:
    """With the values that were varied in front, named and typed as in the rows of its games."""

    def typed(text: str) -> object:
        return json.loads(text) if text in ("true", "false") else int(text) if text.removeprefix("-").isdecimal() else text

    figures = {name: value for name, value in point.items() if name != "values" and value != []}
    return {f"given_{name}" if name in figures else name: typed(text) for name, text in point["values"].items()} | figures


def _columns(name: str, value: object) -> Iterator[tuple[str, object]]:
    """Gives whatever is nested a column of its own."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = {entry.get("id", number): entry for number, entry in enumerate(value)}
    if not isinstance(value, dict):
        yield name, value
        return
    is_estimate = value.keys() == {"value", "low", "high"}
    for key, inner in value.items():
        yield from _columns(name if is_estimate and key == "value" else f"{name}_{key}" if name else key, inner)


def _settings(options: StudyOptions, known: type = StudyOptions) -> tuple[Setup, Simulation]:
    check_keywords(options, known)
    return Setup.of(options, options.get("seed", 0)), Simulation.of(options)


def _axes(vary: Axes) -> list[str]:
    return [f"{name}={values if isinstance(values, str) else ','.join(map(as_text, values))}" for name, values in vary.items()]


def simulate(game: GameLike, **options: Unpack[ReportOptions]) -> Study:
    """Has bots play many games, and says how the game is balanced."""
    return Study("seats", Game(game)._inner.report(*_settings(options, ReportOptions)))


def compare(a: GameLike, b: GameLike, **options: Unpack[StudyOptions]) -> Study:
    """Plays two versions of a game on the same seeds, and says what changed."""
    return Study("changes", Game(a)._inner.compare(Game(b)._inner, *_settings(options)))


def sweep(game: GameLike, vary: Axes, **options: Unpack[StudyOptions]) -> Study:
    """Plays a game at every point of a grid of params or card fields."""
    return Study("points", Game(game)._inner.sweep(_axes(vary), *_settings(options)))


def tune(
    game: GameLike,
    vary: Axes | None = None,
    *,
    length: float | None = None,
    win_rate: float | None = None,
    **options: Unpack[StudyOptions],
) -> Study:
    """Finds the fewest and smallest changes that balance a game. `win_rate` is a share, from 0 to 1."""
    return Study("changes", Game(game)._inner.tune(_axes(vary or {}), length, win_rate, *_settings(options)))


def metagame(game: GameLike, **options: Unpack[StudyOptions]) -> Study:
    """Searches for strong legal decks, and gives their match-ups."""
    return Study("decks", Game(game)._inner.metagame(*_settings(options)))
