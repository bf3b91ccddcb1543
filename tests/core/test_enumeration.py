"""Verdicts, counterexamples and rewrites against the whole feasible set of a tiny model."""

from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

import pytest
from gmpy2 import mpq

import reformal
from benchmarks.campaign import linear
from benchmarks.campaign.linear.cases import case
from benchmarks.campaign.linear.judge import Judge
from benchmarks.campaign.linear.models import Style, add_auxiliary, random_model
from benchmarks.campaign.linear.truth import Form, Mapped, Space
from benchmarks.write import write
from reformal.certificate import Rejected, steps
from reformal.certificate.implication import Leaf
from reformal.certificate.rewriter import Rewriter
from reformal.deadline import Deadline
from reformal.model.convert import to_system


def test_a_slice_of_the_campaign():
    trials = {seed: linear.trial(seed) for seed in range(500)}
    assert {seed: one.fault for seed, one in trials.items() if one.fault} == {}
    assert [s for s, one in trials.items() if not one.decided and "by design" not in one.kind] == []
    verdicts = Counter(one.verdict for one in trials.values())
    assert verdicts["proved"] > 100 < verdicts["refuted"]


@pytest.mark.parametrize("seed", [23869, 29970, 40979, 56809, 60156, 107147, 201194, 202734])
def test_a_map_that_is_hard_to_find_is_not_taken_for_a_mistake(seed):
    assert case(seed).holds
    assert linear.trial(seed).verdict != "refuted"


def test_no_verdict_on_integer_models_with_products_is_wrong(tmp_path):
    for seed in range(80):
        trial = linear.judged(case(seed, Style(special=seed % 2, products=True)), tmp_path)
        assert trial.fault is None, seed


@pytest.mark.parametrize("claim", ["equivalent", "optimum", "reformulation"])
def test_the_two_oracles_agree(claim):
    outcomes = Counter()
    for seed in range(150):
        posed = case(seed, Style(special=True))
        if posed.family == "shared" and len(posed.a.variables) < 3:
            listed = Judge(posed).under({name: name for name in posed.a.variables})
            unlisted = Mapped(Space(posed.a), Space(posed.b), listed.ours, listed.theirs)
            unlisted.a.points = unlisted.b.points = None
            outcomes[holds := listed.holds(claim, False)] += 1
            assert unlisted.holds(claim, False) == holds, seed
    assert len(outcomes) == 2


def random_step(rng, state):
    first, second = (rng.randrange(len(state.domains)) for _ in range(2))
    row, other = (rng.randrange(len(state.row_labels) + 1) for _ in range(2))
    small = [mpq(rng.choice((-2, -1, -1, 1, 1, 2))) for _ in range(3)]
    return rng.choice(
        [
            steps.Bound(row),
            steps.Drop(row),
            steps.Implied(row, [[Leaf({other: small[0]})]] * rng.randint(1, 2)),
            steps.Fix(first),
            steps.Substitute(first, row),
            steps.Epigraph(first, row),
            steps.Settle(first),
            steps.Merge(first, second),
            steps.Project(first),
            steps.Rescale(first, small[0], small[1]),
            steps.Define({first: small[0], second: small[1]}, small[2]),
            steps.Linearise(first, second),
        ]
    )


def assert_same_decisions(model, reduced):
    system, names = to_system(reduced.model, Deadline(20)), reduced.original.variables.names
    meanings = list(map(reduced.meaning, range(len(reduced.kept))))
    forms = [
        Form(
            {names[j]: c for j, c in one.terms.items()}
            | {(names[i], names[j]): c for (i, j), c in one.products.items()},
            one.constant,
        )
        for one in meanings
    ]
    best = Space(model).table(forms)
    nearby = [
        {mpq(0), *(key[j] + step for key in best for step in (-1, 0, 1))}
        for j in range(len(meanings))
    ]
    found = {key: system.objective.value(key) for key in product(*nearby) if system.allows(key)}
    assert found == best, (model, reduced.steps)


def test_every_accepted_step_keeps_the_decisions_and_their_values(tmp_path):
    taken = set()
    for seed in range(250):
        rng = Random(seed)
        model = random_model(rng, style := Style(special=seed % 2, products=seed % 2))
        if len(model.variables) < 3:
            add_auxiliary(rng, model, "u", style)
        loaded, deadline = reformal.load(write(model, tmp_path / "a.lp")), Deadline(20)
        state = Rewriter(loaded, to_system(loaded, deadline), deadline)
        for _ in range(60):
            step = random_step(rng, state)
            if len(state.variables) < 4 or not isinstance(step, steps.Define):
                with suppress(Rejected, IndexError):
                    state.take(step)
        assert_same_decisions(model, state.finish())
        taken.update(map(type, state.steps))
    assert taken == set(steps.STEPS) - {steps.Round, steps.Repeat}
