-- What `sync` knows beyond an issue's text. A `repo_key` is `owner/repo` in lower case.

CREATE TABLE syncs (
    repo_key VARCHAR NOT NULL,
    repo VARCHAR NOT NULL,
    github_id BIGINT, -- survives a rename
    profile VARCHAR NOT NULL,
    completed_at TIMESTAMP, -- of the last sync that was whole
    problem VARCHAR, -- why the latest sync is partial; null when it was whole
    -- GitHub's count of issues less the number that it lists. Null while a search for deleted issues is due.
    unlisted INTEGER
);

-- Each API has its own place, because what was read by REST lacks the links and label events.
CREATE TABLE sync_positions (
    repo_key VARCHAR NOT NULL,
    api VARCHAR NOT NULL,
    since TIMESTAMP,
    cursor VARCHAR,
    newest TIMESTAMP,
    settled BOOLEAN NOT NULL,
    recheck TIMESTAMP
);

-- The issues that came from GitHub, as opposed to files.
CREATE TABLE synced_issues (
    issue_key VARCHAR NOT NULL,
    updated_at TIMESTAMP,
    digest VARCHAR NOT NULL,
    comments_due BOOLEAN NOT NULL
);

CREATE TABLE label_events (
    issue_key VARCHAR NOT NULL,
    event INTEGER NOT NULL,
    label VARCHAR NOT NULL,
    added BOOLEAN NOT NULL,
    actor VARCHAR,
    by_app BOOLEAN NOT NULL,
    created_at TIMESTAMP
);

-- GitHub's own duplicate and closing links. They are copied into `links` whenever their issue is parsed.
CREATE TABLE github_links (
    issue_key VARCHAR NOT NULL,
    relation VARCHAR NOT NULL,
    target VARCHAR NOT NULL
);
