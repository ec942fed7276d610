"""The manual's examples run as they are written."""

import re

import pytest

from tests.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def test_the_example_graph_is_a_working_method(project):
    graph, chain = blocks("graphs.md", "yaml")
    project.write("best_of.yaml", graph)
    project.write("best_of.py", blocks("graphs.md", "python")[0])
    assert project.run(method="best_of.yaml").promoted
    project.task(method=None)
    project.write("task.yaml", project.path.read_text() + chain)
    assert project.json("check", project.path)["methods"] == ["best_of", "gwo"]


def test_the_python_examples_run(project, endpoint):
    for page in ("commands.md", "using.md"):
        exec(blocks(page, "python")[0], {})
    last = {body["messages"][-1]["content"] for body in endpoint.requests[-3:]}
    assert last == {"My parcel has not come", "One input", "Another"}


def test_the_drawing_of_gwo_is_the_graph(project):
    assert blocks("gwo.md", "mermaid") == [project.command("graph", "gwo").stdout]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
