"""The bar that shows the recall estimate, its interval and the target."""

from typing import override

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop_screener.gui import theme
from desktop_screener.presentation import advice_messages
from desktop_screener.stopping.advice import Advice

_TRACK_HEIGHT = 8
_MARKER_HEIGHT = 16
_MARKER_WIDTH = 2
_LABEL_SPACING = 8
_INTERVAL_OPACITY = 0.4


class RecallBar(QWidget):
    """Solid up to the interval's lower bound, lighter within the interval, with a marker at the target."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Estimated recall")
        self.setFixedHeight(max(_MARKER_HEIGHT, self.fontMetrics().height()))
        self._interval = (0.0, 0.0)
        self._target_percent = 100.0
        self._can_stop = False

    def show_advice(self, advice: Advice, target_percent: float) -> None:
        """Show the estimate of `advice`. The bar is empty if there is none."""
        recall = advice.estimated_recall or 0.0
        self._interval = advice.interval or (recall, recall)
        self._target_percent = target_percent
        self._can_stop = advice.can_stop
        parts = (advice_messages.format_recall_range(advice), f"target {target_percent:g}%")
        description = ", ".join(filter(None, parts)).capitalize()
        self.setAccessibleDescription(description)
        self.setToolTip(description)
        self.update()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme.get_colors()
        label = f"Target {self._target_percent:g}%"
        track_width = self.width() - self.fontMetrics().horizontalAdvance(label) - _LABEL_SPACING
        fill_color = colors.include if self._can_stop else colors.accent
        lower, upper = self._interval
        with QPainter(self) as painter:
            painter.setPen(QColor(colors.muted))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, label)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for fraction, color, opacity in (
                (1.0, colors.line, 1.0),
                (upper, fill_color, _INTERVAL_OPACITY),
                (lower, fill_color, 1.0),
            ):
                painter.setOpacity(opacity)
                painter.setBrush(QColor(color))
                painter.drawRoundedRect(
                    self._center_rectangle(0, track_width * fraction, _TRACK_HEIGHT), 2, 2
                )
            marker_left = round(track_width * self._target_percent / 100) - _MARKER_WIDTH / 2
            marker = self._center_rectangle(marker_left, _MARKER_WIDTH, _MARKER_HEIGHT)
            painter.fillRect(marker, QColor(colors.text))

    def _center_rectangle(self, left: float, width: float, height: int) -> QRectF:
        """Return a rectangle that is centered vertically."""
        return QRectF(left, (self.height() - height) // 2, width, height)
