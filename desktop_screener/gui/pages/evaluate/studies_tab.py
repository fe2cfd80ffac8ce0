"""The tab that lists the review's studies with their linked records."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, override

from desktop_screener.core.records import Record
from desktop_screener.evaluation.impact.linking import Link, add_manual_link, remove_link
from desktop_screener.evaluation.impact.orders import ScreeningOrder
from desktop_screener.evaluation.impact.project_data import ProjectEvaluation
from desktop_screener.evaluation.meta_analysis.studies import Review
from desktop_screener.gui.pages.evaluate.controller import OUTCOME_DATA_HINT, EvaluationController
from desktop_screener.gui.pages.evaluate.dialogs import LinkDialog
from desktop_screener.gui.pages.evaluate.model import EvaluationModel
from desktop_screener.gui.pages.evaluate.widgets import EvaluationTab, TextTable, create_card
from desktop_screener.gui.widgets.controls import create_button, create_label
from desktop_screener.gui.widgets.layouts import Stretch, Stretched, create_column, create_row
from desktop_screener.presentation import messages

_HEADINGS = ("Study", "Linked by", "Record", "Outcomes", "Found at")


class _StudyRow(NamedTuple):
    study: str
    link: Link | None


class StudiesTab(EvaluationTab):
    """Lists, adds and removes the links between studies and the project's records."""

    def __init__(self, model: EvaluationModel, controller: EvaluationController) -> None:
        super().__init__(model)
        self._records: Sequence[Record] = ()
        self._links: Sequence[Link] = ()
        self._rows: list[_StudyRow] = []
        self._add_button = create_button("Add outcome data…", controller.add_outcome_data, "primary")
        self._template_button = create_button("Save the template…", controller.save_template)
        self.heading_label = create_label(role="heading")
        self._source_label = create_label(role="muted")
        self.table = TextTable("Studies", text_column_count=3, stretch_column=2)
        self._unpooled_table = TextTable(
            "Outcomes that are not pooled", text_column_count=2, stretch_column=1, max_visible_rows=3
        )
        self._unpooled_card = create_card(self._unpooled_table)
        self.link_button = create_button("Link to a record…", self._open_link_dialog)
        self.unlink_button = create_button("Unlink", self._remove_selected_link)
        self.replace_button = create_button("Replace the data…", controller.add_outcome_data)
        self.remove_button = create_button("Remove the data…", controller.remove_outcome_data)
        button_row = create_row(
            self.link_button,
            self.unlink_button,
            Stretch(),
            self.replace_button,
            self.remove_button,
            create_button("Save the template…", controller.save_template),
        )
        self.set_content(
            create_column(
                create_column(self.heading_label, self._source_label, spacing=2),
                button_row,
                Stretched(create_card(self.table)),
                self._unpooled_card,
                margin=16,
                spacing=12,
            ),
            prompt_buttons=(self._add_button, self._template_button),
        )
        self.table.currentCellChanged.connect(self._update_unlink_button)
        self.table.doubleClicked.connect(self._open_link_dialog)

    @property
    def _selected_row(self) -> _StudyRow:
        return self._rows[self.table.currentRow()]

    @override
    def refresh(self, evaluation: ProjectEvaluation) -> None:
        review = evaluation.review
        if review is None:
            self.show_prompt(
                "No outcome data yet", OUTCOME_DATA_HINT, self._add_button, self._template_button
            )
            return
        self.show_content()
        order, analysis = evaluation.project
        self._records = order.records
        self._links = analysis.links if analysis else ()
        unlinked_studies = analysis.unlinked_studies if analysis else review.studies
        self._rows = _create_rows(unlinked_studies, self._links)
        self._show_summary(review, len(unlinked_studies))
        self.table.set_rows(_HEADINGS, _format_rows(self._rows, review, order))
        self.table.ensure_selection()
        self._unpooled_table.set_rows(("Outcome that is not pooled", "Because"), review.not_pooled)
        self._unpooled_card.setVisible(bool(review.not_pooled))
        self._update_unlink_button()

    def _show_summary(self, review: Review, unlinked_count: int) -> None:
        study_count = len(review.studies)
        self.heading_label.setText(
            f"{study_count - unlinked_count:,} of {study_count:,} studies with results are linked to a record"
        )
        text = f"From: {review.source}."
        if unlinked_count:
            text += (
                " A study that is not linked can never count as missed, so link it if it was in your search."
            )
        self._source_label.setText(text)

    def _update_unlink_button(self) -> None:
        self.unlink_button.setEnabled(self._selected_row.link is not None)

    def _open_link_dialog(self) -> None:
        study = self._selected_row.study

        def link_record(record: Record) -> None:
            self.model.update_review(partial(add_manual_link, study=study, record=record))

        LinkDialog(
            self, self.model.session, study=study, records=self._records, on_selected=link_record
        ).open()

    def _remove_selected_link(self) -> None:
        if link := self._selected_row.link:
            self.model.update_review(partial(remove_link, link=link, all_links=self._links))


def _create_rows(unlinked_studies: Sequence[str], links: Sequence[Link]) -> list[_StudyRow]:
    """Return a row for each unlinked study, then one for each pair of a study and a linked record."""
    links_by_study: dict[str, dict[int, Link]] = defaultdict(dict)
    for link in links:
        links_by_study[link.publication.study].setdefault(link.position, link)
    rows = [_StudyRow(study, None) for study in sorted(unlinked_studies)]
    for study in sorted(links_by_study):
        rows += [_StudyRow(study, link) for link in links_by_study[study].values()]
    return rows


def _format_rows(rows: Sequence[_StudyRow], review: Review, order: ScreeningOrder) -> list[Sequence[str]]:
    outcome_counts = Counter(study for outcome in review.outcomes for study in outcome.studies)
    cells: list[Sequence[str]] = []
    for study, link in rows:
        outcome_count = str(outcome_counts[study])
        if link:
            method = "Hand" if link.publication.is_manual else link.matched_field.replace("title", "Title")
            title = messages.format_title(order.records[link.position - 1])
            position = f"{link.position:,}" if link.position <= order.screened_count else "Not read"
            cells.append((study, method, title, outcome_count, position))
        else:
            cells.append((study, "Not linked", _format_unlinked_reason(review, study), outcome_count, ""))
    return cells


def _format_unlinked_reason(review: Review, study: str) -> str:
    names = "; ".join(
        publication.display_name for publication in review.publications if publication.study == study
    )
    return f"Not among the records: {names}" if names else "No DOI, PMID or title was given"
