"""Curves of score against cost, each an SVG image in a data URL."""

from base64 import b64encode
from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter, ScalarFormatter

from burnish.report.story import Story

COLOURS = {"": "#9aa3ad", "champion": "#2f6db5", "winner": "#c2681a"}
LEARNING = {
    "success": "Success while the weights learn",
    "steps": "Steps per episode",
    "return": "Discounted return",
    "entropy": "Entropy of the policy",
}


def search_curve(story: Story) -> str | None:
    """The leader's score on training rows, and where the gate then put both sides."""
    if not story.curve:
        return None
    axes = _axes("Score against the cost of the search", "tokens spent")
    tokens, scores = zip(*((point["tokens"], point["value"]) for point in story.curve), strict=True)
    axes.step(tokens, scores, ".-", where="post", color="#39424c", label="leader, training rows")
    for row in story.leaderboard:
        if row["role"] and row["held_out"] is not None:
            colour, label = COLOURS[row["role"]], f"{row['role']}, held out"
            axes.plot(story.run["tokens"], row["held_out"], "D", color=colour, label=label)
    return _image(axes)


def learning(story: Story) -> dict[str, str]:
    """By what each shows. Training draws its actions, and the gate takes the likeliest."""
    result, images = story.run["result"] or {}, {}
    tested = story.winner_id != story.champion_id
    held_out = {"success": result.get("score")} | (result.get("episodes") or {})
    for name, title in LEARNING.items():
        if points := story.learning.get(name):
            axes = _axes(title, "update")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.plot(range(1, len(points) + 1), points, ".-", color="#39424c", label="in training")
            if tested and (value := held_out.get(name)) is not None:
                colour, label = COLOURS["winner"], "winner, held out"
                axes.plot(len(points), value, "D", color=colour, label=label)
            if name != "success":
                axes.autoscale(axis="y")
                axes.update_datalim([(0, 0)])
                axes.yaxis.set_major_formatter(ScalarFormatter())
            images[title] = _image(axes)
    return images


def frontier(story: Story) -> str | None:
    scored = [row for row in story.leaderboard if row["train_rows"]]
    if not scored:
        return None
    axes = _axes("Training score against the cost of an answer", "tokens per answer")
    for role, colour in COLOURS.items():
        if rows := [row for row in scored if row["role"] == role]:
            points = [row["tokens"] for row in rows], [row["train"] for row in rows]
            axes.scatter(*points, s=45, color=colour, label=role or "other candidates")
    return _image(axes)


def nights(story: Story) -> str | None:
    if len(runs := story.nights) < 2:
        return None
    axes = _axes("The champion's held-out score, run by run", "tokens spent in all runs")
    points = [(0, runs[0]["baseline"]), *((run["tokens"], run["score"]) for run in runs)]
    axes.step(
        *zip(*points, strict=True), ".-", where="post", color=COLOURS["champion"], label="run"
    )
    if promoted := [(run["tokens"], run["score"]) for run in runs if run["promoted"]]:
        axes.plot(*zip(*promoted, strict=True), "D", color=COLOURS["winner"], label="promotion")
    return _image(axes)


def stability(story: Story) -> str | None:
    if not (points := (story.run["result"] or {}).get("by_temperature")):
        return None
    axes = _axes("Score against temperature", "temperature")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.plot(*zip(*points, strict=True), "o-", color=COLOURS["champion"], label="score")
    axes.axhline(points[0][1], linestyle=":", color="#39424c", label="at temperature 0")
    return _image(axes)


def _axes(title: str, cost: str) -> Axes:
    axes = Figure((5.4, 3.3), layout="constrained").subplots()
    axes.set(xlabel=cost, ylim=(-0.04, 1.04))
    axes.set_title(title, loc="left", fontsize=11)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    return axes


def _image(axes: Axes) -> str:
    axes.set_xlim(0, axes.get_xlim()[1] * 1.03)
    figure, file = axes.get_figure(root=True), BytesIO()
    assert figure
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=8.5)
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}"
