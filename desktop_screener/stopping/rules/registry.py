"""The stopping rules by name."""

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.stopping.posterior import DEFAULT_CONSTANTS, ModelConstants
from desktop_screener.stopping.rules.base import StoppingRule
from desktop_screener.stopping.rules.default import DefaultRule
from desktop_screener.stopping.rules.hypergeometric import HypergeometricRule
from desktop_screener.stopping.rules.swift import SwiftRule

RULE_CLASSES: dict[RuleName, type[StoppingRule]] = {
    RuleName.DEFAULT: DefaultRule,
    RuleName.SWIFT: SwiftRule,
    RuleName.HYPERGEOMETRIC: HypergeometricRule,
}


def create_rule(settings: Settings, constants: ModelConstants = DEFAULT_CONSTANTS) -> StoppingRule:
    """Return the rule that `settings.rule` names, configured with `settings`."""
    return RULE_CLASSES[settings.rule](settings, constants)
