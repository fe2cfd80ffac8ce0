"""What the published hypergeometric test establishes for a round, under any stopping rule."""

from dataclasses import dataclass
from functools import cached_property

from desktop_screener.core.settings import Settings
from desktop_screener.stopping.advice import Advice, AdviceKind
from desktop_screener.stopping.evidence import Evidence
from desktop_screener.stopping.forecast import forecast_remaining_records
from desktop_screener.stopping.rules.hypergeometric import (
    HypergeometricRule,
    count_excludes_to_pass,
    find_established_percent,
)
from desktop_screener.stopping.status import ScreeningStatus


@dataclass(frozen=True)
class PublishedTest:
    """The test's result on title and abstract includes. Each property is computed on first use."""

    evidence: Evidence
    settings: Settings
    p_value: float
    # False if a bulk decision has left no record to read.
    can_continue: bool = True

    @cached_property
    def excludes_to_pass(self) -> int | None:
        """The further consecutive excludes that would pass the test, or None without `can_continue`."""
        if not self.can_continue:
            return None
        return count_excludes_to_pass(self.evidence, self.settings.target, self.settings.confidence)

    @property
    def is_passed(self) -> bool:
        """Whether the test passes at the target recall."""
        return self.excludes_to_pass == 0

    @cached_property
    def established_percent(self) -> int:
        """The highest whole-percent recall at which the test passes, or 0."""
        return find_established_percent(self.evidence, self.settings.confidence)

    @cached_property
    def remaining_records(self) -> int | None:
        """The forecast of the records to screen until the test passes, allowing for further includes."""
        if not self.excludes_to_pass:
            return self.excludes_to_pass
        forecast = forecast_remaining_records(HypergeometricRule(self.settings), self.evidence)
        return max(forecast, self.excludes_to_pass)

    def is_last_condition(self, advice: Advice) -> bool:
        """Return whether the test is forecast to pass no earlier than `advice` allows a stop."""
        if self.remaining_records is None:
            return False
        if advice.kind is AdviceKind.CONTINUE and advice.remaining_records is not None:
            return self.remaining_records >= max(1, advice.remaining_records)
        return advice.can_stop

    def evaluate(self) -> None:
        """Compute the cached properties in the calling thread."""
        _ = self.established_percent, self.remaining_records


def get_sequence_test(status: ScreeningStatus) -> PublishedTest | None:
    """Return the test of the sequence of `status` even if includes count as missed, or None without one."""
    advice = status.advice
    if advice.p_value is None:
        return None
    can_continue = advice.kind is not AdviceKind.BULK_DECIDED
    return PublishedTest(status.evidence, status.settings, advice.p_value, can_continue)


def get_published_test(status: ScreeningStatus) -> PublishedTest | None:
    """Return the result of `get_sequence_test`, or None if includes count as missed.

    The test knows nothing of includes outside the sequence, which would contradict its result.
    """
    return None if status.advice.missed_include_count else get_sequence_test(status)
