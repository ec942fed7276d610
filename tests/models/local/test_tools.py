import json

from burnish.models.local.tools import as_json_request, as_message

TOOLS = [{"function": {"name": "find", "parameters": {"type": "object"}}}]
ASKING = [{"role": "system", "content": "Help."}, {"role": "user", "content": "Where is 7?"}]
CALL = {"id": "a", "function": {"name": "find", "arguments": '{"n": 7}'}}
USED = [{"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "content": "Lyon"}]


def allowed(turns, **settings):
    body = as_json_request({"messages": turns, "tools": TOOLS, **settings})
    shapes = body["response_format"]["json_schema"]["schema"]["anyOf"]
    return [shape["required"][0] for shape in shapes]


def test_a_model_may_call_or_answer_until_it_repeats_itself():
    assert allowed(ASKING) == allowed(ASKING + USED) == ["tool", "reply"]
    assert allowed(ASKING, tool_choice="required") == ["tool"]
    assert allowed(ASKING + USED * 2) == ["reply"]
    assert allowed((ASKING + USED) * 2) == ["tool", "reply"]


def test_a_reply_becomes_a_call_or_text():
    body = {"messages": ASKING, "tools": TOOLS}
    (call,) = as_message(json.dumps({"tool": "find", "arguments": {"n": 7}}), body)["tool_calls"]
    assert call["function"] == CALL["function"]
    assert as_message('{"reply": "Lyon"}', body) == {"content": "Lyon"}


def test_a_model_with_no_tools_is_only_told_of_earlier_calls():
    _, user = as_json_request({"messages": ASKING + USED})["messages"]
    told = 'Where is 7?\nThe tool find was given {"n": 7}.\nThe tool returned: Lyon'
    assert user == {"role": "user", "content": told}
