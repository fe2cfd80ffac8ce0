"""The editor for a project's ranking and stopping settings."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QLineEdit, QSpinBox, QWidget

from desktop_screener.core.settings import (
    MAX_LOOKBACK,
    MAX_PERCENT,
    MIN_PERCENT,
    ModelName,
    RuleName,
    Settings,
)
from desktop_screener.gui.dialogs.base import Dialog
from desktop_screener.gui.widgets.controls import create_label
from desktop_screener.gui.widgets.layouts import create_column, create_row

_RULE_LABELS = {
    RuleName.DEFAULT: "Default (recommended)",
    RuleName.HYPERGEOMETRIC: "Hypergeometric test",
    RuleName.SWIFT: "SWIFT’s estimate",
}
# By `Settings.is_single_stage`.
_STAGE_LABELS = {False: "Follows (two-stage)", True: "None (single-stage)"}
_MODEL_LABELS = {ModelName.DEFAULT: "Default (recommended)", ModelName.SWIFT: "SWIFT-Active Screener"}


class SettingsDialog(Dialog):
    """Edits the stopping rule and its parameters, the ranking model and the reviewer's name."""

    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "Project settings", "Save")
        self._settings = settings
        self.target_box = _create_percent_box(settings.target_percent)
        self.confidence_box = _create_percent_box(settings.confidence_percent)
        self.rule_box = QComboBox()
        self.rule_box.addItems(list(_RULE_LABELS.values()))
        self.rule_box.setCurrentText(_RULE_LABELS[settings.rule])
        self.rule_box.currentIndexChanged.connect(self._update_lookback_enabled)
        self.lookback_box = QSpinBox(minimum=1, maximum=MAX_LOOKBACK, value=settings.lookback)
        self._update_lookback_enabled()
        self.model_box = QComboBox()
        self.model_box.addItems(list(_MODEL_LABELS.values()))
        self.model_box.setCurrentText(_MODEL_LABELS[settings.model])
        self.stage_box = QComboBox()
        self.stage_box.addItems(list(_STAGE_LABELS.values()))
        self.stage_box.setCurrentText(_STAGE_LABELS[settings.is_single_stage])
        self.reviewer_field = QLineEdit(settings.reviewer, maxLength=80)
        self.set_content(
            _create_setting_row(
                self.stage_box,
                "Full-text assessment",
                "If it follows, the default rule aims at the studies that will pass it.",
            ),
            _create_setting_row(
                self.target_box, "Target recall", "The share of the relevant records that you want to find."
            ),
            _create_setting_row(
                self.confidence_box, "Confidence", "How sure the rule must be before it suggests stopping."
            ),
            _create_setting_row(
                self.rule_box,
                "Stopping rule",
                "The test often reads more than needed. SWIFT’s rule can stop too early.",
            ),
            _create_setting_row(
                self.lookback_box,
                "Lookback",
                "How many includes back SWIFT’s estimate looks. More is more cautious.",
            ),
            _create_setting_row(self.model_box, "Ranking model", "What puts the records in order."),
            _create_setting_row(
                self.reviewer_field,
                "Your name",
                "For the report, and for a colleague who merges your decisions.",
            ),
        )
        self.setMinimumWidth(740)

    def get_settings(self) -> Settings:
        """Return the initial settings with the edited values."""
        return replace(
            self._settings,
            target_percent=self.target_box.value(),
            confidence_percent=self.confidence_box.value(),
            rule=self._get_rule(),
            model=list(_MODEL_LABELS)[self.model_box.currentIndex()],
            reviewer=self.reviewer_field.text().strip(),
            is_single_stage=list(_STAGE_LABELS)[self.stage_box.currentIndex()],
            lookback=self.lookback_box.value(),
        )

    def _get_rule(self) -> RuleName:
        return list(_RULE_LABELS)[self.rule_box.currentIndex()]

    def _update_lookback_enabled(self) -> None:
        self.lookback_box.setEnabled(self._get_rule() is RuleName.SWIFT)


def _create_percent_box(value: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=1, minimum=MIN_PERCENT, maximum=MAX_PERCENT, suffix="%")
    box.setValue(value)
    return box


def _create_setting_row(field: QWidget, name: str, description: str) -> QHBoxLayout:
    field.setAccessibleName(name)
    field.setFixedWidth(200)
    labels = create_column(create_label(name, "strong"), create_label(description, "muted"), spacing=0)
    return create_row(labels, field)
