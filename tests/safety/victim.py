"""Repeat one operation on a project until killed, and print the number of each that was committed.

Usage: victim.py OPERATION PROJECT_PATH INPUT_PATH
"""

import sys
from itertools import count
from pathlib import Path

from desktop_screener.core.decision_log import Verdict
from desktop_screener.services import reviewers, screening
from desktop_screener.services.importing import ImportRequest, import_files
from desktop_screener.services.project import Project
from desktop_screener.storage import migrations
from desktop_screener.storage.connection import Connection


def copy_originals_table(db):
    db.executescript("DROP TABLE IF EXISTS later; CREATE TABLE later AS SELECT * FROM originals;")


def run_operation(operation, number, project_path, input_path):
    match operation:
        case "decide":
            with Project.open(project_path, verify=False) as project:
                screening.decide_current(project, number % 100 + 1, Verdict.EXCLUDE, str(number))
        case "import":
            import_files(project_path, [ImportRequest(input_path)], keep_duplicates=True)
        case "merge":
            with Project.open(project_path, verify=False) as project:
                reviewers.merge_reviewer(project, input_path, name=str(number))
        case "migrate":
            migrations.MIGRATIONS.append(copy_originals_table)
            Connection.open(project_path).close()


if __name__ == "__main__":
    print("ready", flush=True)
    for number in count(1):
        run_operation(sys.argv[1], number, Path(sys.argv[2]), Path(sys.argv[3]))
        print(number, flush=True)
