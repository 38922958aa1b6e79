"""The package's exceptions."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict


class Diagnostic(TypedDict):
    """A fault with its place and its remedy, as `--json` gives it."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    file: str
    line: int
    column: int
    pointer: str
    hint: str | None


class Error(Exception):
    """The base of the package's exceptions."""


class GameError(Error):
    """A definition or a record has faults, or a game failed in play. Its text shows each fault in its file."""

    diagnostics: list[Diagnostic]

    def __init__(self, text: str, diagnostics: str) -> None:
        super().__init__(text, diagnostics)
        self.diagnostics = json.loads(diagnostics)

    def __str__(self) -> str:
        return str(self.args[0])


class IllegalMoveError(Error, ValueError):
    """A move or an action is not legal. Nothing has changed."""


class ArgumentError(Error, ValueError):
    """A call is wrong, as with an unknown param, or cannot be carried out, as with a cluster that is not there."""


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Says how to install what the imports inside it lack."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f"install the package with its extra, as `cardwright[{extra}]`"
        raise ModuleNotFoundError(f"this needs {error.name}; {remedy}", name=error.name) from error
