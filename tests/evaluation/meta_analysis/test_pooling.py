"""Pooled effects, compared with metafor and RevMan."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from desktop_screener.evaluation.meta_analysis.pooling import pool_outcome
from desktop_screener.evaluation.meta_analysis.reader import read_review
from desktop_screener.evaluation.meta_analysis.studies import (
    DichotomousData,
    Outcome,
    PoolingMethod,
    StudyResult,
)
from tests.helpers.commands import invoke_json
from tests.helpers.support import SHARED_DIRECTORY, read_csv, requires_shared_data

OUTCOMES_DIRECTORY = SHARED_DIRECTORY / "outcomes"
# The event count and the size of one group.
GROUPS = st.integers(1, 60).flatmap(lambda total: st.tuples(st.integers(0, total), st.just(total)))
STUDIES = st.lists(st.tuples(GROUPS, GROUPS), min_size=1, max_size=6)
MEASURES = st.sampled_from(["RR", "OR", "RD"])
METHODS = st.sampled_from(PoolingMethod)


def pool_groups(studies, measure, method):
    results = tuple(
        StudyResult(str(index), DichotomousData(*treatment, *control))
        for index, (treatment, control) in enumerate(studies)
    )
    return pool_outcome(Outcome(name="", results=results, measure=measure, method=method))


def iterate_revman_totals(path):
    """Yield the outcome number, the subgroup number or None, and the element of each stored total."""
    for comparison in ElementTree.parse(path).iter("COMPARISON"):
        for outcome in comparison.findall("*[@TOTALS]"):
            if outcome.get("TOTALS") == "NO":
                continue
            elements = {child.get("NO"): child for child in outcome if child.tag.endswith("_SUBGROUP")}
            if outcome.get("TOTALS") == "YES" or not elements:
                elements[None] = outcome
            for subgroup_number, element in elements.items():
                if float(element.get("CI_START")) < float(element.get("CI_END")):
                    yield f"{comparison.get('NO')}.{outcome.get('NO')}", subgroup_number, element


@given(STUDIES, MEASURES, METHODS)
def test_pool_outcome_inverts_effect_when_groups_are_swapped(studies, measure, method):
    pooled = pool_groups(studies, measure, method)
    assume(pooled)
    swapped = pool_groups([(control, treatment) for treatment, control in studies], measure, method)
    expected = -pooled.estimate if measure == "RD" else 1 / pooled.estimate
    assert swapped.estimate == pytest.approx(expected, abs=1e-9)


@given(STUDIES, MEASURES, METHODS)
def test_pool_outcome_returns_statistics_within_bounds(studies, measure, method):
    pooled = pool_groups(studies, measure, method)
    assume(pooled)
    assert pooled.interval.ci_lower < pooled.estimate < pooled.interval.ci_upper
    assert 0 <= pooled.i_squared_percent < 100


@requires_shared_data
def test_pool_outcome_matches_metafor():
    outcomes = {outcome.name: outcome for outcome in read_review(OUTCOMES_DIRECTORY / "studies.csv").outcomes}
    rows = read_csv(OUTCOMES_DIRECTORY / "pooled.csv")
    assert len(rows) == 748
    for row in rows:
        outcome = replace(
            outcomes[row["outcome"]], measure=row["measure"], method=PoolingMethod(row["method"])
        )
        pooled = pool_outcome(outcome, {row["left_out"]})
        actual = [*pooled.interval, pooled.tau_squared, pooled.i_squared_percent, pooled.cochran_q]
        expected = [float(row[key]) for key in ("estimate", "ci_lower", "ci_upper", "tau2", "i2", "q")]
        assert actual == pytest.approx(expected, abs=1e-6), row


@requires_shared_data
def test_outcomes_influence_matches_metafor_leave_one_out():
    document = invoke_json(
        "outcomes", OUTCOMES_DIRECTORY / "studies.csv", "--measure", "OR", "--method", "IV_random"
    )
    for row in read_csv(OUTCOMES_DIRECTORY / "pooled.csv"):
        if (row["measure"], row["method"]) == ("OR", "IV_random") and row["left_out"]:
            outcome = document["outcomes"][row["outcome"]]
            expected = abs(outcome["estimate"] - float(row["estimate"]))
            assert outcome["influence"][row["left_out"]] == pytest.approx(expected, abs=1e-6)


@requires_shared_data
@pytest.mark.parametrize("path", sorted(OUTCOMES_DIRECTORY.glob("*.rm5")), ids=lambda path: path.stem)
def test_pool_outcome_matches_totals_stored_by_revman5(path):
    totals = {}
    for outcome in read_review(path).outcomes:
        number = outcome.name.split()[0]
        totals[number, None] = pool_outcome(outcome)
        for name, subgroup in outcome.split_subgroups().items():
            totals[number, name.split()[0]] = pool_outcome(subgroup)
    for number, subgroup_number, element in iterate_revman_totals(path):
        pooled = totals[number, subgroup_number]
        expected = [float(element.get(key)) for key in ("EFFECT_SIZE", "CI_START", "CI_END")]
        assert pooled.interval == pytest.approx(expected, abs=1e-6), (number, subgroup_number)
        # RevMan stores placeholders for a single study, and for a total that it does not show.
        if element.get("ESTIMABLE") == "YES" and len(pooled.weights) > 1:
            actual = [pooled.cochran_q, pooled.i_squared_percent, pooled.tau_squared]
            expected = [float(element.get(key)) for key in ("CHI2", "I2", "TAU2")]
            assert actual == pytest.approx(expected, abs=1e-6), (number, subgroup_number)


@requires_shared_data
def test_outcomes_cochran_q_matches_revman_web():
    document = invoke_json("outcomes", OUTCOMES_DIRECTORY / "CD016297-data-rows.csv")
    outcomes = {name.split()[0]: outcome for name, outcome in document["outcomes"].items()}
    # The review uses REML, but Q does not depend on the estimator of τ².
    for row in read_csv(OUTCOMES_DIRECTORY / "CD016297-overall-estimates-and-settings.csv"):
        if row["Overall estimates"] == "true" and row["Heterogeneity Chi²"]:
            outcome = outcomes[f"{row['Analysis group']}.{row['Analysis number']}"]
            assert outcome["q"] == pytest.approx(float(row["Heterogeneity Chi²"]), abs=1e-6), row
