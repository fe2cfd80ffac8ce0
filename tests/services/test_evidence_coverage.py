"""A property test: the advice never rests on records that the sequence did not cover."""

import os
import random

import pytest

from desktop_screener.core.decision_log import Action, Verdict
from desktop_screener.core.rounds import RoundChoice
from desktop_screener.services import duplicates, import_restoration, imports, reviewers, rounds, screening
from desktop_screener.services.importing import DecisionMode
from desktop_screener.stopping.advice import AdviceKind
from tests.helpers.commands import load_state
from tests.helpers.projects import create_reviewer_file, decide_abstracts, decide_in_bulk
from tests.helpers.rounds import add_rows, write_rows

SEED_COUNT = int(os.environ.get("SCREENER_SEQUENCES", "12"))
REGRESSION_SEEDS = (89, 137, 211, 347, 362)
OPERATION_COUNT = 45
VERDICTS = (Verdict.INCLUDE, Verdict.EXCLUDE, Verdict.EXCLUDE, Verdict.EXCLUDE)


class RandomReviewer:
    """Performs random operations, and notes which titles were in the queue at each queued decision."""

    def __init__(self, project, rng):
        self.project = project
        self.rng = rng
        self.queued_titles_by_step = {}

    def get_unread_titles(self, round_id, ignored_ids=()):
        """Return the titles of the copies of each undecided record of `round_id`."""
        state = self.project.state
        return [
            {copy.record.title for copy in duplicates.get_copies(self.project, record_id)}
            for record_id in state.membership.get_record_ids(round_id).tolist()
            if record_id not in state.decisions and record_id not in ignored_ids
        ]

    def choose_records(self, count):
        record_ids = self.project.state.record_ids
        return self.rng.sample(record_ids, min(count, len(record_ids)))

    def read(self):
        for _ in range(self.rng.choice([1, 3, 8])):
            state = screening.fill_queue(self.project, wait_for_ranking=False).state
            if state.current is None:
                return
            titles = set().union(*self.get_unread_titles(state.round_id))
            verdict = self.rng.choice([*VERDICTS, Verdict.SKIP])
            screening.decide_current(self.project, state.current.record_id, verdict)
            self.queued_titles_by_step[self.project.screening.decision_log.revision] = (
                state.round_id,
                titles,
            )

    def add_import(self):
        first = self.rng.randrange(1, 100, 10)
        mode = self.rng.choice([DecisionMode.IGNORE, DecisionMode.INCLUDE, DecisionMode.EXCLUDE])
        add_rows(self.project, range(first, first + 15), mode, self.rng.choice([None, *RoundChoice]))

    def remove_import(self):
        if len(files := imports.list_imports(self.project)) > 1:
            imports.remove_import(self.project, self.rng.choice(files).id)

    def restore_import(self):
        if files := import_restoration.list_removed_imports(self.project):
            import_restoration.restore_import(self.project, self.rng.choice(files).id)

    def undo_or_redo(self):
        action = self.rng.choice([Action.UNDO, Action.UNDO, Action.REDO])
        for _ in range(self.rng.choice([1, 1, 6])):
            screening.apply_undo_redo(self.project, action)

    def decide_manually(self):
        decide = self.rng.choice([decide_abstracts, decide_in_bulk])
        decide(self.project, self.choose_records(4), self.rng.choice(VERDICTS))

    def merge_records(self):
        duplicates.merge_records(self.project, *self.choose_records(2))

    def separate_copy(self):
        if merged_ids := duplicates.list_merged_record_ids(self.project):
            record_id = self.rng.choice(merged_ids)
            copy = self.rng.choice(duplicates.get_copies(self.project, record_id))
            duplicates.separate_copy(self.project, record_id, copy.copy_id)

    def switch_round(self):
        rounds.switch_round(self.project, self.rng.choice(self.project.state.rounds).round.id)

    def start_sample(self):
        screening.start_sample(self.project, 3)

    def merge_reviewer(self):
        reviewers.merge_reviewer(
            self.project, create_reviewer_file(self.project, self.choose_records(3), Verdict.INCLUDE)
        )

    def check_round(self, status):
        state = self.project.state
        log = self.project.screening.decision_log
        # A skipped record needs no evidence, because it prevents the stop until it is decided.
        unread_titles = self.get_unread_titles(status.round.id, log.skipped_ids)
        for record_id in status.screened_ids[status.is_evidence].tolist():
            round_id, queued_titles = self.queued_titles_by_step[log.get_step_numbers(record_id)[0]]
            assert round_id == status.round.id
            assert [titles for titles in unread_titles if titles.isdisjoint(queued_titles)] == []
        advice = status.advice
        if advice.estimated_recall == 1:
            assert (unread_titles, status.bulk_count) == ([], 0)
        voted_ids = {
            id_ for votes in state.reviewers.values() for id_ in votes.keys() - state.decisions.keys()
        }
        missed_count = sum(state.membership.get_round_id(id_) == status.round.id for id_ in voted_ids)
        if advice.estimated_recall is not None and missed_count:
            assert advice.estimated_recall <= status.labels.sum() / (status.labels.sum() + missed_count)
        if advice.kind is AdviceKind.STOP:
            assert status.is_evidence.any()
            assert status.skipped_count == 0


@pytest.fixture
def ris_path(tmp_path):
    return write_rows(tmp_path / "otters.ris", range(1, 41))


@pytest.mark.parametrize("seed", sorted({*range(SEED_COUNT), *REGRESSION_SEEDS}))
def test_evidence_covers_every_unread_record_after_random_operations(project, seed):
    rng = random.Random(seed)
    reviewer = RandomReviewer(project, rng)
    weights = {
        reviewer.read: 8,
        reviewer.add_import: 4,
        reviewer.remove_import: 2,
        reviewer.restore_import: 2,
        reviewer.undo_or_redo: 4,
        reviewer.decide_manually: 2,
        reviewer.merge_records: 1,
        reviewer.separate_copy: 1,
        reviewer.switch_round: 2,
        reviewer.start_sample: 0.5,
        reviewer.merge_reviewer: 0.5,
    }
    for operation in rng.choices(list(weights), list(weights.values()), k=OPERATION_COUNT):
        operation()
        for status in project.state.rounds:
            reviewer.check_round(status)
        assert project.state.counts.record_count == len(project.state.record_ids)
    assert [status.advice for status in load_state(project.path).rounds] == [
        status.advice for status in project.state.rounds
    ]
