"""A function that implements a benchmark of the user's own."""

from collections.abc import Mapping
from typing import Any

from twinbench import _arrays
from twinbench._abi import Status, harness
from twinbench._calls import bind, offered_axes
from twinbench._errors import check
from twinbench._inputs import Inputs
from twinbench._problem import Manifest
from twinbench._state import State
from twinbench.declarations import Benchmark, Implementation


class Kernel(State):
    """The set-up calls it once. It may compile and tune then, and shows what it overwrites."""

    def __init__(
        self, declared: Implementation, axes: Mapping[str, Any], context: int, problem: int
    ) -> None:
        super().__init__(declared, axes, context)
        assert isinstance(declared.benchmark, Benchmark)
        self._function = declared.code
        self._axes = offered_axes(declared.benchmark, axes)
        self._inputs = Inputs(self.library, axes["precision"], context, problem)
        self._layouts = Manifest.of(problem).outputs
        self._views: list[str] = []  # Results that only point into an input, and so are copied.
        self._bind()
        self.run()
        if self.library.on_gpu:
            check(harness.python_wait_for_gpu())
        self._overwrites = self._inputs.find_overwritten()
        self._views = [
            name
            for name, result in self.results.items()
            if self._inputs.is_untouched(self._inputs.holding(result))
        ]

    def load(self, problem: int) -> None:
        self._inputs.load(problem)
        self._layouts = Manifest.of(problem).outputs
        self._bind()

    def restore(self) -> int:
        if not self._overwrites:
            return Status.UNSUPPORTED
        self._inputs.restore()
        self._bind()
        return Status.OK

    def poison(self) -> None:
        for result in self.results.values():
            if self._inputs.holding(result) is None:
                self.library.spoil(result)
        self.results = {}

    def run(self) -> None:
        self.results = {}  # The library can then give the new result the old one's memory.
        results = self.finish(self._call())
        for name in self._views:
            results[name] = self.library.copy(results[name])
        self.results = results

    def deliver(self, output: int, answer: int) -> None:
        if self.results:
            _arrays.deliver(output, self._layouts, self.on_host(self.results))

    def _bind(self) -> None:
        self._call = bind(self._function, {**self._axes, **self._inputs.values})
