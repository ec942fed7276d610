"""Ask the teacher for an instruction, and refuse what is not one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from burnish.models.calls import Reply
from burnish.models.client import message
from burnish.nodes.context import Context
from burnish.nodes.scoring import Score
from burnish.tasks.answers import visible
from burnish.tasks.candidate import SOLO, Decoding
from burnish.tasks.rows import Row

MOST_CHARACTERS = 2000
"""Or twice the task's own prompt, if that is more."""
QUOTED_WORDS = 8
"""A run of this many words from a row is a quotation."""
RARE = 0.05
"""A word that fewer of the rows than this have tells one row from the rest."""

_ROLE = (
    "You write system prompts for another assistant. Reply with the new system prompt and nothing "
    "else. It must tell the assistant how to do the job for any input: quote no example, and do "
    "not solve one."
)
_FENCED = re.compile(r"^(`{3,})[^\n`]*\n(.*)\n\1\s*$", re.S | re.M)
_TAGGED = re.compile(r"<(prompt|instruction)>(.*?)</\1>", re.S)
_PREFACE = re.compile(
    r"\A(?:(?:sure|certainly|of course|okay|ok)\b[^\n:]{0,30}?[,.!]\s*)?"
    r"(?:(?:here(?:'s| is)\b[^\n:]{0,100}|\**(?:new |improved |revised )?(?:system )?"
    r"(?:prompt|instruction)\**):\**\s*)?",
    re.I,
)
_CHAT = re.compile(
    r"(?:i\b|thank|sorry|as an ai|happy to|glad|you're welcome|great\b|hello|hi\b|let me|"
    r"no problem|how (?:can|may) i|here you go|hope (?:this|that))",
    re.I,
)
_COMMENTARY = re.compile(r"\b(?:system|this|new|better|improved|revised|original) prompts?\b", re.I)
_SETS_PROBLEM = re.compile(
    r"\b(?:create|generate|invent|compose|design|devise|write|make up|come up with|pose) "
    r"(?:(?!to |for |of |the )[\w-]+,? ){0,4}(?:problem|question|puzzle|exercise)s?\b",
    re.I,
)


@dataclass(frozen=True)
class Proposal:
    text: str
    dropped: str | None = None
    """Why it cannot be used."""


def brief(ctx: Context, temperature: float, paragraphs: int = 1) -> Decoding:
    """For the teacher. An embedded one is kept short, since it pays for tokens in minutes."""
    model = ctx.teacher.model
    limit = 192 * paragraphs if model.local and not model.max_tokens else None
    return Decoding(temperature=temperature, max_tokens=limit)


async def rewrite(
    ctx: Context,
    instruction: str,
    leaders: Sequence[str] = (),
    failures: Sequence[Score] = (),
    agent: str = SOLO,
) -> Proposal:
    better = [leader for leader in dict.fromkeys(leaders) if leader != instruction]
    evidence = [f"A system prompt that has done well:\n{leader}" for leader in better]
    aim = "that avoids mistakes of these kinds" if failures else "with a clear way of working"
    evidence += (_describe(failure, agent) for failure in failures)
    draw = ctx.random.getrandbits(31)
    return await propose(ctx, ctx.job(agent), instruction, evidence, aim, draw)


async def propose(
    ctx: Context, job: str, instruction: str, evidence: Sequence[str], aim: str, sample: int
) -> Proposal:
    """`job` is the first prompt of this line, which keeps its successors to their purpose."""
    parts = [f"The job, in its owner's words:\n{job}"]
    if instruction != job:
        parts.append(f"The system prompt to improve:\n{instruction}")
    parts += [*evidence, f"Write a better system prompt for this job, {aim}."]
    turns = [message("system", _ROLE), message("user", "\n\n".join(parts))]
    reply = await ctx.teacher.complete(turns, brief(ctx, 0.7), sample=sample)
    return read_proposal(reply, job, [row.input for row in ctx.rows])


def _describe(failure: Score, agent: str) -> str:
    row, reply = failure.answer.row, visible(failure.answer.reply.text)
    turn = failure.answer.reply.last_turn(agent) if agent != SOLO else None
    own = turn.output if turn else reply
    lines = {
        "A mistake. Input": (turn.input if turn else row.input)[:800],
        "The assistant's reply": own[-400:],
        "The answer that its team then gave": reply[-400:] if own != reply else "",
        "The right answer": "".join(row.answers[:1])[-400:],
        "Note": failure.mark.feedback[:400],
    }
    return "\n".join(f"{name}: {text}" for name, text in lines.items() if text)


def read_proposal(reply: Reply, prompt: str, inputs: Sequence[str]) -> Proposal:
    """`prompt` is the task's own: what it already says is allowed."""
    text = visible(reply.text)
    if reply.error or reply.truncated:
        return Proposal(text, reply.error or "it was cut off")
    if len(text) > 2 * (most := max(MOST_CHARACTERS, 2 * len(prompt))):
        return Proposal(text[:most], "it is too long")
    text = _PREFACE.sub("", text).strip()
    wrapped = _TAGGED.search(text) or _FENCED.search(text)
    if wrapped and (wrapped.start() == 0 or 2 * len(wrapped[0]) > len(text)):
        text = wrapped[2].strip()
    if text.count('"') == 2 and text[0] == text[-1] == '"':
        text = text[1:-1]
    faults = {
        "it is too long": len(text) > most,
        "it is malformed": text.count("```") % 2 or text.startswith(("{", "[")),
        "it is no instruction": len(_words(text)) < 3
        or _CHAT.match(text)
        or (_COMMENTARY.search(text) and "prompt" not in prompt.casefold()),
        "it asks for a new problem": _SETS_PROBLEM.search(text)
        and not _SETS_PROBLEM.search(prompt),
        "it quotes a training row": _quotes(text, prompt, inputs),
    }
    return Proposal(text, next((fault for fault, found in faults.items() if found), None))


def is_about(proposal: Proposal, question: str, before: str, rows: Sequence[Row]) -> bool:
    """Whether it has taken up several words that set this question apart from the other rows."""
    return not proposal.dropped and len(taken_words(proposal.text, question, before, rows)) >= 3


def taken_words(text: str, source: str, allowed: str, rows: Sequence[Row]) -> list[str]:
    """The words that a text has from a source, and that few other rows have."""
    taken = {*_words(text)} & {*_words(source)} - {*_words(allowed)}
    others = [{*_words(row.input)} for row in rows[:1000] if row.input != source]
    return [word for word in taken if sum(word in row for row in others) < RARE * len(others)]


def _words(text: str) -> list[str]:
    return re.findall(r"[\u3040-\u9fff]|\w+", text.casefold())


def _quotes(text: str, prompt: str, inputs: Sequence[str]) -> bool:
    """A whole row, or a run of its words that is not wording which many rows share."""
    words = _words(text)
    said, allowed = (f" {' '.join(w)} " for w in (words, _words(prompt)))
    rows = [f" {' '.join(_words(row))} " for row in inputs]
    if any(row.count(" ") > 3 and row in said and row not in allowed for row in rows):
        return True
    runs = (words[n : n + QUOTED_WORDS] for n in range(len(words) - QUOTED_WORDS + 1))
    phrases = {phrase for run in runs if (phrase := f" {' '.join(run)} ") not in allowed}
    everything = "\n".join(rows)
    return any(0 < everything.count(phrase) <= max(2, len(rows) // 10) for phrase in phrases)
