"""The immutable state that commands publish, and the flags that say which parts changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from desktop_screener.core.decision_log import (
    RESOLUTION_STAGES,
    Action,
    Decision,
    DecisionLog,
    ScreeningSequence,
    Stage,
    Step,
)
from desktop_screener.core.questionnaire import Answers, Question
from desktop_screener.core.records import Annotation, Record
from desktop_screener.core.rounds import RoundMembership
from desktop_screener.core.screening_state import RankingRequest
from desktop_screener.core.settings import Settings
from desktop_screener.services.consensus import AbstractConsensus, ConsensusDecisions, compare_assessments
from desktop_screener.services.edit_stack import EditStack
from desktop_screener.services.review_queue import ReviewQueue
from desktop_screener.stopping.key_papers import KeyPaperResult
from desktop_screener.stopping.status import ScreeningCounts, ScreeningStatus, sum_counts
from desktop_screener.storage.connection import DatabaseLocation


class Change(Flag):
    """The parts of a project that a command changed."""

    NONE = 0
    # Records were added, removed or regrouped. This reloads the project, and sets all flags but TEXTS.
    RECORDS = auto()
    # Like RECORDS, but the rounds, decisions and votes are read again only for `Project.regrouped_ids`.
    MEMBERSHIP = auto()
    # The texts that the ranking's features are built from.
    TEXTS = auto()
    # The decision logs. Another current round also sets the first, and a full-text resolution the last.
    DECISIONS = auto()
    CONSENSUS = auto()
    FULL_TEXT = auto()
    REVIEWERS = auto()
    # The record on the Screen page, and those queued after it.
    QUEUE = auto()
    SAMPLE = auto()
    SETTINGS = auto()
    QUESTIONS = auto()
    # Notes and answers.
    ANNOTATIONS = auto()
    TAGS = auto()
    STUDIES = auto()
    PDFS = auto()
    QUOTATIONS = auto()
    POSSIBLE_DUPLICATES = auto()
    IMPORTS = auto()
    OUTCOMES = auto()
    KEY_PAPERS = auto()


STAGE_CHANGES = {
    Stage.ABSTRACT: Change.DECISIONS,
    Stage.CONSENSUS: Change.CONSENSUS,
    Stage.FULL_TEXT: Change.FULL_TEXT,
    Stage.FULL_TEXT_CONSENSUS: Change.FULL_TEXT,
}


class PossibleDuplicate(NamedTuple):
    """Two records that may be one publication, with the reason to show."""

    first_id: int
    second_id: int
    reason: str


@dataclass(frozen=True)
class RecordDetails:
    """A record with everything that the reviewer attached to it."""

    record_id: int
    record: Record
    annotation: Annotation
    answers: Answers


@dataclass(frozen=True)
class LogState:
    """An immutable view of one stage's `DecisionLog`."""

    revision: int
    decisions: Mapping[int, Decision]
    undoable_step: Step | None
    redoable_step: Step | None

    @classmethod
    def from_log(cls, log: DecisionLog) -> Self:
        """Copy the current state of `log`."""
        return cls(log.revision, log.decisions.copy(), log.undoable_step, log.redoable_step)

    def get_target_step(self, action: Action) -> Step | None:
        """Return the step that `action`, an undo or a redo, would act on."""
        return self.undoable_step if action is Action.UNDO else self.redoable_step

    def is_undoable(self, step_number: int) -> bool:
        """Return whether an undo would revert the step `step_number`."""
        return self.undoable_step is not None and self.undoable_step.number == step_number


@dataclass(frozen=True, kw_only=True)
class ProjectState:
    """What a project held after a commit. Any thread may read it."""

    location: DatabaseLocation
    settings: Settings
    questions: Sequence[Question]
    # In ascending order.
    record_ids: Sequence[int]
    # The number of imported copies that are merged into another record.
    duplicate_count: int
    possible_duplicate_count: int
    logs: Mapping[Stage, LogState]
    edits: EditStack
    # The decisions of other reviewers, by name and record id. The order of the records is undefined.
    reviewers: Mapping[str, Mapping[int, Decision]]
    # The conflict resolutions that no later decision has reopened.
    resolutions: Mapping[int, Decision]
    abstract_consensus: AbstractConsensus
    # The full-text equivalents of `reviewers` and `resolutions`.
    full_text_reviewers: Mapping[str, Mapping[int, Decision]]
    full_text_resolutions: Mapping[int, Decision]
    # Whether the project is a blind copy for full-text assessment.
    is_full_text_copy: bool
    tags: Sequence[str]
    has_pdfs: bool
    # Whether any ranked or random record has been decided.
    has_screened: bool
    membership: RoundMembership
    # The current round and the others that have records, oldest first.
    rounds: Sequence[ScreeningStatus]
    round_id: int
    key_papers: Sequence[KeyPaperResult]
    # The reviewer's own title and abstract decisions in all rounds.
    sequence: ScreeningSequence
    ranking_request: RankingRequest
    review_queue: ReviewQueue
    # The record on the Screen page: from `review_queue` if that is active, else from the ranked queue.
    current: RecordDetails | None

    @property
    def path(self) -> Path:
        """The path of the project file."""
        return self.location.path

    @property
    def status(self) -> ScreeningStatus:
        """The status of the current round."""
        return next(status for status in self.rounds if status.round.id == self.round_id)

    @property
    def counts(self) -> ScreeningCounts:
        """The counts of all rounds together."""
        return sum_counts(self.rounds)

    @property
    def can_stop(self) -> bool:
        """Whether every round has stopped or been read to its end."""
        return all(status.advice.can_stop for status in self.rounds)

    @property
    def skips_full_text(self) -> bool:
        """Whether title and abstract includes are final. Any full-text decision shows that they are not."""
        return self.settings.is_single_stage and not self.has_full_text_decisions

    @property
    def has_full_text_decisions(self) -> bool:
        """Whether any reviewer has decided a full text."""
        return bool(self.logs[Stage.FULL_TEXT].decisions or self.full_text_reviewers)

    @property
    def decisions(self) -> Mapping[int, Decision]:
        """The reviewer's own title and abstract decisions."""
        return self.logs[Stage.ABSTRACT].decisions

    @cached_property
    def consensus(self) -> ConsensusDecisions:
        """The decisions of all reviewers and stages. Its cost can be linear, so use it in queries."""
        assessments = compare_assessments(
            self.logs[Stage.FULL_TEXT].decisions, self.full_text_reviewers, self.full_text_resolutions
        )
        return self.abstract_consensus.add_assessments(assessments)

    def get_decisions(self, stage: Stage) -> Mapping[int, Decision]:
        """Return the decisions in effect at `stage`, by record id."""
        if stage is Stage.FULL_TEXT_CONSENSUS:
            return self.full_text_resolutions
        return self.resolutions if stage is Stage.CONSENSUS else self.logs[stage].decisions

    def get_questions(self, stage: Stage) -> list[Question]:
        """Return the questions that are asked at `stage`. A conflict resolution has none."""
        if stage in RESOLUTION_STAGES.values():
            return []
        is_full_text = stage is Stage.FULL_TEXT
        return [
            question
            for question in self.questions
            if question.full_text == is_full_text and not question.retired
        ]


@dataclass(frozen=True)
class CommandResult[T]:
    """The state after a command, what changed since the previous result, and the command's own value."""

    state: ProjectState
    changes: Change
    value: T
