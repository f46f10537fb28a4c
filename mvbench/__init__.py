"""Benchmarks for multi-view learning.

A plugin may import this, `mvbench.io`, `mvbench.learning` and `mvbench.parameters`.
Names load on first use, so that `mvbench --help` does not wait for scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
