"""The table definitions of a project file, by the format version that introduced them."""

APPLICATION_ID = int.from_bytes(b"Scrn")

VERSION_1_TABLES = """
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file TEXT NOT NULL,
    -- The source name in the report. Imports with the same source are counted together.
    source TEXT NOT NULL,
    format TEXT NOT NULL,
    digest TEXT NOT NULL,
    time TEXT NOT NULL,
    -- The decision log's revision at import, or NULL if the import added no records to screen.
    after_step INTEGER
);

-- One row per entry of an imported file. Copies of one publication share a record_id: their lowest id.
CREATE TABLE copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    import_id INTEGER NOT NULL REFERENCES imports,
    position INTEGER NOT NULL,
    record_id INTEGER NOT NULL,
    merge_reason TEXT NOT NULL DEFAULT '',
    -- In a blind copy: the digest of the originally imported file, and the position in that file.
    origin TEXT
);
CREATE INDEX copies_by_import ON copies (import_id, record_id);
CREATE INDEX copies_by_record ON copies (record_id);
-- The fields of a copy as read from the file, in JSON.
CREATE TABLE originals (copy_id INTEGER PRIMARY KEY REFERENCES copies, fields TEXT NOT NULL);
-- Pairs of copies that are possible duplicates.
CREATE TABLE doubts (first INTEGER NOT NULL, second INTEGER NOT NULL, reason TEXT NOT NULL);

-- One row per publication, with field values merged from its copies.
CREATE TABLE records (
    id INTEGER PRIMARY KEY REFERENCES copies,
    title TEXT NOT NULL,
    authors TEXT NOT NULL,
    year INTEGER,
    journal TEXT NOT NULL,
    volume TEXT NOT NULL,
    issue TEXT NOT NULL,
    pages TEXT NOT NULL,
    doi TEXT NOT NULL,
    pmid TEXT NOT NULL,
    keywords TEXT NOT NULL,
    mesh TEXT NOT NULL,
    publication_types TEXT NOT NULL,
    language TEXT NOT NULL,
    abstract TEXT NOT NULL
);
CREATE INDEX records_by_title ON records (lower(substr(title, 1, 60)));
CREATE INDEX records_by_authors ON records (lower(substr(authors, 1, 30)));
CREATE INDEX records_by_journal ON records (lower(substr(journal, 1, 40)));
CREATE INDEX records_by_year ON records (year);
CREATE INDEX records_without_abstract ON records (id) WHERE abstract = '';
-- The full-text search index.
CREATE VIRTUAL TABLE words USING fts5 (
    title, abstract, authors, journal, keywords, mesh, doi, pmid, year,
    content = records, content_rowid = id, tokenize = 'unicode61 remove_diacritics 2'
);

-- The decision log.
CREATE TABLE steps (
    stage TEXT NOT NULL,
    number INTEGER NOT NULL,
    action TEXT NOT NULL,
    time TEXT NOT NULL,
    -- The step that an undo or redo acts on.
    target INTEGER,
    regrouping TEXT,
    details TEXT NOT NULL,
    PRIMARY KEY (stage, number)
);
-- Decisions, votes and annotations reference a copy, so that merging and separating records preserves them.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    stage TEXT NOT NULL,
    step INTEGER NOT NULL,
    copy_id INTEGER NOT NULL REFERENCES copies,
    verdict TEXT NOT NULL,
    route TEXT NOT NULL,
    reason TEXT NOT NULL,
    -- The import that contained the decision, if any.
    import_id INTEGER REFERENCES imports
);
CREATE INDEX decisions_by_copy ON decisions (copy_id);
-- Other reviewers' decisions. `screening` identifies the merged file, and `route` is the selection method.
CREATE TABLE votes (
    screening TEXT NOT NULL,
    time TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    copy_id INTEGER NOT NULL REFERENCES copies,
    verdict TEXT NOT NULL,
    route TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX votes_by_copy ON votes (copy_id);
CREATE TABLE annotations (
    copy_id INTEGER NOT NULL REFERENCES copies,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX annotations_by_copy ON annotations (copy_id);
"""

VERSION_2_TABLES = """
-- One row per merged reviewer file, keyed by the `screening` of its votes.
CREATE TABLE merged_files (
    screening TEXT PRIMARY KEY,
    reviewer TEXT NOT NULL,
    -- Whether `reviewer` was derived from the file name.
    is_default_name INTEGER NOT NULL,
    -- The reviewer name in that file's settings.
    settings_name TEXT NOT NULL,
    -- JSON pairs of step number and time.
    steps TEXT NOT NULL,
    -- The time of that file's first import.
    created_at TEXT NOT NULL DEFAULT ''
);

CREATE TABLE removals (
    import_id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    -- A `RemovalContext` in JSON.
    context TEXT NOT NULL
);
"""

