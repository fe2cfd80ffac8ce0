"""The full-text worklist: the status of each report that passed title and abstract screening."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from desktop_screener.core.decision_log import Decision, Stage, Verdict
from desktop_screener.services import library, previous_version
from desktop_screener.services.annotations import get_studies
from desktop_screener.services.library import IdArray
from desktop_screener.services.pdfs import get_pdf_names
from desktop_screener.services.previous_version import PreviousStatus
from desktop_screener.services.project import ProjectReader


class ReportFilter(Enum):
    """A subset of the worklist. Each report is in exactly one of `STATUS_FILTERS`."""

    ALL = auto()
    TO_ASSESS = auto()
    # The reports to assess that are sought, and have neither a PDF nor any reviewer's decision.
    TO_RETRIEVE = auto()
    INCLUDED = auto()
    EXCLUDED = auto()
    NOT_RETRIEVED = auto()
    # In an update, the reports whose outcome the report attributes to the previous version.
    PREVIOUS_VERSION = auto()


_VERDICT_FILTERS = {
    Verdict.INCLUDE: ReportFilter.INCLUDED,
    Verdict.EXCLUDE: ReportFilter.EXCLUDED,
    Verdict.NOT_RETRIEVED: ReportFilter.NOT_RETRIEVED,
}
# In the order of sorting by decision.
STATUS_FILTERS = (ReportFilter.TO_ASSESS, *_VERDICT_FILTERS.values(), ReportFilter.PREVIOUS_VERSION)

type Mask = NDArray[np.bool_]


@dataclass(frozen=True, kw_only=True)
class Worklist:
    """The reports of the full-text stage at one `ProjectState`. Masks are indexed by record id."""

    masks: Mapping[ReportFilter, Mask]
    # The reports that the reviewer has not decided, and that are not in `PREVIOUS_VERSION`.
    undecided_mask: Mask
    # The full-text decisions of all reviewers combined, and the reviewer's own.
    decisions: Mapping[int, Decision]
    own_decisions: Mapping[int, Decision]
    pdf_names: Mapping[int, Sequence[str]]
    study_names: Mapping[int, str]
    # `sought_count` and `previous_awaiting_count` equal those of the flow diagram.
    sought_count: int
    previous_awaiting_count: int

    def list_ids(self, report_filter: ReportFilter) -> list[int]:
        """Return the ascending ids of the reports in `report_filter`."""
        return list(np.flatnonzero(self.masks[report_filter]).tolist())

    def count_reports(self, report_filter: ReportFilter) -> int:
        """Return the number of reports in `report_filter`."""
        return int(np.count_nonzero(self.masks[report_filter]))

    def get_decision(self, record_id: int, own_decision: Decision | None) -> Decision | None:
        """Return the combined decision, or the current `own_decision` if that changed after loading."""
        is_current = own_decision == self.own_decisions.get(record_id)
        return self.decisions.get(record_id) if is_current else own_decision

    def get_status(self, record_id: int) -> ReportFilter | None:
        """Return the member of `STATUS_FILTERS` that contains `record_id`, if any."""
        if record_id >= len(self.undecided_mask):
            return None
        return next((status for status in STATUS_FILTERS if self.masks[status][record_id]), None)


@dataclass(frozen=True, kw_only=True)
class WorklistQuery:
    """A search text in the Library's syntax, with filters and a sort order."""

    text: str = ""
    report_filter: ReportFilter = ReportFilter.ALL
    round_id: int | None = None
    # "id", "authors", "year", "title", "pdf" or "decision".
    order: str = "id"
    descending: bool = False


