"""Suggesting and validating the name of a new project."""

from datetime import date

import pytest

from desktop_screener.services.project_names import (
    build_project_path,
    suggest_project_name,
    validate_project_name,
)


@pytest.mark.parametrize("name", ["review", " review ", "review.screen"])
def test_build_project_path_adds_suffix_once(tmp_path, name):
    assert build_project_path(name, tmp_path) == tmp_path / "review.screen"


def test_suggest_project_name_uses_month(tmp_path):
    assert suggest_project_name(tmp_path, date(2027, 3, 9)) == "Review March 2027"


def test_suggest_project_name_avoids_existing_project(tmp_path):
    (tmp_path / "Review March 2027.screen").touch()
    assert suggest_project_name(tmp_path, date(2027, 3, 9)) == "Review March 2027 2"


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        (" ", "Give the project a name"),
        ("a/b", "cannot contain"),
        pytest.param("x" * 300, "too long", id="long"),
        ("review", "already has a project"),
    ],
)
def test_validate_project_name_rejects_invalid_name(tmp_path, name, expected_message):
    (tmp_path / "review.screen").touch()
    assert expected_message in validate_project_name(name, tmp_path)
