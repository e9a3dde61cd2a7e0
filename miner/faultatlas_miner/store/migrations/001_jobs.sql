-- One row per `run` and per scheduled run.
CREATE TABLE job_log (
    entry INTEGER NOT NULL,
    job VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL,
    ended_at TIMESTAMP, -- null while it runs, and for good if it was killed
    problems VARCHAR[] NOT NULL
);

-- The regressions for which an event has been sent.
CREATE TABLE announcements (
    class_id VARCHAR NOT NULL,
    release VARCHAR NOT NULL
);
