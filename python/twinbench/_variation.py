"""Inputs for the witness. Its result must be far from the sampled one, or a kept one would pass.

Another seed often does that. It does not for inputs from a file, or for a mean of many numbers.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from twinbench._arrays import Host

Arrays = Mapping[str, Host]

FAR = 0.1  # Norm-wise and relative. It is well over a tolerance in bf16.


def _is_continuous(array: Host) -> bool:
    return array.dtype.kind in "fc" and not np.array_equal(array, np.round(array))


def _with_repeats(array: Host, rng: np.random.Generator) -> Host:
    """Some entries repeat the one before. Indices stay in range, and sorted ones in order."""
    flat = array.flatten()
    chosen = 1 + np.flatnonzero(rng.random(max(flat.size - 2, 0)) < 0.5)
    flat[chosen] = array.flat[chosen - 1]
    return flat.reshape(array.shape)


def candidates(old: Arrays, drawn: Arrays, rng: np.random.Generator) -> Iterator[Arrays]:
    """From the gentlest change on, since a kernel may count on a structure in its inputs."""
    continuous = {name for name, array in drawn.items() if _is_continuous(array)}
    fixed = {name for name, array in drawn.items() if np.array_equal(array, old.get(name, ()))}
    factor = rng.uniform(0.5, 0.8)

    def changed(names: set[str], change: Callable[[Host], Host]) -> Arrays:
        return {name: change(array) if name in names else array for name, array in drawn.items()}

    yield changed(continuous & fixed, lambda array: factor * array)
    if continuous:
        yield changed(continuous, lambda array: factor * array)
        yield changed(continuous, lambda array: array * rng.uniform(0.25, 1, array.shape))
        yield changed(continuous, lambda array: -factor * array)
    yield changed(set(drawn) - continuous, lambda array: _with_repeats(array, rng))


def _is_far(new: Host, old: Host) -> bool:
    if new.shape != old.shape or new.dtype.kind not in "fc":
        return not np.array_equal(new, old)
    finite = np.isfinite(new) & np.isfinite(old)
    scale = np.abs(new[finite]).max(initial=0) or 1
    distance, size = (np.linalg.norm(each / scale) for each in ((new - old)[finite], new[finite]))
    return bool(distance > FAR * size) or not np.array_equal(new[~finite], old[~finite])


def count_far(new: Arrays, old: Arrays) -> int:
    """The outputs that are far from the old ones."""
    with np.errstate(all="ignore"):
        return sum(name not in new or _is_far(new[name], old[name]) for name in old)
