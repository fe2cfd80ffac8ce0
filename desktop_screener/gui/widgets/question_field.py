"""The input field for the review question."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import create_column

_VISIBLE_LINE_COUNT = 4


class QuestionField(QWidget):
    """A multi-line editor with a heading and a hint."""

    def __init__(self, question: str = "") -> None:
        super().__init__()
        self.editor = QPlainTextEdit(question, tabChangesFocus=True)
        self.editor.setAccessibleName("Review question")
        self.editor.setFixedHeight(self.fontMetrics().lineSpacing() * _VISIBLE_LINE_COUNT + 14)
        heading = create_label("Review question (optional)", "strong")
        hint = create_label("Records that match it come first, until your decisions take over.", "muted")
        self.setLayout(create_column(heading, self.editor, hint, spacing=6))

    def get_text(self) -> str:
        """Return the question without leading and trailing whitespace."""
        return self.editor.toPlainText().strip()
