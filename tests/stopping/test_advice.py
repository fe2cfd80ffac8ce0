"""Tests of the advice on stopping."""

import subprocess
import sys

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.stopping.advice import AdviceKind, compute_advice
from desktop_screener.stopping.gaps import CoverageGaps, limit_advice
from desktop_screener.stopping.published_test import PublishedTest
from desktop_screener.stopping.rules.swift import estimate_swift_recall
from tests.helpers.stopping import create_evidence, create_prefix_evidence, generate_sequence, get_advice

TARGET_PERCENTS = st.sampled_from([50.0, 95.0, 99.9])
MIDWAY_EVIDENCE = create_prefix_evidence(generate_sequence(2000, 100, separation=2), 700)


@st.composite
def generate_evidence(draw):
    labels = draw(st.lists(st.booleans(), min_size=1, max_size=60)) + [False] * draw(st.integers(0, 2000))
    return create_evidence(
        labels,
        unread_count=draw(st.integers(1, 50) | st.integers(1, 100_000)),
        known_include_count=draw(st.sampled_from([1, 2, 50, 5000])),
    )


@given(generate_evidence(), st.sampled_from(RuleName), TARGET_PERCENTS)
@example(create_evidence([True], unread_count=7, known_include_count=1), RuleName.DEFAULT, 95.0)
def test_compute_advice_returns_values_in_range(evidence, rule, target_percent):
    advice = get_advice(evidence, rule=rule, target_percent=target_percent)
    assert 0 <= advice.p_value <= 1
    test = PublishedTest(evidence, Settings(target_percent=target_percent), advice.p_value)
    assert 0 <= test.excludes_to_pass <= evidence.unread_count
    if advice.estimated_recall is not None:
        assert 0 <= advice.remaining_includes <= evidence.unread_count
        assert 0 <= advice.remaining_records <= evidence.unread_count
        assert (advice.remaining_records == 0) == advice.can_stop


@given(generate_evidence())
def test_compute_advice_interval_contains_estimate(evidence):
    advice = get_advice(evidence, is_single_stage=True)
    assume(advice.interval is not None)
    lower, upper = advice.interval
    min_recall = evidence.include_count / (evidence.include_count + evidence.unread_count)
    assert min_recall <= lower <= advice.estimated_recall <= upper <= 1


@given(generate_evidence(), st.sampled_from(["confidence_percent", "target_percent"]))
def test_compute_advice_is_monotonic_in_target_and_confidence(evidence, setting_name):
    percents = (50.0, 80.0, 95.0, 99.0, 99.9)
    results = [get_advice(evidence, **{setting_name: percent}).can_stop for percent in percents]
    assert results == sorted(results, reverse=True)


@pytest.mark.parametrize(
    ("labels", "known_include_count", "exclude_count"),
    [([False], 0, 1), ([True], 0, 0), ([], 1, 1)],
    ids=["no include", "no exclude", "empty sequence"],
)
def test_compute_advice_reports_no_evidence(labels, known_include_count, exclude_count):
    evidence = create_evidence(labels, unread_count=10, known_include_count=known_include_count)
    advice = compute_advice(evidence, Settings(), exclude_count=exclude_count)
    assert advice.kind is AdviceKind.NO_EVIDENCE


def test_compute_advice_reports_all_read_without_unread_records():
    advice = get_advice(create_evidence([False], unread_count=0))
    assert advice.kind is AdviceKind.ALL_READ
    assert advice.estimated_recall == 1


def test_compute_advice_continues_without_estimate_early_in_update():
    advice = get_advice(create_evidence([False] * 10, unread_count=300, known_include_count=100))
    assert advice.kind is AdviceKind.CONTINUE
    assert advice.estimated_recall is None


@pytest.mark.parametrize(
    ("skipped_count", "expected"), [(0, AdviceKind.STOP), (1, AdviceKind.SKIPPED_PENDING)]
)
def test_limit_advice_stops_only_without_skipped_records(skipped_count, expected):
    evidence = create_prefix_evidence(generate_sequence(2000, 100, separation=3), 1800)
    gaps = CoverageGaps(skipped_count=skipped_count)
    assert (
        limit_advice(get_advice(evidence), gaps, include_count=evidence.include_count, target=0.95).kind
        is expected
    )


@pytest.mark.parametrize("field_name", ["p_value", "swift_estimate"])
def test_compute_advice_reports_published_statistics_under_every_rule(field_name):
    values = {getattr(get_advice(MIDWAY_EVIDENCE, rule=rule), field_name) for rule in RuleName}
    assert len(values) == 1
    assert values.pop() > 0


def test_compute_advice_uses_posterior_estimate_under_hypergeometric_rule():
    advice = get_advice(MIDWAY_EVIDENCE, rule=RuleName.HYPERGEOMETRIC)
    assert advice.estimated_recall == get_advice(MIDWAY_EVIDENCE).estimated_recall


def test_compute_advice_uses_swift_estimate_under_swift_rule():
    advice = get_advice(MIDWAY_EVIDENCE, rule=RuleName.SWIFT, lookback=3)
    assert advice.estimated_recall == estimate_swift_recall(MIDWAY_EVIDENCE, lookback=3)
    assert advice.interval is None


@pytest.mark.parametrize("module_name", ["advice", "replay", "sample"])
def test_import_does_not_load_scipy(module_name):
    script = f"import sys, desktop_screener.stopping.{module_name}; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