def load_worklist(reader: ProjectReader, update_from: int | None = None) -> Worklist:
    """Return the worklist. `update_from` is as for the report, and defaults to the project's stored value."""
    state = reader.state
    previous_statuses = _load_previous_statuses(reader, update_from)
    pdf_names = get_pdf_names(reader)
    consensus = state.consensus

    def create_mask(record_ids: Iterable[int]) -> Mask:
        mask = np.zeros(len(state.membership.round_ids), bool)
        ids = np.fromiter(record_ids, np.int64)
        # The tables can be newer than `state`.
        mask[ids[ids < len(mask)]] = True
        return mask

    is_listed = create_mask(consensus.full_text_ids)
    is_previous = is_listed & create_mask(previous_statuses)
    is_current = is_listed & ~is_previous
    decisions = consensus.full_text
    if state.skips_full_text:
        decisions = {id_: consensus.screened[id_] for id_ in consensus.full_text_ids}
    masks = {
        status: is_current & create_mask(id_ for id_, item in decisions.items() if item.verdict is verdict)
        for verdict, status in _VERDICT_FILTERS.items()
    }
    awaiting_ids = [id_ for id_, status in previous_statuses.items() if status is PreviousStatus.AWAITING]
    masks[ReportFilter.PREVIOUS_VERSION] = is_previous & ~create_mask(awaiting_ids)
    masks[ReportFilter.TO_ASSESS] = is_listed & ~np.logical_or.reduce(list(masks.values()))
    masks[ReportFilter.ALL] = is_listed
    not_sought_ids = consensus.full_text_ids if state.skips_full_text else consensus.assessments.conflicts
    masks[ReportFilter.TO_RETRIEVE] = masks[ReportFilter.TO_ASSESS] & ~create_mask(
        chain(not_sought_ids, pdf_names)
    )
    own_decisions = state.get_decisions(Stage.FULL_TEXT)
    return Worklist(
        masks=masks,
        undecided_mask=is_listed & ~create_mask(own_decisions) & ~masks[ReportFilter.PREVIOUS_VERSION],
        decisions=consensus.full_text,
        own_decisions=own_decisions,
        pdf_names=pdf_names,
        study_names=get_studies(reader),
        sought_count=0 if state.skips_full_text else int(np.count_nonzero(is_current)),
        previous_awaiting_count=len(awaiting_ids),
    )


def list_reports_to_retrieve(reader: ProjectReader, update_from: int | None = None) -> list[int]:
    """Return the ids of the reports that are sought, and have neither a PDF nor a full-text decision."""
    return load_worklist(reader, update_from).list_ids(ReportFilter.TO_RETRIEVE)


def find_reports(reader: ProjectReader, worklist: Worklist, query: WorklistQuery) -> IdArray:
    """Return the ids of the reports that match `query`, in its order."""
    is_library_order = query.order not in ("pdf", "decision")
    search_query = library.SearchQuery(
        text=query.text, round_id=query.round_id, order=query.order if is_library_order else "id"
    )
    ids = library.find_records(reader, search_query)
    ids = ids[np.isin(ids, np.flatnonzero(worklist.masks[query.report_filter]))]
    if query.order == "pdf":
        ids = ids[np.argsort(np.isin(ids, list(worklist.pdf_names)), kind="stable")]
    elif query.order == "decision":
        ids = np.array(sorted(ids.tolist(), key=lambda id_: _get_decision_order(worklist, id_)), np.int64)
    return ids[::-1] if query.descending else ids


def count_matches(reader: ProjectReader, worklist: Worklist, query: WorklistQuery) -> dict[ReportFilter, int]:
    """Return, for each filter, the number of its reports that match the text and the round of `query`."""
    if not (query.text or query.round_id):
        return {report_filter: worklist.count_reports(report_filter) for report_filter in ReportFilter}
    ids = find_reports(reader, worklist, WorklistQuery(text=query.text, round_id=query.round_id))
    return {report_filter: int(mask[ids].sum()) for report_filter, mask in worklist.masks.items()}


def _load_previous_statuses(reader: ProjectReader, update_from: int | None) -> dict[int, PreviousStatus]:
    if update_from is None:
        update_from = previous_version.load_update_from(reader)
    if update_from is None:
        return {}
    first_import = previous_version.get_first_import(reader, update_from)
    record_ids = previous_version.load_imported_ids(reader)
    return previous_version.load_previous_statuses(reader, first_import, record_ids)


def _get_decision_order(worklist: Worklist, record_id: int) -> tuple[int, str]:
    decision = worklist.decisions.get(record_id)
    return STATUS_FILTERS.index(worklist.get_status(record_id)), decision.reason if decision else ""
