"""Creating the demo review."""

import json
from importlib import resources
from pathlib import Path

import screener_resources
from desktop_screener.services.importing import ImportRequest, import_files
from desktop_screener.storage.connection import Connection
from desktop_screener.storage.tables import state_table
from desktop_screener.util.files import find_unused_path, translate_os_errors
from desktop_screener.util.progress import ProgressCallback, ignore_progress

QUESTION = (
    "Do exercise programmes improve sleep in adults aged 60 or over? "
    "Include trials of exercise that measure sleep."
)


def create_demo(directory: Path, progress: ProgressCallback = ignore_progress) -> Path:
    """Create a new demo project in `directory`, keeping earlier ones, and return its path."""
    with translate_os_errors(directory, "created"):
        directory.mkdir(parents=True, exist_ok=True)
    project_path = find_unused_path(directory / "Demo of invented records.screen")
    with resources.as_file(resources.files(screener_resources) / "demo.ris") as records_path:
        import_files(project_path, [ImportRequest(records_path)], question=QUESTION, progress=progress)
    outcomes = (resources.files(screener_resources) / "demo_outcomes.json").read_text(encoding="utf-8")
    with Connection.open(project_path, verify=False) as connection, connection.begin_write() as db:
        state_table.save_outcomes(db, json.loads(outcomes))
    return project_path
