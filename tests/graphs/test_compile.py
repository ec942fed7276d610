"""Each construct of the graph language, run as a user's own method and read back from history."""

import pytest

import burnish

FUNCTIONS = """
    import asyncio, os
    from dataclasses import dataclass

    @dataclass
    class Box:
        n: int

    arrived = []

    async def meet(name: str) -> str:
        arrived.append(name)
        async with asyncio.timeout(30):
            while len(arrived) < 2:
                await asyncio.sleep(0.01)
        return name

    def join(a: str, b: str) -> str: return a + b
    def number(n: int) -> int: return n
    def count(n: int, until: int = 99) -> tuple[int, bool]: return n + 1, n + 1 >= until
    def boxes(n: int) -> list[Box]: return [Box(k) for k in range(n)]

    async def square(box: Box) -> int:
        await asyncio.sleep(0.05 / (box.n + 1))
        return box.n**2

    def listed(numbers: list[int]) -> list[int]: return numbers

    def draw(ctx) -> float:
        with open("draws", "a") as file:
            print(value := ctx.random.random(), file=file)
        if os.path.exists("broken"):
            raise OSError("it broke")
        return value
"""
LOOP = """
    name: loop
    in: [n]
    out: [n]
    nodes:
      step: {use: count, in: {n: n}, out: [n, enough]}
    edges:
      - {from: START, to: step}
      - from: step
        switch: enough
        cases: {true: END, false: step}
        limit: {visits: 4, then: END}
"""


def run(project, graph):
    project.write("mine.py", FUNCTIONS)
    project.write("mine.yaml", graph)
    return project.run(method="mine.yaml")


def outputs(project, node):
    return project.column("SELECT outputs FROM node_runs WHERE node = ? ORDER BY path", node)


def test_branches_run_at_once_and_a_join_waits_for_the_longer(project):
    run(
        project,
        """
        name: mine
        nodes:
          left:  {use: meet, with: {name: L}, out: [a]}
          right: {use: meet, with: {name: R}, out: [b]}
          more:  {use: join, in: {a: b, b: b}, out: [c]}
          both:  {use: join, in: {a: a, b: c}, out: [d]}
        edges:
          - {from: START, to: [left, right]}
          - {from: right, to: more}
          - {from: [left, more], to: both}
          - {from: both, to: END}
        """,
    )
    assert burnish.sql("SELECT graph, inputs, outputs FROM node_runs WHERE node = 'both'") == [
        {"graph": "mine", "inputs": {"a": "L", "b": "RR"}, "outputs": {"d": "LRR"}}
    ]


@pytest.mark.parametrize(("items", "expected"), [(4, [0, 1, 4, 9]), (0, [])])
def test_a_fan_out_keeps_order_and_may_be_empty(project, items, expected):
    run(
        project,
        f"""
        name: mine
        nodes:
          make: {{use: boxes, with: {{n: {items}}}, out: [boxes]}}
          each: {{use: square, for_each: {{box: boxes}}, out: [squares]}}
          last: {{use: listed, in: {{numbers: squares}}, out: [all]}}
        edges:
          - {{from: START, to: make}}
          - {{from: make, to: each}}
          - {{from: each, to: last}}
          - {{from: last, to: END}}
        """,
    )
    assert outputs(project, "last") == [{"all": expected}]
    assert len(outputs(project, "each")) == items


def test_a_cycle_ends_by_its_switch_or_its_limit_in_each_use_of_a_subgraph(project):
    project.write("loop.yaml", LOOP)
    project.write("loop.py", FUNCTIONS)
    run(
        project,
        """
        name: mine
        nodes:
          zero:    {use: number, with: {n: 0}, out: [n]}
          early:   {use: loop.yaml, in: {n: n}, with: {step: {until: 2}}, out: [n]}
          limited: {use: loop.yaml, in: {n: n}, out: [n]}
        edges:
          - {from: START, to: zero}
          - {from: zero, to: early}
          - {from: early, to: limited}
          - {from: limited, to: END}
        """,
    )
    assert outputs(project, "early") + outputs(project, "limited") == [{"n": 2}, {"n": 6}]
    assert project.column("SELECT graph FROM node_runs WHERE node = 'step'") == ["loop"] * 6


def test_a_node_that_raises_stops_the_run_and_resumes_with_the_same_draws(project):
    broken = project.write("broken", "")
    with pytest.raises(burnish.Stopped, match="node 'draw' of graph mine raised OSError: it broke"):
        run(
            project,
            """
            name: mine
            nodes:
              draw: {use: draw, out: [x]}
            edges:
              - {from: START, to: draw}
              - {from: draw, to: END}
            """,
        )
    broken.unlink()
    burnish.resume()
    first, second = (project.folder / "draws").read_text().split()
    assert float(first) == float(second) == outputs(project, "draw")[0]["x"]
