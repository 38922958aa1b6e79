"""What the tests share. They run against the installed wheel, in an empty folder."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from support import two_nodes

os.environ.update(CARDWRIGHT_EFFORT="0.001", CARDWRIGHT_CACHE="", NO_COLOR="1")
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.fixture(autouse=True)
def desk(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def cluster() -> Iterator[Any]:
    with two_nodes() as started:
        yield started
