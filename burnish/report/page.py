"""One self-contained HTML page about a run."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from burnish.report import charts, diagram
from burnish.report.facts import facts, headline
from burnish.report.heat_map import heat_map
from burnish.report.story import Story


def page(story: Story) -> str:
    run, result = story.run, story.run["result"]
    templates = Environment(
        loader=PackageLoader("burnish.report", ""), autoescape=True, undefined=StrictUndefined
    )
    drawn = charts.learning(story) | {
        "Score against the tokens that the search spent": charts.search_curve(story),
        "Each candidate's score against its tokens per answer": charts.frontier(story),
        "The champion's score in each run so far": charts.nights(story),
        "The score at each temperature": charts.stability(story),
    }
    unfinished = f"No verdict yet ({run['status']}). {run['error'] or ''}"
    return templates.get_template("page.html").render(
        story=story,
        run=run,
        verdict=headline(result) if result else unfinished,
        facts=facts(result) if result else {},
        notes=result["notes"] if result else [],
        charts={text: image for text, image in drawn.items() if image},
        policy=story.policy and heat_map(story.policy),
        lineage=diagram.lineage(story),
        graphs=[(outline["name"], diagram.method(outline)) for outline in run["graphs"]],
        box_height=diagram.HEIGHT,
    )
