"""Tests of the rule registry."""

from desktop_screener.core.settings import RuleName, Settings
from desktop_screener.stopping.rules.registry import create_rule


def test_create_rule_has_distinct_class_for_every_name():
    rule_classes = {type(create_rule(Settings(rule=name))) for name in RuleName}
    assert len(rule_classes) == len(RuleName)
