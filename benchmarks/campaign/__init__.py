"""Seeded campaigns against independent truth.

Each part is a module or package here with a function `trial(seed) -> Trial`. The same seed always
gives the same trial, so a test can run a slice and a fault can be replayed alone.
"""

from typing import NamedTuple


class Trial(NamedTuple):
    kind: str  # a row of the table: what was generated
    verdict: str
    decided: bool
    fault: str | None = None  # why the verdict or its evidence contradicts the truth
