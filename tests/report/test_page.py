from html.parser import HTMLParser

import burnish
from tests.flows.test_resume import stop
from tests.project import tickets

MARKUP = '</div><script src="//page.invalid/x.js"></script> {{ 7 * 7 }} {x}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        if data.strip() and self.lasttag not in ("title", "style"):
            self.texts.append(data.strip())


def test_the_page_tells_the_whole_story_and_keeps_users_text_as_text(project):
    project.rows([(f"{text} {MARKUP}", label) for text, label in tickets(120)])
    result = project.run(name=MARKUP, prompt=f"Classify. {MARKUP}")
    page = Page(project.folder / project.json("report", result.run_id)["report"])
    assert page.texts[0] == result.verdict
    assert {f"{result.fixed} fixed", f"{result.broken} broken", "Lineage", "rank"} <= set(
        page.texts
    )
    assert sum(text.endswith(MARKUP) for text in page.texts) > result.fixed
    assert any(text.startswith("+ [") for text in page.texts)
    assert "script" not in page.tags
    assert [link.partition(";")[0] for link in page.links] == ["data:image/svg+xml"] * 2
    project.run()
    assert len(Page(burnish.write_report()).links) == 3


def test_a_stopped_run_and_an_eval_have_pages_too(project, endpoint):
    stop(project, endpoint)
    assert "HTTP 401" in Page(burnish.write_report()).texts[0]
    project.evaluate()
    assert Page(burnish.write_report()).texts[0].startswith("The task's prompt scores 0.0%")
    assert "cannot be written" in project.command("report", "--out", "no/such.html").stderr
