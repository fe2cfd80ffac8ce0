"""The evaluation package is imported only on demand."""

import subprocess
import sys


def test_cli_and_gui_startup_does_not_import_evaluation():
    code = "import sys, desktop_screener.cli.main, desktop_screener.gui.application; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "desktop_screener.evaluation" not in result.stdout
