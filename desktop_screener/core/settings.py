"""Project settings. They are stored by field name."""

from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from desktop_screener.core.errors import ScreenerError

MIN_PERCENT = 50.0
MAX_PERCENT = 99.9
MAX_LOOKBACK = 100
MAX_REASONS = 9


class ModelName(StrEnum):
    """A ranking model."""

    DEFAULT = "default"
    SWIFT = "swift"


class RuleName(StrEnum):
    """A stopping rule."""

    DEFAULT = "default"
    SWIFT = "swift"
    HYPERGEOMETRIC = "hypergeometric"


@dataclass(frozen=True)
class Protocol:
    """The eligibility criteria, exclusion reasons and highlighted terms of a review."""

    population: str = ""
    intervention: str = ""
    comparison: str = ""
    outcome: str = ""
    inclusion: str = ""
    exclusion: str = ""
    # Bound to the number keys, from 1.
    reasons: tuple[str, ...] = (
        "Wrong population",
        "Wrong intervention",
        "Wrong comparison",
        "Wrong outcome",
        "Wrong study design",
        "Wrong publication type",
    )
    # Words or phrases to highlight. A trailing * matches any suffix.
    include_terms: tuple[str, ...] = ()
    exclude_terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    """All settings of a project. Construction raises `ScreenerError` for a value out of range."""

    question: str = ""
    target_percent: float = 95.0
    confidence_percent: float = 95.0
    model: ModelName = ModelName.DEFAULT
    rule: RuleName = RuleName.DEFAULT
    # The number of latest includes that SWIFT's estimate uses.
    lookback: int = 2
    protocol: Protocol = Protocol()
    reviewer: str = ""
    # Whether title and abstract decisions are final, with no full-text assessment after them.
    is_single_stage: bool = False

    def __post_init__(self) -> None:
        for name, percent in (("target", self.target_percent), ("confidence", self.confidence_percent)):
            if not MIN_PERCENT <= percent <= MAX_PERCENT:
                raise ScreenerError(
                    f"The {name} is a percentage from {MIN_PERCENT:g} to {MAX_PERCENT:g}, not {percent:g}."
                )
        if not 1 <= self.lookback <= MAX_LOOKBACK:
            raise ScreenerError(f"The lookback is a number from 1 to {MAX_LOOKBACK}, not {self.lookback}.")

    @property
    def method_settings(self) -> Settings:
        """The settings that the report states as the method, with all others at their defaults."""
        return replace(self, question="", protocol=Protocol(), reviewer="")

    @property
    def uses_full_text(self) -> bool:
        """Whether full-text decisions are evidence for the selected rule."""
        return self.rule is RuleName.DEFAULT and not self.is_single_stage

    @property
    def inclusion_text(self) -> str:
        """The text that describes an include, which the ranking trains on."""
        protocol = self.protocol
        pico = (protocol.population, protocol.intervention, protocol.comparison, protocol.outcome)
        return " ".join((self.question, *pico, protocol.inclusion, *protocol.include_terms)).strip()

    @property
    def exclusion_text(self) -> str:
        """The text that describes an exclude, which the ranking trains on."""
        return " ".join((self.protocol.exclusion, *self.protocol.exclude_terms)).strip()

    @property
    def target(self) -> Fraction:
        """The target recall. It is exact, because counts are rounded from it."""
        return Fraction(str(self.target_percent)) / 100

    @property
    def confidence(self) -> float:
        """The confidence level, from 0 to 1."""
        return self.confidence_percent / 100
