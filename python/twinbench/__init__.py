"""Declares benchmarks and kernels, for `twinbench bench --plugin FILE.py`. See docs/python.md."""

from twinbench.declarations import Benchmark, Builtin, Skip

__all__ = ["Benchmark", "Builtin", "Skip"]
