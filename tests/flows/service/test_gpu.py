"""The GPU step, on a real Prefect server. Its worker here has only a CPU."""

import burnish
from tests.project import wait_for
from tests.service import Service
from tests.tiny import in_corridor, on_tiny, ppo


def test_training_goes_to_the_gpu_queue_and_comes_back_if_that_dies(project):
    in_corridor(project)
    on_tiny(project, method=[ppo(2), ppo(40)])
    with Service(project, "--workers", 1, "--gpu-workers", 1) as service:
        queues = "/work_pools/burnish/queues/filter"
        wait_for(lambda: sum(q["status"] == "READY" for q in service.post(queues)) == 2, every=1)
        flow_run = {"id": {"any_": [service.trigger("tickets")]}}
        wait_for(lambda: any(project.home.glob("checkpoints/*.[1-9][0-9].pt")))
        (step,) = service.flow_runs(deployment_id={"any_": [service.deployment("gpu")["id"]]})
        assert (step["work_queue_name"], step["state_name"]) == ("gpu", "Running")
        for process in service.descendants():
            if process.environ().get("PREFECT__FLOW_RUN_ID") == step["id"]:
                process.kill()

        run = service.ended(**flow_run)
        assert run["state"]["message"].startswith("Promoted")
        logs = service.post("/logs/filter", logs={"flow_run_id": {"any_": [run["id"]]}})
        assert any("this worker goes on with the training" in log["message"] for log in logs)
        made = {artifact["key"] for artifact in service.of_run("artifacts", run)}
        assert "tickets-learning-1" in made
    (updates,) = burnish.sql("SELECT count(*) AS n FROM node_runs WHERE node = 'update'")
    assert updates["n"] == 42
