"""Playing the games of a study on a Ray cluster. Every node needs this package, and none needs the game's files."""

import functools
import logging
import socket
import threading
from typing import Any
from urllib.parse import urlsplit

from . import _native
from .errors import ArgumentError, needing_extra
from .options import Dispatcher, Functions, whole

with needing_extra("ray"):
    import ray

# A shard whose worker dies is played again this often, so that one which kills every worker ends the study.
_RETRIES = 10
# Smaller parts go with each shard, and larger ones once, through Ray's store of objects.
_INLINE_BYTES = 20_000
_PARTS_KEPT = 64
_PATIENCE_SECONDS = 0.1


class Cluster:
    """The cluster at an address such as `"10.0.0.1:6379"`, or with none, the one that this process is connected to.

    It never starts one. `slots` is how many shards it is taken to play at once: by default its processors as each study
    begins. Give more to have a cluster that scales by demand grow.
    """

    def __init__(self, address: str | None = None, *, slots: int | None = None) -> None:
        self._slots = None if slots is None else whole("slots", slots, least=1)
        if address is not None:
            _connect(address)
        elif not ray.is_initialized():
            raise ArgumentError("this process is not connected to Ray; give the cluster's address, or call `ray.init` first")

    def dispatcher(self, functions: Functions) -> Dispatcher:
        """For one study."""
        return _Dispatcher(self._slots or max(1, int(ray.cluster_resources().get("CPU", 0))), functions)


_address: str | None = None


def _connect(address: str) -> None:
    global _address
    if ray.is_initialized():
        if address not in ("auto", _address, ray.get_runtime_context().gcs_address):
            raise ArgumentError(
                f"this process is already connected to Ray, but not at `{address}`; give `Cluster()` for that one"
            )
        return
    try:
        if address != "auto":
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not parts.hostname or not parts.port:
                raise ValueError("it is not of the form HOST:PORT")
            # Ray itself would go on trying for minutes.
            socket.create_connection((parts.hostname, parts.port), timeout=10).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError) as error:
        raise ArgumentError(
            f"cannot reach Ray at `{address}`: {error}; give the address that `ray start --head` printed"
        ) from error
    _address = address


def _play(first: int, end: int, ids: list[str], functions: Functions, *parts: bytes) -> bytes:
    return _native.play_shard(list(zip(ids, parts, strict=True)), first, end, functions)


@functools.cache
def _task() -> Any:
    return ray.remote(num_cpus=1, max_retries=_RETRIES)(_play)


class _Dispatcher:
    def __init__(self, slots: int, functions: Functions) -> None:
        self.slots = slots
        self._functions: object = ray.put(functions) if functions else []
        self._stored: dict[str, object] = {}
        self._lock = threading.Lock()

    def _argument(self, name: str, part: bytes) -> object:
        if len(part) <= _INLINE_BYTES:
            return part
        with self._lock:
            stored = self._stored[name] = self._stored.pop(name, None) or ray.put(part)
            if len(self._stored) > _PARTS_KEPT:
                del self._stored[next(iter(self._stored))]
            return stored

    def submit(self, parts: list[tuple[str, bytes]], first: int, end: int) -> Any:
        arguments = [self._argument(name, part) for name, part in parts]
        return _task().remote(first, end, [name for name, _ in parts], self._functions, *arguments)

    def wait(self, ticket: Any) -> bytes | None:
        try:
            answer: bytes = ray.get(ticket, timeout=_PATIENCE_SECONDS)
        except ray.exceptions.GetTimeoutError:
            return None
        return answer

    def cancel(self, ticket: Any) -> None:
        ray.cancel(ticket)
