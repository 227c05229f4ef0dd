"""A server, its actors and its policies: everything that one simulation needs."""

import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from server_sim.engine.limits import Limits, Penalty
from server_sim.engine.spec import Actor, Server, Span
from server_sim.errors import InputError, Problem
from server_sim.i18n import phrase as _
from server_sim.io.documents import read_document
from server_sim.policies import BatchQueue, policy_kinds
from server_sim.policies.sets import Policies, cautions, contradictions, impose, reshaped
from server_sim.schema import About, FirstVersion, Name, Schema, WholeNumber

MAX_ACTORS = 10_000


class Scenario(Schema):
    """A server, the jobs that come to it, and the policies in force.

    Attributes:
        name: A title, if it has one.
        server: The shared server.
        actors: The jobs.
        policies: The rules in force.
        ticks: The tick at which to stop. With None, it runs until the last job ends.
        period: The ticks that a price, a request or a penalty covers.
        seed: The seed for jobs whose work or start is random.

    Example:
        >>> job = {"name": "A", "work": 3200, "workers": 96}
        >>> scenario = Scenario.parse({"server": {"cores": 32}, "actors": [job]})
        >>> scenario.changed(ticks=50).ticks
        50
    """

    version: FirstVersion = 1
    name: Annotated[Name | None, About(_("Name"))] = None
    server: Server
    actors: Annotated[tuple[Actor, ...], Field(min_length=1, max_length=MAX_ACTORS)]
    policies: Policies = ()
    ticks: Annotated[Span | None, About(_("Stop at tick"), _("Empty: when the last job ends."))] = (
        None
    )
    period: Annotated[
        Span, About(_("Period"), _("The ticks that a price, a request or a penalty covers."))
    ] = 100
    seed: Annotated[
        WholeNumber, Field(ge=0, le=10**15), About(_("Seed"), _("For jobs that vary."))
    ] = 0

    def drawn(self) -> "Scenario":
        """Returns the scenario with each job's random work and start drawn from the seed."""
        if not any(actor.work_spread or actor.start_spread for actor in self.actors):
            return self
        uniform = random.Random(self.seed).random
        return self.model_copy(update={"actors": tuple(a.drawn(uniform) for a in self.actors)})

    def limits(self, earlier_penalties: tuple[Penalty, ...] = ()) -> Limits:
        """Returns what the policies ask of the engine. `earlier_penalties` are still in force."""
        limits = Limits(reshaped(self.server, self.policies), self.period, earlier_penalties)
        limits.number_users([*(a.owner for a in self.actors), *(p.user for p in earlier_penalties)])
        for policy in self.policies:
            impose(policy, limits, self.actors)
        return limits

    def cautions(self) -> list[Problem]:
        """Returns a problem for each valid policy that will not do what was probably meant."""
        found = list(cautions(self.policies, self.server))
        for index, policy in enumerate(self.policies):
            covered = list(filter(policy.covers, self.actors))
            if not covered:
                cause = _("No job has the role %(role)s.", role=policy.applies_to)
                found.append(Problem(cause, ("policies", index)))
            elif policy.right and not any(getattr(actor, policy.right) for actor in covered):
                found.append(Problem(_("No job uses this right yet."), ("policies", index)))
        return [*found, *self._queue_cautions()]

    def _queue_cautions(self) -> Iterator[Problem]:
        queue = next((each for each in self.policies if isinstance(each, BatchQueue)), None)
        for index, actor in enumerate(self.actors):
            if actor.requested_time and not queue:
                cause = _("Only a batch queue uses this.")
                yield Problem(cause, ("actors", index, "requested_time"))
            elif actor.requested_time and actor.requested_time < actor.run_time * (1 - 1e-9):
                cause = _(
                    "The job takes %(ticks)s ticks, so the queue plans with that. "
                    "A real Slurm would stop the job when its request ran out.",
                    ticks=round(actor.run_time, 2),
                )
                yield Problem(cause, ("actors", index, "requested_time"))
            if actor.gpus and (queue is None or queue.gpus is None):
                cause = _("GPUs count only in a batch queue that is given the server’s GPUs.")
                yield Problem(cause, ("actors", index, "gpus"))

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        problems = list(contradictions(self.policies, self.server))
        if problems := problems or [*self._actor_problems(), *self._policy_problems()]:
            raise InputError(problems)
        return self

    def _actor_problems(self) -> Iterator[Problem]:
        names = set()
        rights = {kind: each.right for kind, each in policy_kinds().items() if each.right}
        exclusive = [policy for policy in self.policies if policy.is_exclusive]
        for index, actor in enumerate(self.actors):
            if actor.name in names:
                cause = _("another actor is also called “%(name)s”", name=actor.name)
                yield Problem(cause, ("actors", index, "name"))
            names.add(actor.name)
            for kind, right in rights.items():
                granting = (p for p in self.policies if p.kind == kind and p.covers(actor))
                if getattr(actor, right) and not any(granting):
                    cause = _(
                        "needs the policy “%(title)s” (%(kind)s) to apply to this actor",
                        title=policy_kinds()[kind].title,
                        kind=kind,
                    )
                    yield Problem(cause, ("actors", index, right))
            kinds = [policy.kind for policy in exclusive if policy.covers(actor)]
            if len(kinds) > len(set(kinds)):
                cause = _("falls under two policies of one kind, by its role and by its user")
                yield Problem(cause, ("actors", index, "role"))

    def _policy_problems(self) -> Iterator[Problem]:
        for index, policy in enumerate(self.policies):
            # A role may be absent, as B is when idle. An absent user is a slip of the pen.
            if policy.applies_to not in ("A", "B") and not any(map(policy.covers, self.actors)):
                cause = _("no actor has the user or role “%(name)s”", name=policy.applies_to)
                yield Problem(cause, ("policies", index, "applies_to"))


def load_scenario(path: str | os.PathLike[str]) -> Scenario:
    """Reads a scenario from a file.

    Args:
        path: A JSON, YAML or TOML file.

    Returns:
        The checked scenario.

    Raises:
        InputError: If the file cannot be read, or is not a valid scenario.
    """
    return Scenario.parse(read_document(Path(path)))
