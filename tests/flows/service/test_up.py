"""Against a real Prefect server. Each test is a whole story, since starting one takes a while."""

import json
import os
import shutil
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from itertools import count

import httpx
import psutil
import pytest

import burnish
from burnish.flows.service.recovery import MOST_RESUMES
from tests.flows.test_resume import CONCURRENCY, tally
from tests.project import ROOT, wait_for
from tests.scripted import learner, refusal
from tests.service import Service, free_port

READER = """
import burnish, json, pathlib
sql = "SELECT count(*) AS n, count(DISTINCT id) AS different FROM llm_calls"
while not pathlib.Path("enough").exists():
    burnish.sql("FROM runs JOIN evaluations USING (run_id) LIMIT 5")
    print(json.dumps(burnish.sql(sql)[0]))
"""


def hang_at(endpoint, request):
    """From this request on, the endpoint answers only when the second event is set."""
    seen, reached, released = count(1), threading.Event(), threading.Event()

    def script(body):
        if next(seen) >= request:
            reached.set()
            released.wait(200)
        return learner(body)

    endpoint.script = script
    return reached, released


def test_a_scheduled_run_completes_with_artifacts_and_a_new_version(project, endpoint):
    project.task(schedule="* * * * *", timezone="Asia/Tokyo", prompt="Classify ``` <b>this</b>.")
    with Service(project, "--workers", 1) as service:
        (schedule,) = service.deployment("tickets")["schedules"]
        assert schedule["schedule"]["timezone"] == "Asia/Tokyo"
        queues = service.post("/work_pools/burnish/queues/filter")
        assert {"cpu", "gpu"} <= {queue["name"] for queue in queues}

        run = service.ended()
        assert (run["state_name"], run["auto_scheduled"]) == ("Completed", True)
        assert run["state"]["message"].startswith("Promoted: ")
        (version,) = burnish.versions(project.path)
        assert run["name"] == f"tickets · gwo · {version['run_id']}"
        made = {artifact["key"]: artifact for artifact in service.of_run("artifacts", run)}
        assert {key: artifact["type"] for key, artifact in made.items()} == {
            None: "progress",
            "tickets-verdict": "markdown",
            "tickets-prompt-diff": "markdown",
            "tickets-leaderboard": "table",
            "tickets-score-curve": "image",
        }
        assert made[None]["data"] == 100
        assert made["tickets-prompt-diff"]["data"].startswith("````diff\n")
        wait_for(lambda: len(service.of_run("task_runs", run)) == 2)
        assert {task["name"] for task in service.of_run("task_runs", run)} == {"gwo", "gate"}
        logs = service.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
        assert any("gwo, round 1" in log["message"] for log in logs)

        # No web page may drive the server, from its own origin or under its own name.
        foreign = httpx.get(f"{service.url}/health", headers={"Origin": "http://page.invalid"})
        assert "access-control-allow-origin" not in foreign.headers
        assert httpx.get(f"{service.url}/health", headers={"Host": "page.invalid"}).is_client_error
        listening = [
            connection.laddr.ip
            for process in service.descendants()
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        ]
        assert set(listening) == {"127.0.0.1"}

        second = project.start("up", "--port", free_port())
        assert "is serving" in second.communicate()[1]
        assert second.returncode == 2
        started = service.descendants()
        assert service.stop() == 0
    assert not [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


def test_a_run_outlives_an_outage_a_killed_worker_and_a_restart(project, endpoint):
    project.task(model={"retries": 0}, budget={"calls": 5000})
    unbroken = burnish.run(project.path, home="unbroken")
    expected = tally(endpoint.requests)
    endpoint.requests.clear()
    with Service(project, "--workers", 1) as service:
        reached, released = hang_at(endpoint, 40)
        flow_run = service.trigger("tickets", retry_seconds=1)
        assert reached.wait(120)
        service.kill_workers_and_flows()
        released.set()
        reached, released = hang_at(endpoint, 40)
        assert reached.wait(120)
        assert "resumes (1 of at most" in service.log.read_text()
        started = service.descendants()
        assert service.stop() == 0
        assert not [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    seen = count()
    endpoint.script = lambda body: refusal(503, "down") if next(seen) == 20 else learner(body)
    released.set()
    with Service(project, "--workers", 1) as service:
        run = service.ended()
    assert (run["id"], run["state_name"]) == (flow_run, "Completed")
    (result,) = project.column("SELECT result FROM runs")
    assert (result["candidate_id"], result["score"]) == (unbroken.candidate_id, unbroken.score)
    assert project.column("SELECT count(*) FROM llm_calls WHERE http_status = 503") == [1]
    assert tally(project.column("SELECT request FROM llm_calls WHERE status = 'ok'")) == expected
    assert (tally(endpoint.requests) - expected).total() <= 2 * CONCURRENCY + 1


def test_two_workers_share_a_sweep_while_a_third_process_reads(project, endpoint):
    project.task(budget={"calls": 250})
    with (project.folder / "counts").open("w") as file, Service(project) as service:
        reader = subprocess.Popen([sys.executable, "-c", READER], stdout=file)
        try:
            results = burnish.sweep(project.path, seeds=range(8))
        finally:
            project.write("enough", "")
        assert reader.wait() == 0
        flow_runs = service.flow_runs()
    assert [run["state_name"] for run in flow_runs] == ["Completed"] * 8
    assert len({run["labels"]["prefect.worker.name"] for run in flow_runs}) == 2
    counts = [json.loads(line) for line in (project.folder / "counts").read_text().splitlines()]
    assert all(seen["n"] == seen["different"] for seen in counts)
    assert counts == sorted(counts, key=lambda seen: seen["n"])
    assert len({seen["n"] for seen in counts}) > 8
    assert tally(project.column("SELECT request FROM llm_calls")) == tally(endpoint.requests)
    assert sum(result.calls for result in results) == len(endpoint.requests)
    (best,) = [result for result in results if result.promoted]
    assert best.score == max(result.score for result in results)
    assert project.column("SELECT run_id FROM versions") == [best.run_id]


def test_other_ways_in_and_ways_to_fail(project, endpoint):
    project.task(schedule="0 2 * * 0")
    with Service(project, "--workers", 0) as service:
        # Of the runs that were missed, only the latest is left.
        deployment, now = service.deployment("tickets")["id"], datetime.now(UTC)
        missed = {"start_time": str(now - timedelta(weeks=3)), "end_time": str(now)}
        service.post(f"/deployments/{deployment}/schedule", **missed)
        wait_for(lambda: len(service.flow_runs(state={"name": {"any_": ["Skipped"]}})) == 2)
        due = {"state": {"type": {"any_": ["SCHEDULED"]}}}
        (left,) = service.flow_runs(expected_start_time={"before_": str(now)}, **due)
        assert datetime.fromisoformat(left["expected_start_time"]) > now - timedelta(weeks=1)
        service.post(f"/flow_runs/{left['id']}/set_state", state={"type": "CANCELLED"})

        # A run that keeps dying is given up.
        doomed = service.trigger("tickets")
        for _ in range(MOST_RESUMES + 1):
            state = {"type": "CRASHED"}
            service.post(f"/flow_runs/{doomed}/set_state", state=state, force=True)
            wait_for(
                lambda: not service.flow_runs(state={"type": {"any_": ["CRASHED"]}}), every=0.5
            )
        assert "died 6 times" in service.ended()["state"]["message"]

        # A command finds the server, and a failure says why.
        endpoint.script = lambda _: refusal(401, "Incorrect API key")
        errors = project.start("run", "task.yaml").communicate()[1]
        assert f"In Prefect: http://127.0.0.1:{service.port}/" in errors
        assert ("Go on with: burnish resume" in errors, "Traceback" in errors) == (True, False)
        failed = service.ended(deployment_id={"is_null_": True})
        assert "Incorrect API key" in failed["state"]["message"]
        endpoint.script = learner
        assert json.loads(project.start("resume", "--json").communicate()[0])["promoted"]
        assert service.flow_runs(state={"name": {"any_": ["Completed"]}})

        # Prefect's own deploy, run by a second `up` that joins the configured server.
        shutil.copy(ROOT / "prefect.yaml", project.folder)
        configured = {"PREFECT_API_URL": service.url, "DO_NOT_TRACK": "1"}
        deploy = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
        subprocess.run(deploy, env=os.environ | configured, check=True)
        with Service(project, "--workers", 1, env=configured):
            run = service.ended(id={"any_": [service.trigger("support-intents", task="task.yaml")]})
        assert run["state_name"] == "Completed"
        assert project.column("SELECT count(*) FROM runs WHERE status = 'finished'") == [2]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"schedule": "every night"}, "schedule: is not a cron schedule"),
        ({"schedule": "0 25 * * *"}, "schedule: is not a cron schedule"),
        ({"timezone": "europe/berln"}, "try 'Europe/Berlin'"),
        ({"name": "a/b"}, "Prefect allows no '/'"),
        ({"model": {"api_key_env": "NOT_SET"}}, "NOT_SET is not set"),
    ],
)
def test_a_faulty_task_is_refused_before_anything_starts(project, keys, message):
    refused = project.command("up", project.task(**keys))
    assert (refused.exit_code, message in refused.stderr) == (2, True)
    assert not project.home.exists()


def test_a_configured_server_that_is_down_does_not_hold_up_a_run(project):
    environment = os.environ | {"PREFECT_API_URL": f"http://127.0.0.1:{free_port()}/api"}
    output, errors = project.start("run", "task.yaml", env=environment).communicate()
    assert output.startswith("Promoted")
    assert "goes on without it" in errors
    up = project.start("up", env=environment)
    assert "does not answer" in up.communicate()[1]
    assert up.returncode == 2
