"""Tests for the check of the display and of Qt's system libraries."""

import ctypes
import sys

import pytest

from desktop_screener.core.errors import ScreenerError
from desktop_screener.util.system_check import require_desktop, require_libraries
from tests.helpers.support import run_cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the check applies only to Linux")


@pytest.fixture
def missing_libraries(monkeypatch):
    """Simulate a system with no display, on which only the libraries in the returned set fail to load."""
    libraries = set()

    def load_library(library):
        if library in libraries:
            raise OSError(library)

    monkeypatch.setattr(ctypes, "CDLL", load_library)
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(variable, raising=False)
    return libraries


@pytest.mark.parametrize(
    ("platform", "packages"),
    [("xcb", "libgl1 libxcb-cursor0"), ("wayland", "libgl1 libwayland-cursor0"), ("offscreen", "libgl1")],
)
def test_require_libraries_names_missing_packages_of_platform(missing_libraries, platform, packages):
    missing_libraries.update({"libGL.so.1", "libxcb-cursor.so.0", "libwayland-cursor.so.0"})
    with pytest.raises(ScreenerError, match=f"sudo apt install {packages}\n"):
        require_libraries(platform)


def test_require_desktop_checks_wayland_libraries_in_wayland_session(missing_libraries, monkeypatch):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
    missing_libraries.add("libwayland-client.so.0")
    with pytest.raises(ScreenerError, match="libwayland-client0"):
        require_desktop()


@pytest.mark.usefixtures("missing_libraries")
def test_require_desktop_raises_without_display():
    with pytest.raises(ScreenerError, match="DISPLAY is not set"):
        require_desktop()


def test_demo_command_exits_with_message_without_display():
    result = run_cli("demo")
    assert result.returncode == 1
    # The libraries are checked first, and a headless machine may lack those of X11.
    assert "no display" in result.stderr or "apt install" in result.stderr
