"""Proofs for all data, at every size up to small limits, with Z3 on symbolic parameters.

With a `pair` and a `request` from `maps.families`:

- `proof.prove(pair, request, deadline, max_size=None, queries=None) -> Proved | Open` finds a map
  and proves the claim under it. It stops at the deadline, and does not raise `OutOfTime`.
- `payload.written(proved) -> dict` is the JSON for a certificate, and
  `payload.replay(pair, request, document, deadline, max_size=None, queries=None) -> Proved | Open`
  proves the claim again under its map, with no search. A bad document is `Open`.

`queries`, if given, is a dictionary that gains SMT-LIB scripts by file name.

`accepted.gaps` says where inferred shapes and types leave out data that the code accepts.

A proof covers that B's data meets B's assumptions and that B's code does not raise. Data on which
A's own code raises is outside the claim. `Open` never refutes: its `data` is only worth trying.
"""
