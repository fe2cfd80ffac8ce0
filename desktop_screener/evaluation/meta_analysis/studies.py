"""The data model of a review: outcomes, study results and publications."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple, Self

_MIN_MAGNITUDE = 1e-15
_MAX_MAGNITUDE = 1e15


class PoolingMethod(StrEnum):
    """Mantel-Haenszel or inverse-variance weights, with a fixed-effect or random-effects model."""

    MH_FIXED = "MH_fixed"
    IV_FIXED = "IV_fixed"
    MH_RANDOM = "MH_random"
    IV_RANDOM = "IV_random"

    @classmethod
    def from_flags(cls, *, is_mantel_haenszel: bool, is_random: bool) -> Self:
        """Return the method with these weights and this model."""
        weighting = "MH" if is_mantel_haenszel else "IV"
        model = "random" if is_random else "fixed"
        return cls(f"{weighting}_{model}")

    @property
    def is_mantel_haenszel(self) -> bool:
        """Whether the weights are Mantel-Haenszel's."""
        return self.startswith("MH")

    @property
    def is_random(self) -> bool:
        """Whether the model has random effects."""
        return self.endswith("random")

    @property
    def display_name(self) -> str:
        """The name that is shown to users."""
        weighting = "Mantel-Haenszel" if self.is_mantel_haenszel else "Inverse variance"
        model = "random effects" if self.is_random else "fixed effect"
        return f"{weighting}, {model}"


# The field names of the three data types are also the column names of a study table.
class DichotomousData(NamedTuple):
    """The event counts and sizes of a study's two groups."""

    events_treatment: float
    total_treatment: float
    events_control: float
    total_control: float

    def swap_events(self) -> Self:
        """Return the data with events and non-events exchanged."""
        return self._replace(
            events_treatment=self.total_treatment - self.events_treatment,
            events_control=self.total_control - self.events_control,
        )


class ContinuousData(NamedTuple):
    """The means, standard deviations and sizes of a study's two groups."""

    mean_treatment: float
    sd_treatment: float
    total_treatment: float
    mean_control: float
    sd_control: float
    total_control: float


class EffectSize(NamedTuple):
    """An effect and its standard error. A ratio is given as its natural logarithm."""

    effect: float
    se: float


type StudyData = DichotomousData | ContinuousData | EffectSize

DATA_TYPES: tuple[type[StudyData], ...] = (DichotomousData, ContinuousData, EffectSize)
MEASURE_NAMES = {
    "RR": "Risk ratio",
    "OR": "Odds ratio",
    "RD": "Risk difference",
    "MD": "Mean difference",
    "SMD": "Standardised mean difference",
}
# The first measure of each data type is its default.
MEASURES_BY_DATA_TYPE: dict[type[StudyData], tuple[str, ...]] = {
    DichotomousData: ("RR", "OR", "RD"),
    ContinuousData: ("MD", "SMD"),
}


class StudyResult(NamedTuple):
    """A study's data for one outcome. A study that is in several subgroups has one result for each."""

    study: str
    data: StudyData
    subgroup: str = ""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The results for one outcome, and the settings with which they are pooled."""

    name: str
    # Not empty, and all of one data type.
    results: tuple[StudyResult, ...]
    # A key of `MEASURE_NAMES`. `EffectSize` data may have any other measure, such as "Hazard ratio".
    measure: str
    method: PoolingMethod
    # Whether `EffectSize` data holds logarithms.
    logarithmic: bool = False
    confidence: float = 0.95
    # Describes how `method` differs from the method in the source file.
    note: str = ""

    @property
    def data_type(self) -> type[StudyData]:
        """The type of every result's data."""
        return type(self.results[0].data)

    @property
    def is_ratio(self) -> bool:
        """Whether the effect is a ratio rather than a difference."""
        return self.logarithmic if self.data_type is EffectSize else self.measure in ("RR", "OR")

    @property
    def null_value(self) -> float:
        """The value that means no effect."""
        return 1.0 if self.is_ratio else 0.0

    @property
    def measure_name(self) -> str:
        """The display name of `measure`."""
        return MEASURE_NAMES.get(self.measure, self.measure)

    @property
    def studies(self) -> list[str]:
        """The distinct study names, in order of appearance."""
        return list(dict.fromkeys(result.study for result in self.results))

    @property
    def supported_measures(self) -> tuple[str, ...]:
        """The measures that apply to `data_type`."""
        return MEASURES_BY_DATA_TYPE.get(self.data_type, (self.measure,))

    @property
    def supported_methods(self) -> list[PoolingMethod]:
        """The pooling methods that apply to `data_type`."""
        is_dichotomous = self.data_type is DichotomousData
        return [method for method in PoolingMethod if is_dichotomous or not method.is_mantel_haenszel]

    def split_subgroups(self) -> dict[str, Outcome]:
        """Return a separate outcome for each named subgroup."""
        return {
            subgroup: replace(
                self,
                name=f"{self.name}: {subgroup}",
                results=tuple(result for result in self.results if result.subgroup == subgroup),
            )
            for subgroup in dict.fromkeys(result.subgroup for result in self.results)
            if subgroup
        }

    def list_reported_outcomes(self, *, has_overall_total: bool) -> list[Outcome]:
        """Return this outcome, or its subgroups if it has any and the review reports no overall total."""
        subgroups = list(self.split_subgroups().values())
        return subgroups if subgroups and not has_overall_total else [self]


class Publication(NamedTuple):
    """A reference to one report of a study. `is_manual` marks a link that the user made."""

    study: str
    title: str = ""
    doi: str = ""
    pmid: str = ""
    is_manual: bool = False

    @property
    def display_name(self) -> str:
        """The title, or an identifier if there is no title."""
        return self.title or self.doi or f"PMID {self.pmid}"


@dataclass(frozen=True, kw_only=True)
class Review:
    """The outcome data of a review. `source` names the file that it was read from."""

    source: str
    outcomes: tuple[Outcome, ...]
    publications: tuple[Publication, ...] = ()
    # The name of each outcome that cannot be pooled, and the reason.
    not_pooled: tuple[tuple[str, str], ...] = ()

    @property
    def studies(self) -> list[str]:
        """The distinct names of the studies that have a result."""
        return list(dict.fromkeys(study for outcome in self.outcomes for study in outcome.studies))


def find_data_error(data: StudyData) -> str | None:
    """Return a description of the first impossible value in `data`, or None if it is valid."""
    values = data._asdict()
    for name, value in values.items():
        if value and not _MIN_MAGNITUDE <= abs(value) <= _MAX_MAGNITUDE:
            return f"{name} is {value:g}, which is out of range"
        if value < 0 and not name.startswith(("mean", "effect")):
            return f"{name} is {value:g}, but cannot be negative"
        if name.startswith(("events", "total")) and value != int(value):
            return f"{name} is {value:g}, but must be a whole number"
    if isinstance(data, DichotomousData):
        for group in ("treatment", "control"):
            events = values[f"events_{group}"]
            total = values[f"total_{group}"]
            if events > total:
                return f"the {group} group has more events ({events:.0f}) than participants ({total:.0f})"
    return None


def format_substitution_note(unsupported_methods: Sequence[str], method: PoolingMethod) -> str:
    """Return the `Outcome.note` saying that `method` replaces `unsupported_methods`, if there are any."""
    if not unsupported_methods:
        return ""
    substitute = f"{method.display_name} (DerSimonian-Laird)" if method.is_random else method.display_name
    return (
        f"The review used {' and '.join(unsupported_methods)}, which this program lacks, "
        f"so its figures differ. In its place: {substitute}."
    )
