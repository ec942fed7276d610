import pytest

import burnish
from tests.scripted import learner, refusal


def test_every_combination_starts_from_one_champion_and_only_the_own_model_promotes(project):
    project.task(budget={"calls": 200})
    arguments = "--seeds", "0, 1", "--methods", "gwo,cot", "--models", "other,scripted"
    output = project.command("sweep", project.path, *arguments).stdout
    runs = burnish.sql("SELECT spec->>'seed' AS seed, * FROM runs")
    assert len({(run["seed"], run["method"], run["model"]) for run in runs}) == 8
    assert len({run["champion_id"] for run in runs}) == 1
    (best,) = [run for run in runs if run["promoted"]]
    assert (best["model"], best["score"]) == ("scripted", max(run["score"] for run in runs))
    assert project.column("SELECT run_id FROM versions") == [best["run_id"]]
    assert best["result"]["verdict"].startswith("Promoted: ")
    assert best["result"]["verdict"] in output
    assert project.column("SELECT count(*) FROM gate_tests") == [4]


def test_a_sweep_promotes_when_its_last_run_has_finished_and_waits_for_no_trial(project, endpoint):
    faults = [refusal(401, "no key")]

    def script(body):
        if body["model"] == "typo":
            return refusal(404, "no such model")
        return faults.pop() if faults else learner(body)

    endpoint.script = script
    with pytest.raises(burnish.Stopped, match=r"3 of the 4 runs.*no key") as stopped:
        burnish.sweep(
            project.task(budget={"calls": 200}), seeds=[0, 1], models=["typo", "scripted"]
        )
    assert not burnish.versions(project.path)
    with pytest.raises(burnish.Stopped, match=r"2 of the 4 runs.*no such model"):
        burnish.resume(stopped.value.run_id)
    assert len(burnish.versions(project.path)) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "needs seeds"), (("--seeds", "1-3"), "whole"), (("--methods", "gwo,gow"), "mean 'gwo'")],
)
def test_a_faulty_sweep_enters_no_run(project, arguments, message):
    refused = project.command("sweep", project.path, *arguments)
    assert (refused.exit_code, message in refused.stderr) == (2, True)
    assert not burnish.sql("FROM runs")


def test_an_override_that_may_hold_a_key_is_not_stored(project, endpoint):
    with pytest.raises(burnish.BadInput, match="belongs in the task file"):
        burnish.run(project.path, model={"name": "m", "base_url": f"{endpoint.url}?key=secret"})
