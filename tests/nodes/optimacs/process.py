"""Small decision processes whose best formats are known. They stand in for a team."""

from dataclasses import dataclass
from random import Random

from burnish.nodes.optimacs import estimators
from burnish.nodes.optimacs.behaviour import Behaviour
from burnish.nodes.optimacs.records import Outcome, Step
from burnish.nodes.programs.post import cells_of
from burnish.tasks.policy import FORMATS, Policy

NAMES = list(FORMATS)[:4]


@dataclass(frozen=True)
class Process:
    """A message passes from agent to agent. Any format but its type's best may garble it."""

    agents: int
    types: int = 1
    shows: bool = False
    """Whether the next message's type tells that it was garbled."""
    again: float = 0.0
    """The chance that the last agent sends it back to the first."""
    harm: tuple[float, float] = (0.2, 0.5)


PROCESSES = {
    "one agent, two types": Process(1, types=2),
    "three agents": Process(3),
    "three agents, two types, a loop": Process(3, types=2, again=0.3),
    "five agents": Process(5),
    "five agents, damage shows": Process(5, shows=True),
}


class World:
    def __init__(self, process, seed):
        self.process, self.random = process, Random(seed)
        self.states = [
            (f"a{a}", f"t{t}") for a in range(process.agents) for t in range(process.types)
        ]
        self.best = {state: self.random.choice(NAMES) for state in self.states}
        self.harm = {
            (state, name): 0 if name == self.best[state] else self.random.uniform(*process.harm)
            for state in self.states
            for name in NAMES
        }
        self.policy = Policy({name: FORMATS[name] for name in NAMES})
        self.experience = []

    def episode(self):
        """The LLM's proposal is a guess."""
        random, process, steps, whole = self.random, self.process, [], True
        while not steps or (len(steps) < 20 and random.random() < process.again):
            for agent in range(process.agents):
                state = f"a{agent}", f"t{random.randrange(process.types)}"
                seen = (state[0], "garbled") if process.shows and not whole else state
                chances = Behaviour().chances(cells_of(self.policy, *seen), random.choice(NAMES))
                (name,) = random.choices(list(chances), list(chances.values()))
                steps.append(Step(*seen, name, chances[name]))
                whole = whole and random.random() >= self.harm[state, name]
        score = float(whole and random.random() < 0.9)
        return Outcome(tuple(steps), score, 2 * score - 1)

    def learn(self, estimator, episodes):
        outcomes = [self.episode() for _ in range(episodes)]
        self.experience += outcomes
        if estimator == "paper":
            self.policy = estimators.importance_sampling(self.policy, outcomes)
        else:
            self.policy = estimators.regret_corrected(self.policy, self.experience, None)

    @property
    def is_optimal(self):
        chosen = {
            (r, kind): self.policy.choices_for(r).get(kind, "plain") for r, kind in self.states
        }
        return chosen == self.best


def episodes_to_optimum(name, estimator, most, seed):
    """It must stay optimal for as many episodes again, and 500. Rounds grow by a tenth."""
    world, since = World(PROCESSES[name], seed), None
    while (done := len(world.experience)) < most:
        if since and done >= 2 * since + 500:
            break
        world.learn(estimator, max(5, done // 10))
        since = (since or len(world.experience)) if world.is_optimal else None
    return min(since or most, most)