VERSION_3_TABLES = """
CREATE TABLE rounds (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO rounds VALUES (1, 'Round 1');
-- Whether the reviewer could not see this project's decisions, or NULL if that is unknown.
ALTER TABLE merged_files ADD COLUMN is_blind INTEGER;
"""

# The columns that version 3 adds to a table and to its archive.
VERSION_3_COLUMNS = {
    "imports": (
        # NULL only while the import is being written.
        "round_id INTEGER",
        "source_type TEXT NOT NULL DEFAULT 'database'",
        "platform TEXT NOT NULL DEFAULT ''",
        "search_date TEXT NOT NULL DEFAULT ''",
        "strategy TEXT NOT NULL DEFAULT ''",
        # The duplicates that were removed from the search before it was imported.
        "prior_duplicate_count INTEGER NOT NULL DEFAULT 0",
        # Whether every entry came with a decision.
        "is_decided INTEGER NOT NULL DEFAULT 0",
    ),
    # See `RoundMembership.entry_steps`. It replaces `imports.after_step`.
    "copies": ("entry_step INTEGER NOT NULL DEFAULT 0",),
    # For a ranked or random decision, the round whose queue offered the record.
    "steps": ("round_id INTEGER",),
}

VERSION_4_TABLES = """
-- Other reviewers' full-text decisions, with the columns of `votes`.
CREATE TABLE full_text_votes (
    screening TEXT NOT NULL,
    time TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    copy_id INTEGER NOT NULL REFERENCES copies,
    verdict TEXT NOT NULL,
    route TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX full_text_votes_by_copy ON full_text_votes (copy_id);
-- Other reviewers' notes, tags and answers, and the PDFs that they added. `kind` is as in `annotations`.
CREATE TABLE reviewer_annotations (
    screening TEXT NOT NULL,
    time TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    copy_id INTEGER NOT NULL REFERENCES copies,
    kind TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX reviewer_annotations_by_copy ON reviewer_annotations (copy_id);
-- The full-text equivalents of `steps` and `is_blind`.
ALTER TABLE merged_files ADD COLUMN full_text_steps TEXT NOT NULL DEFAULT '[]';
ALTER TABLE merged_files ADD COLUMN is_full_text_blind INTEGER;
-- The time at which a note, tag or answer in that file last changed.
ALTER TABLE merged_files ADD COLUMN annotation_time TEXT NOT NULL DEFAULT '';
"""

VERSION_4_RECORD_TABLES = """
-- The value of a `Notice`, or NULL.
ALTER TABLE records ADD COLUMN notice TEXT;
CREATE INDEX records_by_notice ON records (notice) WHERE notice IS NOT NULL;
-- `Record.registrations`, one per line.
ALTER TABLE records ADD COLUMN registrations TEXT NOT NULL DEFAULT '';
CREATE INDEX records_by_registrations ON records (registrations) WHERE registrations != '';
-- The history of corrections. It has no archive, because it keeps the rows of removed copies.
CREATE TABLE field_changes (
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    copy_id INTEGER NOT NULL,
    field TEXT NOT NULL,
    old_text TEXT NOT NULL,
    new_text TEXT NOT NULL
);
"""

VERSION_5_TEXT_VERSIONS = """
-- A random number for each row of `records`, drawn whenever that row is written. It identifies the
-- record's text in the feature cache, also across copies and backups of the project.
CREATE TABLE text_versions (record_id INTEGER PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO text_versions SELECT id, random() FROM records;
"""

VERSION_5_HIDDEN_RECORDS = """
-- The records of removed imports. They stay in `records` and in the search index, and the fields of their
-- copies stay in `originals`, so that removing and restoring an import rewrites no text.
CREATE TABLE hidden_records (id INTEGER PRIMARY KEY);
INSERT INTO originals SELECT copy_id, fields FROM removed_originals;
DROP TABLE removed_originals;
"""

VERSION_6_INDEXES = """
-- Pairs of a blocking key's hash and a record id. None is deleted, because an outdated one only costs a
-- comparison. See `blocking_key_table`.
CREATE TABLE blocking_keys (entry INTEGER PRIMARY KEY);
CREATE INDEX decisions_by_import ON decisions (import_id) WHERE import_id IS NOT NULL;
"""

# Since version 2, table `X` has an archive `removed_X` with `removal_id` and the columns of `X`.
VERSION_2_ARCHIVED_TABLES = (
    "imports",
    "copies",
    "originals",
    "doubts",
    "steps",
    "decisions",
    "votes",
    "annotations",
)
# Each of these references a copy in its column `copy_id`.
VERSION_4_ARCHIVED_TABLES = ("full_text_votes", "reviewer_annotations")
ARCHIVED_TABLES = tuple(
    table for table in (*VERSION_2_ARCHIVED_TABLES, *VERSION_4_ARCHIVED_TABLES) if table != "originals"
)
