"""Indexed formulations: a model for all data and all sizes, and its exact evaluation.

`form` and `expressions` hold the frozen types, and `text.show(node)` prints any of them.
`flatten.flattened(formulation)` restates loops over derived collections as loops over ranges.

`data` works on `Data`:

- `fill(schema, entry, symbols=None) -> Data` makes data of the right shapes. It calls
  `entry(parameter, index)` for each number, parameter by parameter, and makes up the labels.
- `entries(value) -> Iterator[(index, number)]` lists one parameter's numbers.
- `size_parameters(schema) -> set[str]` names the parameters that shapes mention.
- `from_json(schema, values) -> Data` makes numbers exact and adds the implied parameters.
  `to_json(schema, data)` goes back, and is exact for decimals of up to 15 digits.
- `violation(schema, data) -> Violation | None` gives the first type, shape or assumption that
  fails, with its `text`, `line` and `assumption`.
- `assumed(schema, data, symbols) -> Iterator` gives each assumption as a bool or a symbolic
  condition. Take each as known before asking for the next, which may rely on it.
- `mapped(parameter_map, b_schema, data, symbols=None) -> Data` is B's data for A's.

`unroll.unroll(formulation, data, symbols=None, deadline=None) -> Unrolled` gives one instance:

- `system`: a `System`, to be minimised; `maximize`; and `model()`, the same as a `Model`
- `variables`: for each column, its `family` (a name), `index` and `name`
- `rows`: for each row, its `family` (a position in `formulation.rows`) and `index`
- `guards`: each `(When, outcome)` that was met
- `conditions`: by row, the symbolic condition under which it applies, if it has one

`evaluate.evaluate(expression, values, symbols=None)` gives the value of one expression over data.

Where the source's code would raise, these raise `values.Undefined`, which has a `line`. Past a
limit of size or steps they raise `values.TooLarge`, which says nothing about the source. With a
`values.Symbols`, any number in the data may be an object of the caller's, and the numbers in
`system` may then be too.
"""
