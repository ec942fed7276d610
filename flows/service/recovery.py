"""Put right, with no person, the flow runs that died or piled up."""

import logging
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from filelock import Timeout
from prefect import states
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas import filters
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.client.schemas.sorting import FlowRunSort

from burnish.flows.service.optimise import FLOW
from burnish.storage.home import Home

MOST_RESUMES = 5
RESUMING = "Resuming"
GRACE = {StateType.CRASHED: 0, StateType.RUNNING: 10, StateType.PENDING: 180}
"""The seconds for which a flow run may stand in a state while no process holds its lock."""

log = logging.getLogger("burnish")


class Recovery:
    def __init__(self, client: PrefectClient, home: Home) -> None:
        self._client, self._home = client, home
        self._unlocked_since: dict[UUID | None, float] = {}

    async def look(self) -> None:
        """Of several that share a history, one looks at a time."""
        with suppress(Timeout), self._home.lock("recovery", "").acquire(timeout=0):
            await self._resume_dead()
            await self._skip_overdue()

    async def _runs(self, *types: StateType) -> list[FlowRun]:
        """This history's flow runs that are due, the latest first."""
        runs = await self._client.read_flow_runs(
            flow_filter=filters.FlowFilter(name=filters.FlowFilterName(any_=[FLOW])),
            flow_run_filter=filters.FlowRunFilter.model_validate(
                {
                    "state": {"type": {"any_": types}},
                    "expected_start_time": {"before_": datetime.now(UTC)},
                }
            ),
            sort=FlowRunSort.EXPECTED_START_TIME_DESC,
        )
        return [run for run in runs if run.parameters.get("home") == str(self._home.path)]

    async def _resume_dead(self) -> None:
        unlocked = [
            run for run in await self._runs(*GRACE) if not self._home.is_locked("flow", str(run.id))
        ]
        now, before = time.monotonic(), self._unlocked_since
        self._unlocked_since = {run.state_id: before.get(run.state_id, now) for run in unlocked}
        for run in unlocked:
            if run.state and now - self._unlocked_since[run.state_id] >= GRACE[run.state.type]:
                state = await self._after_death(run)
                log.warning("%s: %s", run.name, state.message)
                await self._client.set_flow_run_state(run.id, state, force=True)

    async def _after_death(self, run: FlowRun) -> State[Any]:
        by_hand = "Nothing is lost: `burnish resume` goes on with it."
        if not run.deployment_id:
            return states.Failed(message=f"Its command was stopped. {by_hand}")
        earlier = await self._client.read_flow_run_states(run.id)
        if (resumes := sum(state.name == RESUMING for state in earlier)) >= MOST_RESUMES:
            return states.Failed(message=f"Its process died {resumes + 1} times. {by_hand}")
        message = f"Its process died, so it resumes ({resumes + 1} of at most {MOST_RESUMES})."
        return states.Scheduled(name=RESUMING, message=message)

    async def _skip_overdue(self) -> None:
        """After days off, or behind a slow run, one run makes up for all that were missed."""
        waiting: set[UUID | None] = set()
        for run in await self._runs(StateType.SCHEDULED):
            if run.auto_scheduled and not run.run_count:
                if run.deployment_id in waiting:
                    skipped: State[Any] = states.Cancelled(
                        name="Skipped", message="A later run is due too."
                    )
                    await self._client.set_flow_run_state(run.id, skipped, force=True)
                waiting.add(run.deployment_id)
