"""Turns exceptions into the harness's statuses, with the user's own file and line."""

import os
import traceback
from collections.abc import Callable
from typing import Any

from twinbench._abi import Status, harness
from twinbench.declarations import Skip

plugin_files: list[str] = []


class Failure(Exception):
    """One whose status and words are chosen."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def check(status: int) -> None:
    """Passes on the failure of a call into the harness."""
    if status != Status.OK:
        raise Failure(status, harness.tb_reason().decode(errors="replace"))


def _place(error: BaseException, otherwise: str) -> str:
    """The innermost line of a plug-in's file that the error passed through."""
    lines = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    places = [f"{os.path.basename(file)}:{line}" for file, line in lines if file in plugin_files]
    return places[-1] if places else otherwise


def _words(error: BaseException) -> str:
    """One line. A message of several, such as a compiler's, goes to stderr whole."""
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    if len(lines) > 1:
        traceback.print_exception(type(error), error, None)
        lines = [lines[0], "...", lines[-1]] if len(lines) > 2 else lines
    return ": ".join(filter(None, [type(error).__name__, " ".join(lines)]))


def report(error: BaseException, place: str, status: int = Status.SYSTEM_ERROR) -> int:
    """Sets the reason, and gives the status. `place` serves if the traceback has none."""
    words = str(error)
    if isinstance(error, Failure):
        status = error.status
    elif isinstance(error, Skip):
        status = Status.UNSUPPORTED
    else:
        words = _words(error)
    place = _place(error, place)
    has_place = words.startswith(tuple(f"{os.path.basename(file)}:" for file in plugin_files))
    reason = f"{place}: {words}" if place and not has_place else words
    harness.tb_set_reason(b"%s", reason.encode(errors="replace"))
    return status


def guarded(function: Callable[..., int | None], place: str) -> Callable[..., int]:
    """Makes a callback that gives a status, and lets no exception into C."""

    def callback(*arguments: Any) -> int:
        try:
            return function(*arguments) or 0
        except BaseException as error:
            return report(error, place)

    return callback
