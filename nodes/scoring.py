"""The one way to score a candidate."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from burnish.errors import BudgetSpent, Stopped
from burnish.models.calls import Reply
from burnish.parallel import each
from burnish.tasks.answers import visible
from burnish.tasks.candidate import Candidate
from burnish.tasks.metrics import Mark
from burnish.tasks.rows import Row


@dataclass(frozen=True, slots=True)
class Answer:
    candidate: Candidate
    row: Row
    reply: Reply


@dataclass(frozen=True, slots=True)
class Score:
    answer: Answer
    mark: Mark

    @property
    def value(self) -> float:
        """For ranking, where a row that failed earns nothing."""
        return self.mark.score or 0.0

    @property
    def status(self) -> Literal["scored", "truncated", "error"]:
        if self.mark.score is None:
            return "error"
        return "truncated" if self.answer.reply.truncated else "scored"


@dataclass(frozen=True)
class Scorer:
    program: Callable[[Candidate, Row], Awaitable[Reply]]
    mark: Callable[[str, Row], Awaitable[Mark]]
    record: Callable[[Score], None]
    at_once: int

    async def answer(self, candidate: Candidate, rows: Sequence[Row]) -> list[Answer]:
        return await each(lambda row: self._answer(candidate, row), rows, self.at_once)

    async def grade(self, answers: Sequence[Answer]) -> list[Score]:
        scores = await each(self.assess, answers, self.at_once)
        for score in scores:
            self.record(score)
        return scores

    async def score(self, candidate: Candidate, rows: Sequence[Row]) -> list[Score]:
        """A pair that this run has scored before costs no call."""
        return await self.grade(await self.answer(candidate, rows))

    async def sweep(
        self, candidates: Sequence[Candidate], rows: Sequence[Row]
    ) -> list[list[Score]]:
        """For each row in turn, every candidate's score, for as many rows as the budget allows."""
        spent: list[BudgetSpent] = []

        async def one(pair: tuple[Candidate, Row]) -> Score | None:
            try:
                return None if spent else await self.assess(await self._answer(*pair))
            except BudgetSpent as error:
                spent.append(error)
                return None

        flat = await each(one, [(c, row) for row in rows for c in candidates], self.at_once)
        width = len(candidates)
        groups = (list(filter(None, flat[n : n + width])) for n in range(0, len(flat), width))
        # Only up to the first gap: past it, the rows that finished are the cheap and easy ones.
        table = list(takewhile(lambda group: len(group) == width, groups))
        if table and all(group[0].status == "error" for group in table):
            raise Stopped(f"all {len(table)} rows failed; the first: {table[0][0].mark.feedback}")
        for group in table:
            for score in group:
                self.record(score)
        return table

    async def _answer(self, candidate: Candidate, row: Row) -> Answer:
        return Answer(candidate, row, await self.program(candidate, row))

    async def assess(self, answer: Answer) -> Score:
        """Unrecorded, for an answer that is not the candidate's own, as while exploring."""
        reply = answer.reply
        if reply.error:
            return Score(answer, Mark(None, None, reply.error))
        if outcome := reply.outcome:
            return Score(answer, Mark(outcome.success, None, f"It took {outcome.steps} steps."))
        if reply.truncated:
            return Score(answer, Mark(0.0, None, "The reply was cut off at the token limit."))
        return Score(answer, await self.mark(visible(reply.text), answer.row))
