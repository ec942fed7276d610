import pytest

import burnish
from burnish.graphs.load import BUILT_IN

FUNCTIONS = """
    from typing import Literal

    def number() -> int: ...
    def text() -> str: ...
    def double(n: int, times: int = 2) -> int: ...
    def coin() -> Literal["heads", "tails"]: ...
"""
A, B, C = (f"{name}: {{use: number, out: [{name}]}}" for name in "abc")
COIN = "a: {use: coin, out: [side]}"
TOSS = "{from: a, switch: side, cases: {heads: b, tails: c}}"


def faults(project, nodes, edges):
    """Nodes start on line 3. An edge is YAML, or `a>b`."""
    edges = [e if "{" in e else "{{from: {}, to: {}}}".format(*e.split(">")) for e in edges]
    lines = ["name: mine", "nodes:", *(f"  {node}" for node in nodes)]
    project.write("mine.yaml", "\n".join([*lines, "edges:", *(f"  - {edge}" for edge in edges)]))
    project.write("mine.py", FUNCTIONS)
    with pytest.raises(burnish.BadInput) as error:
        burnish.check(project.task(method="mine.yaml"))
    return str(error.value).replace(f"{project.folder}/", "").splitlines()


@pytest.mark.parametrize(
    ("nodes", "edges", "line", "message"),
    [
        (["a: {use: numbr}"], ["START>a", "a>END"], 3, "did you mean 'number'?"),
        ([A], ["START>a", "a>ENDS"], 6, "there is no node 'ENDS'; did you mean 'END'?"),
        ([A, B], ["START>a", "a>END", "b>END"], 4, "is never reached from START; add an edge"),
        ([A], ["START>a"], 3, "leads nowhere; add {from: a, to: END}"),
        ([A, B], ["START>a", "a>b", "b>a"], 8, "has no limit; add `limit:"),
        (["a: {use: double}"], ["START>a", "a>END"], 3, "double needs 'n'; give it under"),
        (["a: {use: double, with: {n: x}}"], ["START>a", "a>END"], 3, "should be a valid integer"),
        (["a: {use: double, with: {n: 1, time: 2}}"], ["START>a", "a>END"], 3, "mean 'times'?"),
        (["a: {use: number, out: [x, y]}"], ["START>a", "a>END"], 3, "names 2 outputs"),
        (["a: {use: number, out: [candidate]}"], ["START>a", "a>END"], 1, "must be a Candidate"),
        (["a: {use: mine.yaml}"], ["START>a", "a>END"], 3, "would contain itself"),
        (["a: {use: double, in: {n: x}}"], ["START>a", "a>END"], 3, "nothing writes 'x'"),
        (
            ["a: {use: text, out: [a]}", "b: {use: double, in: {n: a}}"],
            ["START>a", "a>b", "b>END"],
            4,
            "'a' writes 'a' as str, but 'b' reads it as int",
        ),
        (
            ["a: {use: double, in: {n: b}}", B],
            ["START>a", "a>b", "b>END"],
            3,
            "'b' is not written yet",
        ),
        (
            [A, B, C],
            ["START>[a, b]", "a>c", "b>c", "c>END"],
            5,
            "separate edges would run it twice; to wait for both branches",
        ),
        (
            [A, "b: {use: number, out: [a]}"],
            ["START>[a, b]", "[a, b]>END"],
            4,
            "runs in parallel with 'a', and one writes 'a'",
        ),
        ([COIN, B, C], ["START>a", TOSS, "[b, c]>END"], 9, "waits for ever"),
        (
            [COIN],
            ["START>a", "{from: a, switch: side, cases: {heads: END}}"],
            6,
            "may return tails; add a case",
        ),
    ],
)
def test_a_fault_has_its_file_line_and_fix(project, nodes, edges, line, message):
    found = faults(project, nodes, edges)
    assert any(f.startswith(f"mine.yaml:{line}:") and message in f for f in found), found


def test_all_faults_come_at_once(project):
    nodes = ["a: {use: numbr}", "b: {use: double, whith: {}}", C]
    found = faults(project, nodes, ["START>a", "a>b", "b>d"])
    assert {fault.split(":")[1] for fault in found} == {"3", "4", "5", "9"}


@pytest.mark.parametrize("method", BUILT_IN)
def test_built_in_graphs_are_sound_and_print_as_mermaid(project, method):
    assert project.command("graph", method).stdout.startswith("flowchart TD\n")


def test_mermaid_shows_cases_and_limits(project):
    lines = project.command("graph", "gwo", "--preset", "paper").stdout.splitlines()
    assert '    n_rank["rank<br>pick_leaders"]' in lines
    assert '    n_rank -->|"done"| END' in lines
    assert '    n_rank -.->|"after 2000 visits"| END' in lines
