"""The examples of the manual's page and of the package's README, run from top to bottom."""

import re
import shlex
import subprocess
from typing import Any

import pytest
from support import ROOT

ADDRESS = "head.example:6379"
# These build the package, as .ci/checks/python does, or need an optimised build and large packages.
RUN_ELSEWHERE = ("pip install ", "python3 benchmarks/", "python crates/python/examples/")


@pytest.mark.parametrize("page", ["docs/python.md", "crates/python/README.md"])
def test_the_examples_run(page: str, cluster: Any) -> None:
    text = (ROOT / page).read_text().replace(ADDRESS, cluster.address)
    blocks, names = re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL), dict[str, Any]()
    assert blocks
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
            continue
        assert language == "sh"
        for line in code.splitlines():
            if not line.startswith(RUN_ELSEWHERE):
                subprocess.run(shlex.split(line), check=True, capture_output=True)
