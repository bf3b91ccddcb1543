"""The rewrites that a certificate may use, one in each file.

Each keeps the values that the remaining variables may take, and their best objective value, or
records by how much it rounds. Only `apply` has to be trusted. It appends its way back to
`state.way_back`, and notes in `state.liberties` what the rules for found maps restrict.

A new rewrite has fields of int, mpq, Terms or Sequence[Tree], and joins `STEPS`. If it removes a
variable, the function that lists where it might apply joins `MOVES`, and the search then tries it.
"""

from collections.abc import Callable, Container, Iterator

from reformal.certificate.rewriter import Rewriter, Step
from reformal.certificate.steps.bound import Bound
from reformal.certificate.steps.define import Define
from reformal.certificate.steps.drop import Drop
from reformal.certificate.steps.epigraph import Epigraph, Settle, epigraphs
from reformal.certificate.steps.fix import Fix
from reformal.certificate.steps.implied import Implied
from reformal.certificate.steps.linearise import Linearise
from reformal.certificate.steps.merge import Merge, column, idle_merges, merges
from reformal.certificate.steps.project import Project, projections
from reformal.certificate.steps.repeat import Repeat
from reformal.certificate.steps.rescale import Rescale
from reformal.certificate.steps.round import Round
from reformal.certificate.steps.substitute import Substitute, substitutions

STEPS = (
    Bound,
    Drop,
    Implied,
    Fix,
    Substitute,
    Epigraph,
    Settle,
    Merge,
    Project,
    Rescale,
    Define,
    Linearise,
    Round,
    Repeat,
)

Moves = Callable[[Rewriter, Container[int]], Iterator[Step]]  # sparing the given variables
MOVES: tuple[Moves, ...] = (merges, epigraphs, substitutions, projections, idle_merges)

__all__ = [
    "MOVES",
    "STEPS",
    "Bound",
    "Define",
    "Drop",
    "Epigraph",
    "Fix",
    "Implied",
    "Linearise",
    "Merge",
    "Moves",
    "Project",
    "Repeat",
    "Rescale",
    "Round",
    "Settle",
    "Substitute",
    "column",
    "epigraphs",
    "idle_merges",
    "merges",
    "projections",
    "substitutions",
]
