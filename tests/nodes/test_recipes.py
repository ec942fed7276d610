import json
from collections import Counter

import burnish
from tests.scripted import asked, label_of


def test_self_consistency_draws_five_samples_and_takes_the_majority(project, endpoint):
    seen = Counter()

    def script(body):
        if not body["temperature"]:
            return "no idea"
        with endpoint.lock:
            seen[asked(body)] += 1
            return f"Answer: {label_of(asked(body))}" if seen[asked(body)] > 2 else "Answer: none"

    endpoint.script = script
    result = project.run(method="self_consistency")
    assert (result.score, result.promoted, set(seen.values())) == (1, True, {5})
    assert result.calls == 6 * result.rows


def test_a_constrained_reply_offers_the_training_labels(project, endpoint):
    def script(body):
        return json.dumps({"answer": label_of(asked(body))}) if "response_format" in body else "?"

    endpoint.script = script
    assert project.run().score == 1
    (version,) = burnish.sql("SELECT body FROM versions")
    labels = ["account", "billing", "delivery", "product"]
    assert version["body"]["agents"]["agent"]["choices"] == labels
    sent = next(body for body in reversed(endpoint.requests) if "response_format" in body)
    assert (
        sent["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"] == labels
    )
