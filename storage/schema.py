"""The tables of history. A change to one needs a new FORMAT and a migration; a new one does not."""

FORMAT = 1

_COLUMNS = {
    # A row for each change of status. The view shows a run's latest.
    "runs": """
        task VARCHAR, kind VARCHAR, method VARCHAR, model VARCHAR, status VARCHAR,
        started_at TIMESTAMPTZ, revision INTEGER, baseline DOUBLE, score DOUBLE, p_value DOUBLE,
        alpha DOUBLE, promoted BOOLEAN, calls BIGINT, tokens BIGINT, dollars DOUBLE, error VARCHAR,
        champion_id VARCHAR, task_file VARCHAR, options JSON, spec JSON, fingerprint JSON,
        graphs JSON, result JSON""",
    "node_runs": """
        graph VARCHAR, node VARCHAR, path VARCHAR, visit INTEGER, item INTEGER,
        started_at TIMESTAMPTZ, seconds DOUBLE, settings JSON, inputs JSON, outputs JSON""",
    "llm_calls": """
        node_run_id VARCHAR, node VARCHAR, role VARCHAR, model VARCHAR, key VARCHAR,
        sample INTEGER, request JSON, status VARCHAR, reply VARCHAR, reasoning VARCHAR,
        error VARCHAR, http_status INTEGER, refused_setting VARCHAR, prompt_tokens BIGINT,
        completion_tokens BIGINT, tokens_estimated BOOLEAN, dollars DOUBLE, seconds DOUBLE""",
    # The most that a request could cost, written before it leaves, in case it never returns.
    "holds": "calls BIGINT, tokens BIGINT, dollars DOUBLE, minutes DOUBLE",
    "candidates": "candidate_id VARCHAR, origin VARCHAR, parents VARCHAR[], body JSON",
    "evaluations": """
        candidate_id VARCHAR, row_id VARCHAR, split VARCHAR, metric VARCHAR, input VARCHAR,
        gold VARCHAR[], reply VARCHAR, extracted VARCHAR, score DOUBLE, status VARCHAR,
        feedback VARCHAR, tokens BIGINT""",
    "messages": """
        candidate_id VARCHAR, row_id VARCHAR, turn INTEGER, sender VARCHAR, receiver VARCHAR,
        task_type VARCHAR, format VARCHAR, message VARCHAR, sent VARCHAR, reply VARCHAR""",
    "episodes": """
        candidate_id VARCHAR, row_id VARCHAR, success DOUBLE, steps INTEGER, reward DOUBLE,
        measures JSON""",
    "policies": """
        candidate_id VARCHAR, receiver VARCHAR, task_type VARCHAR, format VARCHAR, value DOUBLE,
        visits INTEGER, wins DOUBLE, chosen BOOLEAN""",
    "metrics": "graph VARCHAR, name VARCHAR, value DOUBLE, calls BIGINT, tokens BIGINT",
    "versions": """
        task VARCHAR, version INTEGER, reason VARCHAR, restores INTEGER, model VARCHAR,
        candidate_id VARCHAR, previous_id VARCHAR, baseline DOUBLE, score DOUBLE, p_value DOUBLE,
        alpha DOUBLE, body JSON""",
    "gate_tests": """
        task VARCHAR, champion_id VARCHAR, candidate_id VARCHAR, alpha DOUBLE,
        row_keys VARCHAR[]""",
    "pools": "pool_id VARCHAR, position INTEGER, input VARCHAR, output VARCHAR, key VARCHAR",
}

TABLES: dict[str, dict[str, str]] = {
    table: {"id": "VARCHAR", "run_id": "VARCHAR", "recorded_at": "TIMESTAMPTZ"}
    | dict(column.split() for column in columns.split(","))
    for table, columns in _COLUMNS.items()
}
