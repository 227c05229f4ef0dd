"""What each user did on a real machine during some seconds. A monitor sends these to a site."""

from collections import defaultdict
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from server_sim.errors import InputError
from server_sim.i18n import gettext_noop
from server_sim.i18n import phrase as _
from server_sim.schema import FirstVersion, Name

MAX_USES = 2000
MAX_SECONDS = 24 * 3600
# For what a monitor sends: the samples in one request, and the seconds since one was taken.
MAX_IN_A_BATCH, MAX_AGE = 120, 10**9
# With less of its cores idle than this, whoever waits on a machine is waiting for other users.
IDLE_WHEN_FULL = 0.05
# Stands for all whose processes cannot be seen. No login has brackets.
HIDDEN_USERS = gettext_noop("(hidden users)")

# Among whom the kernel divides the cores. Only among "workers" does nice count between users.
Sharing = Literal["workers", "logins", "users", "unknown"]
Hiding = Literal["hidepid", "container", "platform"]

Amount = Annotated[float, Field(ge=0, le=1e7, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]


class Use(BaseModel):
    """One user's processes at one nice value. `cores` and `workers` are means over the sample."""

    user: Name
    nice: Annotated[int, Field(ge=-20, le=19)] = 0
    # The threads that ran, or waited for a core.
    workers: Amount
    cores: Amount
    memory_gb: Amount
    # False if memory that the processes share could not be told apart.
    memory_is_exact: bool = True
    # The sessions that the workers belong to.
    logins: Annotated[int, Field(ge=1, le=100)] = 1
    # These workers' part of the cores that the user's cgroup is limited to, if it is limited.
    quota: Amount | None = None

    @property
    def wanted_cores(self) -> float:
        """The cores that the workers would use with nobody else on the machine."""
        return self.workers if self.quota is None else min(self.workers, self.quota)


class GpuUse(BaseModel):
    user: Name
    gpus: Count
    memory_gb: Amount


class Sample(BaseModel):
    """What each user did on a machine during some seconds.

    Attributes:
        seconds: How long the sample lasted.
        cores: The machine's cores.
        idle_cores: The mean number of them that had nothing to do.
        memory_gb: The machine's memory.
        available_gb: The memory that could be taken without swapping, at the sample's end.
        oom_kills: The processes that the kernel killed for lack of memory.
        sharing: Among whom the kernel divides the cores: "workers", "logins", "users" or "unknown".
        hiding: What hides other users' processes: "hidepid", "container", "platform" or None.
        uses: The `workers`, `cores` and `memory_gb` of each `user` at each `nice`.
        gpus: The machine's NVIDIA GPUs.
        gpu_uses: The `gpus` that each `user` has processes on, and their `memory_gb` there.
    """

    version: FirstVersion = 1
    seconds: Annotated[float, Field(ge=0.01, le=MAX_SECONDS)]
    cores: Annotated[int, Field(ge=1, le=100_000)]
    idle_cores: Amount
    memory_gb: Annotated[Amount, Field(ge=0.01)]
    available_gb: Amount
    oom_kills: Count = 0
    sharing: Sharing = "unknown"
    hiding: Hiding | None = None
    uses: Annotated[list[Use], Field(max_length=MAX_USES)] = []
    gpus: Count = 0
    gpu_uses: Annotated[list[GpuUse], Field(max_length=MAX_USES)] = []

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if sum(use.cores for use in self.uses) > self.cores + 1e-6:
            raise InputError.because(_("add up to more cores than the machine has"), "uses")
        return self

    @property
    def is_full(self) -> bool:
        """Whether hardly any core was idle."""
        return self.idle_cores < IDLE_WHEN_FULL * self.cores

    def by_user(self) -> dict[str, list[Use]]:
        """Returns each user's uses."""
        found = defaultdict(list)
        for use in self.uses:
            found[use.user].append(use)
        return found

    def renamed(self, names: dict[str, str]) -> "Sample":
        """Returns a copy in which each user who is among `names` has the name given there."""
        update = {
            key: [
                each.model_copy(update={"user": names.get(each.user, each.user)})
                for each in getattr(self, key)
            ]
            for key in ("uses", "gpu_uses")
        }
        return self.model_copy(update=update)

    @property
    def names(self) -> set[str]:
        """The names of all its users."""
        return {use.user for use in self.uses} | {use.user for use in self.gpu_uses}
