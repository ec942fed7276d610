import asyncio

import burnish


def test_a_run_works_inside_a_running_loop_as_in_a_notebook(project):
    seen = []

    async def cell():
        return burnish.run(project.path, budget={"calls": 200}, home="other", watch=seen.append)

    result = asyncio.run(cell())
    assert result.promoted
    assert result.calls <= 200
    assert list(dict.fromkeys(progress.stage for progress in seen)) == ["starting", "gwo", "gate"]
    found = burnish.sql("SELECT score FROM runs WHERE run_id = ?", [result.run_id], home="other")
    assert found == [{"score": result.score}]
    assert not project.home.exists()
