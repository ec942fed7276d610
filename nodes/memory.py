"""What earlier runs learnt about candidates, on training rows. It steers a search, and no more."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from burnish.nodes.statistics import chance_of_lead
from burnish.tasks.candidate import Candidate

CLEARLY = 0.05


@dataclass(frozen=True)
class Memory:
    candidates: dict[str, Candidate]
    scores: dict[str, dict[str, float]]
    """By candidate id, and then by row id."""
    withdrawn: set[str]
    """The ids of versions that their owner rolled back."""
    leaks: Callable[[Candidate], bool]
    """Whether a candidate shows a row that has since become held out."""

    def lead(self, one: str, other: str) -> list[float]:
        theirs = self.scores.get(other, {})
        return [s - theirs[row] for row, s in self.scores.get(one, {}).items() if row in theirs]

    def beaten(self, champion: Candidate) -> list[str]:
        """The ids of candidates that need not be paid for again."""
        behind = {c for c in self.scores if chance_of_lead(self.lead(champion.id, c)) < CLEARLY}
        return sorted((behind | self.withdrawn) - {champion.id})

    def contender(self, champion: Candidate) -> Candidate | None:
        """The furthest ahead of the champion, so that gains too small to promote can add up."""
        leads = {c: sum(self.lead(c, champion.id)) for c in self.scores if c not in self.withdrawn}
        ahead = [self.candidates[c] for c in sorted(leads, key=lambda c: -leads[c]) if leads[c] > 0]
        best = next((c for c in ahead if not self.leaks(c)), None)
        return best and replace(best, origin="an earlier run's best")
