"""Read model code as a function of its data: the one translator into indexed formulations.

`parametric.load_parametric(source, deadline, *, data, python, like, wide) -> Parametric` takes a
FormulationBench folder or its `solve.py`, `script.py:function`, or a Pyomo model with mutable
parameters, live or in a script. It raises `InputError` for a source that takes no data.

- `label`: the source, for messages; `notes`: remarks for the report
- `schema`: the parameters and assumptions, as far as they could be read; always there
- `formulation`: the translation, or None; then `untranslated` has the `line` and the `reason`
- `inference`: for a function, what `prove.all_data.accepted` needs to check the inferred shapes
- `sample`: the source's own `Data`, or `data` if that has every parameter, or None
- `build(instances, deadline) -> list[Model | Failure]`: the real library's model for each `Data`,
  all from one confined process. A `Failure` has `asserted` (an assert failed, as opposed to any
  other exception), `cause` and `line`.

`crosscheck.cross_check(parametric, instances, deadline) -> Mismatch | None` compares the
translation with the real models. A `Mismatch` has the `data`, a `line` and a `cause`. The real code
computes in floats, so give it numbers that floats hold exactly, such as quarters.

`parameter_maps.load_parameter_map(source, a_schema, deadline=None) -> ParameterMap` takes a
FormulationBench `map.json`, its folder or its `map.py`, or a JSON file or dictionary of
`"B's name": "expression in A's names"`.

The translator is one class in layers, each of which adds a kind of syntax: `draft`, `containers`,
`terms`, `calls`, `gurobi`, `growth`, `blocks` and `translate`.
"""
