-- Decisions are the source of truth, and class ids are kept from run to run. The rest is rebuilt by `classify`.

-- What people decided, in order. `details` names failures by their issues, never by class ids.
CREATE TABLE decisions (
    decision_id VARCHAR NOT NULL,
    made_at TIMESTAMP NOT NULL,
    profile VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    details JSON NOT NULL,
    undone BOOLEAN NOT NULL
);

-- Each issue's signatures, kept so that only new and edited issues are read again.
CREATE TABLE evidence (
    issue_key VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    version VARCHAR NOT NULL,
    evidence VARCHAR NOT NULL
);

-- What the matcher knows. `home_id` is the first class that the signature was in, which it gets back if a merge ends.
-- Both ids are null for a known mistake that nobody has reported.
CREATE TABLE signatures (
    signature VARCHAR NOT NULL,
    profile VARCHAR NOT NULL,
    class_id VARCHAR,
    home_id VARCHAR,
    evidence VARCHAR NOT NULL
);

-- A digest of all that the classes were built from.
CREATE TABLE classified (
    inputs VARCHAR NOT NULL
);

CREATE TABLE classes (
    class_id VARCHAR NOT NULL,
    profile VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    kind VARCHAR,
    cause VARCHAR,
    generic BOOLEAN NOT NULL,
    intended BOOLEAN NOT NULL,
    representative_key VARCHAR NOT NULL,
    representative_failure INTEGER NOT NULL,
    first_seen TIMESTAMP,
    last_seen TIMESTAMP,
    versions VARCHAR[] NOT NULL,
    issues INTEGER NOT NULL,
    reporters INTEGER NOT NULL
);

-- One row per failure. An issue has at most one main failure.
CREATE TABLE assignments (
    issue_key VARCHAR NOT NULL,
    failure INTEGER NOT NULL,
    class_id VARCHAR NOT NULL,
    signature VARCHAR NOT NULL,
    main BOOLEAN NOT NULL,
    reason VARCHAR NOT NULL
);

-- One row per issue, with or without a failure.
CREATE TABLE issue_kinds (
    issue_key VARCHAR NOT NULL,
    kind VARCHAR
);

-- The id of a class that was merged away, with the class that holds its issues now.
CREATE TABLE redirects (
    old_id VARCHAR NOT NULL,
    class_id VARCHAR NOT NULL
);
