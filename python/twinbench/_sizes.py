"""The sizes that `verify` tries, since tails are where kernels break."""

import math
from collections.abc import Mapping, Sequence

from twinbench.declarations import Value


def _is_prime(number: int) -> bool:
    return all(number % factor for factor in range(2, math.isqrt(number) + 1))


def _awkward_around(size: int) -> list[int]:
    """1, one off the power of two at or below it, a prime near it, and one that is mostly tail."""
    power = 1 << (size.bit_length() - 1)
    smaller = (n for n in range(size - 1, 2, -1) if abs(n - power) > 1 and _is_prime(n))
    return [1, power - 1, power + 1, next(smaller, 3), min(size, 23)]


def awkward_problems(axes: Mapping[str, Sequence[Value]]) -> list[str]:
    """The defaults; then each whole axis made awkward in turn; then all of them at once."""
    sizes = {
        name: min(map(int, values))
        for name, values in axes.items()
        if all(type(value) is int and 1 < value < 2**40 for value in values)
    }
    awkward = {name: _awkward_around(size) for name, size in sizes.items()}
    problems = [sizes | {name: size} for name, around in awkward.items() for size in around]
    problems += [
        dict(zip(awkward, each, strict=True)) for each in zip(*awkward.values(), strict=True)
    ]
    settings = (" ".join(f"{name}={size}" for name, size in each.items()) for each in problems)
    return ["", *dict.fromkeys(settings)]
