"""An agent in an environment. Its answer to a layout is a whole episode."""

from contextlib import closing
from dataclasses import dataclass, replace

from burnish.envs.interface import EnvFailed, Episode, View, World
from burnish.models.calls import Reply
from burnish.nodes.programs.conversation import Conversation, RowFailed, chat_for
from burnish.tasks.answers import Labels, visible
from burnish.tasks.candidate import SOLO
from burnish.tasks.layouts import seed_of


async def choose_action(talk: Conversation, view: View) -> str | None:
    """None if the reply names no valid action, as that of an unconstrained endpoint may."""
    if len(view.actions) == 1:
        return view.actions[0]
    agent = replace(talk.candidate.agents[SOLO], choices=view.actions)
    reply = await talk.speak(SOLO, agent, chat_for(agent, view.text))
    if reply.error:
        raise RowFailed(reply.error)
    if reply.text in view.actions:
        return reply.text
    return None if reply.truncated else Labels(view.actions).read(visible(reply.text))


@dataclass(frozen=True)
class Acting:
    world: World

    async def __call__(self, talk: Conversation) -> Reply:
        actions = []
        try:
            with closing(Episode(self.world, seed_of(talk.row))) as episode:
                while not episode.over and (action := await choose_action(talk, episode.view)):
                    episode.play(action)
                    actions.append(action)
        except EnvFailed as error:
            raise RowFailed(str(error)) from None
        return Reply("\n".join(actions), outcome=episode.outcome)
