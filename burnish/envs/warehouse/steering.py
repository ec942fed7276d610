"""The local search with someone else choosing its moves."""

from collections.abc import Callable, Sequence

from burnish.envs.warehouse.batchers import first_come
from burnish.envs.warehouse.moves import Dealer
from burnish.envs.warehouse.pool import EXPERT, FEATURES, Array, Pool


class Steering:
    """From first come, first served, it takes one deal for each batch.

    The expert's formula shortlists the best deal of each sorting. The chooser is told what each
    would change, and never what that is worth in seconds.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool, self.batches, self._dealer = pool, first_come(pool), Dealer(pool)
        self.left = len(self.batches)
        self._shortlist()

    @property
    def observation(self) -> str:
        aisles = self.totals(self.batches)["aisles"] / len(self.batches)
        return f"Moves left: {self.left}. Aisles per trip: {aisles:.0f}."

    def take(self, action: str) -> None:
        self.batches, self.left = self.moves[action], self.left - 1
        self._shortlist()

    def totals(self, batches: Array) -> dict[str, float]:
        sums = self.pool.features(self.pool.loads[batches].joined()).sum(0)
        return dict(zip(FEATURES, sums.tolist(), strict=True))

    def _shortlist(self) -> None:
        self.moves: dict[str, Array] = {}
        """The batches after each action, the expert's choice first. Empty at the end."""
        now = self.totals(self.batches)
        deals = self._dealer.best(self.batches, EXPERT) if self.left else ()
        for deal in sorted(deals, key=lambda deal: -deal.gain):
            then = self.totals(batches := deal.made(self.batches))
            saved = {name: round(now[name] - then[name]) for name in FEATURES}
            text = "{metres} m, {aisles} aisles, {zones} zones by {}".format(deal.sorting, **saved)
            self.moves[text] = batches


def steer(pool: Pool, choose: Callable[[str, Sequence[str]], str]) -> Array:
    search = Steering(pool)
    while search.moves:
        search.take(choose(search.observation, list(search.moves)))
    return search.batches
