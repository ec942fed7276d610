import burnish
from burnish.storage.schema import TABLES
from tests.flows.test_resume import stop

PAYLOADS = {"node_runs": ("inputs", "outputs"), "llm_calls": ("request",)}


def test_pruning_drops_only_the_payloads_of_old_finished_runs(project, endpoint):
    done = project.run()
    stop(project, endpoint, after=60)
    before = {table: burnish.sql(f"FROM {table} ORDER BY id") for table in TABLES}
    assert project.json("prune") == {"runs": 0, "bytes_freed": 0}
    assert project.json("prune", "--older-than", 0)["bytes_freed"] > 0
    assert burnish.sql("FROM llm_calls ORDER BY id") == before["llm_calls"]
    assert project.json("prune", "--older-than", 0, "--requests")["runs"] == 1
    assert project.json("prune", "--older-than", 0, "--requests")["runs"] == 0

    for table, rows in before.items():
        for row in rows:
            kept = row.get("node") == "gate" or row.get("graph") == "run"
            if row["run_id"] == done.run_id and not kept:
                row.update(dict.fromkeys(PAYLOADS.get(table, ())))
        assert burnish.sql(f"FROM {table} ORDER BY id") == rows, table
    assert burnish.resume().status == "finished"
    assert done.verdict in burnish.write_report(done.run_id).read_text()
