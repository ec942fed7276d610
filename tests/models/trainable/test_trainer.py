"""The trainer's arithmetic, against one plain pass for each state and action."""

import ast
import sys
from random import Random

import pytest

from tests.project import ROOT
from tests.tiny import save_tiny

pytest.importorskip("peft", reason="needs the `ppo` extra")
import torch

from burnish.models.trainable.network import Network
from burnish.models.trainable.objectives import Clipped, Known
from burnish.models.trainable.trainer import Trainer

ACTIONS = ["take the water", "take the water out", "take the book", "walk to the kitchen", "close"]
TEXTS = ["the water is in the kitchen", "the water is in the bedroom", "the book", "open the door"]


def trainer_of(folder, kind="llama"):
    network = Network.load(str(save_tiny(folder, kind)), torch.float32)
    trainer = Trainer(network, rank=4, depth=0.6, modules=(), seed=0)
    for weights in trainer.weights.values():  # A new adapter is zero, and would hide a fault.
        torch.nn.init.normal_(weights, std=0.1)
    return trainer


def questions_of(network, normalise, texts=TEXTS):
    return [network.question([{"role": "user", "content": t}], ACTIONS, normalise) for t in texts]


def plainly(network, question):
    scores = []
    for option, length in zip(question.options, question.lengths, strict=True):
        logits = network.model(
            torch.tensor([question.prompt + option], device=network.model.device)
        )
        logs = logits.logits[0, len(question.prompt) - 1 :].log_softmax(-1)
        scores.append(sum(logs[n, token] for n, token in enumerate(option)) / length)
    return torch.stack(scores).log_softmax(0)


@pytest.mark.parametrize(
    ("kind", "normalise", "lengths"),
    [
        ("llama", "words", (3, 4, 3, 4, 1)),
        ("llama", "tokens", (4, 4, 3, 4, 1)),  # The first is the start of the second.
        ("gpt2", "none", (1, 1, 1, 1, 1)),
        ("gpt_neox", "words", (3, 4, 3, 4, 1)),
    ],
)
def test_probabilities_and_gradients_equal_those_of_a_pass_for_each_visit_and_action(
    tmp_path, kind, normalise, lengths
):
    trainer, random = trainer_of(tmp_path, kind), Random(0)
    questions = questions_of(trainer.network, normalise)
    assert questions[0].lengths == lengths
    visits = [(n, a, gain) for n in range(4) for a, gain in ((0, 1), (0, -2), (2, -1), (4, 0.5))]
    now = [plainly(trainer.network, question).detach().cpu() for question in questions]
    before = [[log + random.uniform(-0.4, 0.4) for log in logs.tolist()] for logs in now]
    clipped = 0
    for n, action, gain in visits:
        logs = plainly(trainer.network, questions[n])
        ratio = (logs[action] - before[n][action]).exp()
        surrogate = torch.minimum(ratio * gain, ratio.clamp(0.8, 1.2) * gain)
        clipped += bool(surrogate != ratio * gain)
        ((0.01 * (logs.exp() * logs).sum() - surrogate) / len(visits)).backward()
    assert 0 < clipped < len(visits)
    expected = {name: weights.grad.clone() for name, weights in trainer.weights.items()}

    sums = [1 / 4, 0, 0, 0, 0.5 / 4], [-2 / 4, 0, -1 / 4, 0, 0]
    lessons = [
        Clipped(q, old, *sums, 1, 0.2, 0.01) for q, old in zip(questions, before, strict=True)
    ]
    for _ in ("through the lower layers", "from what was kept of them"):
        trainer.gradients(lessons)
        for name, weights in trainer.weights.items():
            torch.testing.assert_close(weights.grad, expected[name], atol=1e-5, rtol=1e-3)
        for (logs, _), plain in zip(trainer.look(questions), now, strict=True):
            assert logs == pytest.approx(plain.tolist(), abs=1e-4)


@pytest.mark.parametrize("normalise", ["words", "tokens", "none"])
def test_the_pruned_search_finds_the_best_option(tmp_path, normalise):
    network, random = trainer_of(tmp_path).network, Random(1)
    words = " ".join(TEXTS).split()
    chats = [[{"role": "user", "content": " ".join(random.choices(words, k=4))}] for _ in range(20)]
    actions = sorted({" ".join(random.choices(words, k=random.randint(2, 4))) for _ in range(60)})
    questions = [network.question(chat, actions, normalise) for chat in chats]
    best, read = zip(*network.best(questions), strict=True)
    assert list(best) == [int(scores.argmax()) for scores in network.scores(questions)[0]]
    assert len(set(best)) > 1
    assert max(read) < sum(len(option) - 1 for option in questions[0].options)


def test_cutting_wrong_labels_short_bounds_the_chance_of_the_right_one(tmp_path):
    trainer = trainer_of(tmp_path)
    (whole,) = questions_of(trainer.network, "none", TEXTS[:1])
    for right in range(len(ACTIONS)):
        exact, bound = trainer.gradients(
            [Known(whole, [right]), Known(whole.against([right]), [0])]
        )
        assert bound >= exact - 1e-5
    assert [len(option) for option in whole.against([2]).options] == [3, 3, 1, 1]


def test_a_model_that_ignores_the_mask_is_refused(tmp_path):
    network = Network.load(str(save_tiny(tmp_path)))
    network.model.register_forward_pre_hook(
        lambda _, rest, named: (rest, named | {"attention_mask": None, "position_ids": None}),
        with_kwargs=True,
    )
    with pytest.raises(ValueError, match="attention mask"):
        Network(network.model, network.tokenizer)


def test_the_core_imports_torch_transformers_and_peft_alone():
    imported = {
        getattr(node, "module", None) or alias.name
        for path in (ROOT / "burnish/models/trainable").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    outside = {n.split(".")[0] for n in imported if not n.startswith("burnish.models.trainable.")}
    assert outside - sys.stdlib_module_names == {"torch", "transformers", "peft"}
