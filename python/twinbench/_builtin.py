"""A class that implements a built-in benchmark."""

from collections.abc import Mapping
from typing import Any

from twinbench import _abi, _arrays
from twinbench._arrays import Host, Layout
from twinbench._state import State
from twinbench.declarations import Implementation


def _read_only(problem: int) -> dict[str, Host]:
    views = _arrays.views(problem)
    for view in views.values():
        view.flags.writeable = False
    return views


class Solver(State):
    def __init__(
        self, declared: Implementation, axes: Mapping[str, Any], context: int, problem: int
    ) -> None:
        super().__init__(declared, axes, context)
        self._object = declared.code(_read_only(problem), dict(axes))
        self.run()  # It may compile and tune in its first run.

    def load(self, problem: int) -> None:
        self._object.load(_read_only(problem))

    def poison(self) -> None:
        self.results = {name: self.library.spoil(each) for name, each in self.results.items()}

    def run(self) -> None:
        self.results = {}
        self.results = self.finish(self._object.run())

    def deliver(self, output: int, answer: int) -> None:
        results = self.results
        if hasattr(self._object, "fetch"):
            results = self.finish(self._object.fetch(dict(results)))
        views = _arrays.views(output).items()
        layouts = {name: Layout(view.dtype.name, view.shape) for name, view in views}
        _arrays.deliver(output, layouts, self.on_host(results))
        for name, value in getattr(self._object, "answer", {}).items():
            _abi.set_answer(answer, name, value)
