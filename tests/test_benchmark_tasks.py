import pytest

import burnish
from benchmarks.prepare import TASKS, prepare
from tests.project import DATA


@pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")
def test_every_reasoning_task_loads_its_data(project):
    prepare(DATA, project.folder)
    sizes = {}
    for path in TASKS.glob("*.yaml"):
        estimate = burnish.check(project.folder / path.name)
        sizes[estimate.task] = estimate.train_rows + estimate.test_rows
    assert len(sizes) == 23
    assert (sizes["gsm8k"], sizes["gsm_plus"], sizes["clutrr"]) == (2319, 350, 533)
