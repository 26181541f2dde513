"""What the harness asks of an implementation that is set up for one case."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from twinbench import _abi
from twinbench._abi import Status
from twinbench._arrays import Host
from twinbench._calls import named_results
from twinbench._libraries import LIBRARIES
from twinbench.declarations import Implementation


class State(ABC):
    def __init__(self, declared: Implementation, axes: Mapping[str, Any], context: int) -> None:
        precision, stream = (
            axes.get("precision", "double"),
            _abi.Context.from_address(context).stream,
        )
        self.library = LIBRARIES[declared.arrays](declared.device, precision, stream)
        self.results: Mapping[str, Any] = {}

    @abstractmethod
    def load(self, problem: int) -> None: ...

    @abstractmethod
    def run(self) -> None: ...

    @abstractmethod
    def deliver(self, output: int, answer: int) -> None: ...

    @abstractmethod
    def poison(self) -> None: ...

    def restore(self) -> int:
        return Status.UNSUPPORTED

    def fetch(self, output: int, answer: int) -> None:
        _abi.set_answer(answer, "library", f"{self.library.name} {self.library.module.__version__}")
        self.deliver(output, answer)

    def finish(self, returned: Any) -> dict[str, Any]:
        return {name: self.library.finish(each) for name, each in named_results(returned).items()}

    def on_host(self, results: Mapping[str, Any]) -> dict[str, Host]:
        return {name: self.library.to_host(result) for name, result in results.items()}
