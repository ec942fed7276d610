import pytest

import burnish
from burnish.tasks.task import load_task
from tests.project import ROOT


def faults(path):
    with pytest.raises(burnish.BadInput) as error:
        burnish.run(path)
    return str(error.value).replace(f"{path.parent}/", "").splitlines()


def test_every_fault_comes_at_once_with_its_line(project):
    path = project.write(
        "task.yaml",
        """
        name: tickets
        data: {path: rows.csv, input: "{text}", answer: label}
        metric: lable
        prompt: Classify.
        model:
          name: m
          base_url: http://127.0.0.1:1/v1
          concurency: 4
        prompt: Again.
        """,
    )
    assert faults(path) == [
        "task.yaml:9: prompt: this key stands twice; remove one",
        "task.yaml:8: model.concurency: unknown key; did you mean 'concurrency'?",
        "task.yaml:3: metric: 'lable' is unknown; did you mean 'label'?",
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"budget": {"calls": 0}}, "budget.calls: should be greater than 0"),
        ({"budget": {"dollars": 1}}, "a budget in dollars needs a price"),
        ({"data": {"test": "rows.csv"}}, "either `path`, or both `train` and `test`"),
        ({"data": {"answer": None}}, "data.answer: is missing"),
        ({"data": {"input": "{txet}"}}, "did you mean 'text'?"),
        ({"data": {"holdout": 0.0001}}, "no row is held out"),
        ({"metric": "number"}, "is not a number"),
        ({"metric": "absent:score"}, "absent.py: cannot be imported"),
        ({"method": "gwp"}, "did you mean 'gwo'?"),
        ({"method": {"use": "gwo", "preset": "papr"}}, "did you mean 'paper'?"),
        ({"method": {"use": "gwo", "with": {"gather": {"wolves": 2}}}}, "greater than 3"),
        ({"model": {"base_url": "localhost:8000"}}, "should be a URL"),
        ({"model": {"local": "some/model"}}, "either `local`, or both"),
        ({"model": {"api_key_env": "NO_SUCH_KEY"}}, "the variable NO_SUCH_KEY is not set"),
    ],
)
def test_bad_input_is_refused_before_any_call(project, endpoint, keys, message):
    assert message in "\n".join(faults(project.task(**keys)))
    assert not endpoint.requests
    assert not project.home.exists()


@pytest.mark.parametrize(
    "model", [{"api_key_env": "sk-pasted-secret"}, {"base_url": "http://me:sk-pasted-secret@h/v1"}]
)
def test_a_key_pasted_into_the_file_is_not_repeated(project, model):
    assert "sk-pasted-secret" not in "".join(faults(project.task(model=model)))


def test_text_stays_as_typed_and_numbers_are_numbers(project):
    text = project.path.read_text().replace("name: tickets", "name: 007")
    text = text.replace("Classify the message.", "no") + "gate: {alpha: 1e-3}\n"
    project.path.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    spec = load_task(project.path).spec
    assert (spec.name, spec.prompt, spec.gate.alpha) == ("007", "no", 0.001)


def test_aliases_cannot_blow_a_file_up(project):
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    path = project.write("task.yaml", "\n".join(["a0: &a0 x", *lines]))
    assert "counting aliases" in faults(path)[0]


def test_paths_are_relative_to_the_task_file(project):
    estimate = burnish.check(ROOT / "examples" / "support-intents" / "task.yaml")
    assert estimate.train_rows + estimate.test_rows == 320
