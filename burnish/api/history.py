"""Read history."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from burnish.api.optimise import Location
from burnish.errors import writing

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def sql(
    query: str, parameters: Sequence[object] = (), *, home: Location | None = None
) -> list[dict[str, Any]]:
    """Query history. Each `?` in the query takes one parameter."""
    from burnish.storage import query as views
    from burnish.storage.home import Home

    return views.query(Home(home), query, parameters, opener=views.connect)


def connect(home: Location | None = None) -> "DuckDBPyConnection":
    """DuckDB with history's views, over the runs that there are now. It locks nothing."""
    from burnish.storage import query
    from burnish.storage.home import Home

    return query.connect().execute(query.views(Home(home)))


def write_report(
    run_id: str | None = None, out: Location | None = None, *, home: Location | None = None
) -> Path:
    """Write the HTML page of a run, the latest by default."""
    from burnish.report.page import page
    from burnish.report.story import Story
    from burnish.storage.home import Home

    story = Story.of(Home(home), run_id)
    path, text = Path(out or f"report-{story.run['run_id']}.html"), page(story)
    with writing(path):
        path.write_text(text, "utf-8")
    return path
