"""Dialogs that set the number of records for the checks at the end of screening."""

from PySide6.QtWidgets import QSpinBox, QWidget

from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import Spacing, Stretch, create_row
from desktop_screener.presentation import messages
from desktop_screener.services import screening
from desktop_screener.stopping.status import ScreeningCounts, ScreeningStatus

_DEFAULT_SAMPLE_SIZE = 200


class _RecordCountDialog(Dialog):
    def __init__(
        self, parent: QWidget, title: str, explanation: str, *, max_count: int, default_count: int
    ) -> None:
        super().__init__(parent, title, "Start")
        self.count_box = QSpinBox(minimum=1, maximum=max_count, value=min(max_count, default_count))
        self.count_box.setAccessibleName("Records to read")
        self.hint_label = create_label(role="muted")
        self.set_content(
            create_label(explanation),
            Spacing(4),
            create_row(create_label("Records to read", "strong"), self.count_box, Stretch()),
            self.hint_label,
        )
        self.count_box.setFocus()


class RecheckDialog(_RecordCountDialog):
    """Asks how many excluded records to screen again."""

    def __init__(self, parent: QWidget, counts: ScreeningCounts) -> None:
        explanation = (
            "Everyone excludes a few relevant records by mistake. You will be shown the excludes that look "
            "most like your includes, other than those that you have already decided twice."
        )
        super().__init__(
            parent,
            "Take a second look",
            explanation,
            max_count=counts.exclude_count,
            default_count=screening.get_default_second_look_size(counts),
        )
        self.hint_label.hide()


class SampleDialog(_RecordCountDialog):
    """Asks for the size of a validation sample, and shows the bound that this size can establish."""

    def __init__(self, parent: QWidget, status: ScreeningStatus) -> None:
        explanation = (
            f"Screen a random sample of the {status.unread_count:,} unread records to get an exact limit on "
            "how many includes are left. Choose its size now, and read all of it."
        )
        super().__init__(
            parent,
            "Check a random sample",
            explanation,
            max_count=status.unread_count,
            default_count=_DEFAULT_SAMPLE_SIZE,
        )
        self._status = status
        self._sufficient_size = screening.compute_sufficient_sample_size(status)
        self.count_box.valueChanged.connect(self._update_hint)
        self._update_hint(self.count_box.value())

    def _update_hint(self, sample_size: int) -> None:
        bound = screening.compute_empty_sample_bound(self._status, sample_size)
        self.hint_label.setText(
            f"If none is relevant, at most {messages.format_count(bound, 'include')} can be left, with "
            f"{self._status.settings.confidence_percent:g}% confidence. "
            f"To prove the target by a sample alone takes {self._sufficient_size:,} records."
        )
