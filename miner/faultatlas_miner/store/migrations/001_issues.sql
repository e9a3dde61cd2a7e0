-- Issues and comments are the source of truth. The other tables here are rebuilt when the parser or a profile changes.
-- There are no primary keys: their indexes slow bulk loads, and one writer deletes before it inserts.

CREATE TABLE issues (
    issue_key VARCHAR NOT NULL,
    repo VARCHAR,
    number BIGINT,
    path VARCHAR,
    profile VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    body VARCHAR NOT NULL,
    author VARCHAR,
    state VARCHAR,
    labels VARCHAR[] NOT NULL,
    created_at TIMESTAMP,
    updated_at TIMESTAMP,
    closed_at TIMESTAMP,
    url VARCHAR,
    digest VARCHAR NOT NULL
);

CREATE TABLE comments (
    issue_key VARCHAR NOT NULL,
    comment INTEGER NOT NULL,
    body VARCHAR NOT NULL,
    author VARCHAR,
    created_at TIMESTAMP
);

CREATE TABLE parses (
    issue_key VARCHAR NOT NULL,
    parser VARCHAR NOT NULL,
    framework_version VARCHAR,
    python_version VARCHAR,
    cuda_version VARCHAR,
    cudnn_version VARCHAR,
    os VARCHAR,
    gpu VARCHAR,
    screenshot_only BOOLEAN NOT NULL
);

CREATE TABLE failures (
    issue_key VARCHAR NOT NULL,
    failure INTEGER NOT NULL,
    form VARCHAR NOT NULL,
    exception VARCHAR,
    error_code VARCHAR,
    operator VARCHAR,
    inferred_operator VARCHAR,
    message VARCHAR,
    hint VARCHAR,
    "check" VARCHAR,
    source_file VARCHAR,
    source_path VARCHAR,
    source_line BIGINT,
    vendor VARCHAR,
    vendor_code BIGINT,
    cause VARCHAR,
    followed_by VARCHAR[] NOT NULL,
    part VARCHAR NOT NULL,
    comment INTEGER,
    start INTEGER NOT NULL,
    "end" INTEGER NOT NULL,
    truncated BOOLEAN NOT NULL
);

CREATE TABLE frames (
    issue_key VARCHAR NOT NULL,
    failure INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    language VARCHAR NOT NULL,
    function VARCHAR,
    file VARCHAR,
    line BIGINT,
    code VARCHAR,
    origin VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    stack INTEGER NOT NULL,
    page_offset INTEGER
);

CREATE TABLE scripts (
    issue_key VARCHAR NOT NULL,
    script INTEGER NOT NULL,
    code VARCHAR NOT NULL,
    form VARCHAR NOT NULL,
    comment INTEGER
);

CREATE TABLE links (
    issue_key VARCHAR NOT NULL,
    relation VARCHAR NOT NULL,
    target VARCHAR NOT NULL
);
