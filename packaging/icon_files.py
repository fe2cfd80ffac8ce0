"""Convert the application icon to the format that the platform requires."""

import sys
from importlib import resources
from pathlib import Path

from PySide6.QtGui import QImage

import screener_resources

SVG_PATH = Path(str(resources.files(screener_resources) / "icons" / "application.svg"))
_ICON_SUFFIXES = {"win32": ".ico", "darwin": ".icns"}


def write_executable_icon(output_directory: Path) -> str | None:
    """Write the icon and return its path. Return None on Linux, where the desktop entry names the icon."""
    if sys.platform not in _ICON_SUFFIXES:
        return None
    icon_path = str(output_directory / f"application{_ICON_SUFFIXES[sys.platform]}")
    if not QImage(SVG_PATH).save(icon_path):
        sys.exit(f"Qt could not convert {SVG_PATH} to {icon_path}.")
    return icon_path
