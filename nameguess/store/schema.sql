CREATE TABLE format (version INTEGER NOT NULL);

CREATE TABLE runs (
    id TEXT PRIMARY KEY, -- the flow run's id in Prefect
    name TEXT NOT NULL,
    flow TEXT NOT NULL,
    profile TEXT NOT NULL,
    settings JSON NOT NULL,
    nameguess_version TEXT NOT NULL,
    status TEXT NOT NULL, -- running, completed, failed, cancelled or crashed
    started TIMESTAMP NOT NULL, -- UTC, like every time here
    ended TIMESTAMP
);

-- A stage's output is made once, and shared by every run that has the same settings and inputs.
CREATE TABLE stages (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    label TEXT NOT NULL,
    settings JSON NOT NULL,
    inputs JSON NOT NULL, -- each input's location and digest; another stage's output has that stage's digest
    digest TEXT NOT NULL,
    report JSON NOT NULL
);

CREATE TABLE run_stages (
    run TEXT,
    stage TEXT,
    reused BOOLEAN NOT NULL,
    finished TIMESTAMP NOT NULL,
    PRIMARY KEY (run, stage)
);

CREATE TABLE lookups (stage TEXT NOT NULL, word TEXT, short TEXT);

CREATE TABLE datasets (
    stage TEXT NOT NULL,
    split TEXT,
    table_number INTEGER,
    table_name TEXT,
    position INTEGER,
    column_name TEXT,
    label TEXT
);

CREATE TABLE predictions (
    stage TEXT NOT NULL,
    table_name TEXT,
    position INTEGER,
    column_name TEXT,
    truth TEXT,
    label TEXT,
    confidence DOUBLE,
    alternatives TEXT[]
);

CREATE TABLE scores (
    stage TEXT NOT NULL,
    test_set TEXT,
    system TEXT,
    columns INTEGER,
    em DOUBLE,
    f1 DOUBLE,
    top5 DOUBLE,
    sure_share DOUBLE,
    sure_em DOUBLE,
    calibration_error DOUBLE
);

CREATE TABLE catalog (
    source TEXT NOT NULL,
    location TEXT[] NOT NULL, -- namespace, table, column
    occurrence INTEGER NOT NULL, -- tells apart the columns of one table that share a name
    fingerprint TEXT NOT NULL,
    label TEXT NOT NULL,
    confidence DOUBLE NOT NULL,
    alternatives TEXT[] NOT NULL,
    table_label TEXT NOT NULL,
    labelled_by TEXT NOT NULL, -- the engine, `glossary` or `comment`
    change TEXT NOT NULL, -- `new` or `changed`, as of `run`
    run TEXT NOT NULL,
    old_label TEXT, -- before that change
    reason TEXT, -- what differed
    missing_since TIMESTAMP -- when a scan first did not find the column
);

CREATE TABLE abbreviations (
    dictionary TEXT NOT NULL,
    full_form TEXT NOT NULL,
    abbreviation TEXT,
    confidence DOUBLE NOT NULL,
    alternatives TEXT[] NOT NULL,
    problem TEXT, -- why there is no abbreviation
    run TEXT NOT NULL
);

CREATE TABLE searches (
    server TEXT,
    query TEXT, -- its phrases, one a line
    hits BIGINT NOT NULL,
    titles TEXT[] NOT NULL,
    snippets TEXT[] NOT NULL,
    PRIMARY KEY (server, query)
);
