"""A slice of the nonlinear campaigns."""

import pytest

from benchmarks.campaign import nonlinear, nonlinear_certificates

pytest.importorskip("pyomo")


@pytest.mark.parametrize("seed", range(27))
def test_a_pair_gets_no_wrong_verdict(seed):
    assert nonlinear.trial(seed).fault is None


@pytest.mark.parametrize("subject", range(1, 28, 2))
def test_a_forged_certificate_is_rejected(subject):
    first = subject * nonlinear_certificates.TRIALS_PER_PAIR
    trials = list(map(nonlinear_certificates.trial, range(first, first + 10)))
    assert [trial.fault for trial in trials if trial.fault] == []
