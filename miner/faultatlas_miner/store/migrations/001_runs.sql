-- Scripts and their run log are the source of truth, and name no class: classes are merged and split later.
-- The tables from `verdicts` on are rebuilt after every `classify` and `confirm`.

CREATE TABLE repro_scripts (
    repro_id VARCHAR NOT NULL,
    profile VARCHAR NOT NULL,
    origin VARCHAR NOT NULL, -- reporter, bundled or attached
    issue_key VARCHAR,
    name VARCHAR,
    code VARCHAR NOT NULL
);

-- What was installed when a run was made.
CREATE TABLE run_environments (
    environment VARCHAR NOT NULL,
    python VARCHAR NOT NULL,
    packages VARCHAR[] NOT NULL,
    gpu VARCHAR,
    driver VARCHAR,
    cuda VARCHAR
);

-- One row per script, release and device per `confirm`.
CREATE TABLE run_log (
    run_id VARCHAR NOT NULL,
    repro_id VARCHAR NOT NULL,
    release VARCHAR NOT NULL,
    device VARCHAR NOT NULL,
    environment VARCHAR,
    obstacle VARCHAR, -- why the script was not started
    ran_at TIMESTAMP NOT NULL
);

-- Each time that a run started its script.
CREATE TABLE attempts (
    run_id VARCHAR NOT NULL,
    attempt INTEGER NOT NULL,
    status INTEGER, -- negative for a signal; null when a limit stopped the script
    output VARCHAR NOT NULL,
    seconds DOUBLE NOT NULL,
    cold BOOLEAN NOT NULL,
    stopped_by VARCHAR
);

-- A script without the statements that its failure on that release does not need.
CREATE TABLE minimal_scripts (
    repro_id VARCHAR NOT NULL,
    release VARCHAR NOT NULL,
    passes_on VARCHAR, -- the release after the fix, or before the regression
    code VARCHAR NOT NULL
);

CREATE TABLE verdicts (
    run_id VARCHAR NOT NULL,
    class_id VARCHAR,
    verdict VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    attempt INTEGER -- the one that shows the verdict
);

CREATE TABLE histories (
    repro_id VARCHAR NOT NULL,
    device VARCHAR NOT NULL,
    class_id VARCHAR,
    fixed_in VARCHAR,
    regressed_in VARCHAR,
    latest_release VARCHAR NOT NULL,
    latest_verdict VARCHAR NOT NULL
);

-- A class with no row is unconfirmed.
CREATE TABLE class_status (
    class_id VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    reason VARCHAR NOT NULL,
    fixed_in VARCHAR, -- set when the status is fixed
    regressed_in VARCHAR, -- set when it is regressed, changed or intended
    repro_id VARCHAR -- the script that shows the status best
);

-- Reports in a fixed class that state a release at or after the fix.
CREATE TABLE suspected_regressions (
    class_id VARCHAR NOT NULL,
    issue_key VARCHAR NOT NULL,
    release VARCHAR NOT NULL,
    fixed_in VARCHAR NOT NULL
);

-- A digest of all that the classes and their statuses were last brought up to date with.
CREATE TABLE refreshed (
    inputs VARCHAR NOT NULL
);

-- `class_id` is null for a bundled repro whose failure nobody reported, and for an issue without an error.
CREATE VIEW runs AS
SELECT v.class_id, i.repo, i.number, r.release, r.device, v.verdict, v.reason, r.ran_at, a.seconds, a.cold,
    r.repro_id, s.origin, s.name, s.issue_key, e.python, e.gpu, e.driver, e.cuda, r.environment, r.run_id, a.output
FROM run_log r
JOIN verdicts v USING (run_id)
JOIN repro_scripts s USING (repro_id)
LEFT JOIN issues i ON i.issue_key = s.issue_key
LEFT JOIN attempts a ON a.run_id = r.run_id AND a.attempt = v.attempt
LEFT JOIN run_environments e ON e.environment = r.environment
ORDER BY r.ran_at, r.run_id;

CREATE VIEW repros AS
SELECT h.class_id, i.repo, i.number, h.device, h.fixed_in, h.regressed_in, h.latest_release, h.latest_verdict,
    h.repro_id, s.origin, s.name, s.issue_key, s.code, m.code AS minimal_code, m.release AS minimal_on
FROM histories h
JOIN repro_scripts s USING (repro_id)
LEFT JOIN minimal_scripts m USING (repro_id)
LEFT JOIN issues i ON i.issue_key = s.issue_key
ORDER BY h.class_id, h.repro_id, h.device;
