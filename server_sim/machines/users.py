"""A sample by user, as `top` and the dashboard show it."""

from collections.abc import Iterator

from pydantic import BaseModel

from server_sim import quantities
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.machines.sample import Hiding, Sample, Sharing

SHARING_IN_WORDS: dict[Sharing, Phrase] = {
    "workers": _("Nice works between users here: a higher nice gives way to the others."),
    "logins": _(
        "Nice will not make your job give way to other users here, since Linux gives each login "
        "an equal share (autogroups)."
    ),
    "users": _("Nice does nothing between users here, since each user gets an equal share."),
    "unknown": _("This is not Linux, so it is not known whether nice works between users."),
}
HIDING_IN_WORDS: dict[Hiding, Phrase] = {
    "hidepid": _(
        "Other users’ processes are hidden, since /proc is mounted with hidepid. Only root sees "
        "who they are."
    ),
    "container": _("This is a container, so the processes outside it are hidden."),
    "platform": _("This system hides other users’ processes. Only an administrator sees them."),
}


class UserLoad(BaseModel):
    """What one user does on a machine.

    Attributes:
        name: The user's login.
        cores_used: The mean cores that their processes ran on.
        workers: The mean number of their threads that ran, or waited for a core.
        nice: The nice value of most of those.
        memory_gb: Their memory.
        memory_is_exact: False if memory that their processes share may be counted more than once.
        slows_others: The share of their speed that the others lose to this user, from 0 to 1.
        gpus: The GPUs that they have processes on.
        gpu_memory_gb: Their memory on those.
    """

    name: str
    cores_used: float
    workers: float
    nice: int
    memory_gb: float
    memory_is_exact: bool
    slows_others: float
    gpus: int
    gpu_memory_gb: float


def users_in(sample: Sample) -> list[UserLoad]:
    """Sums a sample up for each user.

    Args:
        sample: From `sample_machine`.

    Returns:
        The users, from the one who uses the most cores.
    """
    uses, gpus = sample.by_user(), {each.user: each for each in sample.gpu_uses}
    all_cores = sum(use.cores for use in sample.uses)
    all_waiting = sum(max(0, use.wanted_cores - use.cores) for use in sample.uses)
    found = []
    for name in sorted(sample.names):
        own, on_gpus = uses.get(name, []), gpus.get(name)
        cores = sum(use.cores for use in own)
        # Without this user, the others' waiting workers would get these cores. Those who wait
        # beside idle cores are held back by something else.
        waiting = all_waiting - sum(max(0, use.wanted_cores - use.cores) for use in own)
        gain = min(cores, waiting) if sample.is_full and waiting >= 0.1 else 0
        found.append(
            UserLoad(
                name=name,
                cores_used=round(cores, 3),
                workers=round(sum(use.workers for use in own), 2),
                nice=max(own, key=lambda use: (use.workers, use.memory_gb)).nice if own else 0,
                memory_gb=round(sum(use.memory_gb for use in own), 2),
                memory_is_exact=all(use.memory_is_exact for use in own),
                slows_others=round(gain / (all_cores - cores + gain), 3) if gain else 0,
                gpus=on_gpus.gpus if on_gpus else 0,
                gpu_memory_gb=on_gpus.memory_gb if on_gpus else 0,
            )
        )
    return sorted(found, key=lambda user: (-user.cores_used, -user.gpus, -user.memory_gb))


def headline(sample: Sample) -> Phrase:
    cores, memory = quantities.cores(sample.cores), gigabytes(sample.available_gb)
    if sample.is_full:
        return _(
            "No core is idle, with %(workers)s on %(cores)s. %(memory)s GB of memory is free.",
            workers=quantities.workers(max(1, sum(use.workers for use in sample.uses))),
            cores=cores,
            memory=memory,
        )
    return _(
        "Idle: %(idle)s of %(cores)s, and %(memory)s of %(size)s GB of memory.",
        idle=numeral(sample.idle_cores, int(sample.idle_cores < 10)),
        cores=cores,
        memory=memory,
        size=gigabytes(sample.memory_gb),
    )


def notes_on(sample: Sample) -> Iterator[Phrase]:
    if sample.hiding:
        yield HIDING_IN_WORDS[sample.hiding]
    yield SHARING_IN_WORDS[sample.sharing]
    if not all(use.memory_is_exact for use in sample.uses):
        yield _(
            "Memory with a ~ is an estimate, which may count memory that workers share more than "
            "once."
        )


def gigabytes(size: float) -> str:
    return numeral(size, int(size < 10))
