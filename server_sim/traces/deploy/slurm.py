"""The nearest that Slurm has to each rule. A queue is not what was replayed, so none is exact."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from server_sim import policies as p
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.traces.deploy.linux import Recipe, as_lines, heavy_users_line

QOS = "heavy-users"
MANAGE = "sudo sacctmgr --immediate"
MULTIFACTOR = "PriorityType=priority/multifactor"
ENFORCE = "AccountingStorageEnforce=limits,qos"
RESTART = "sudo systemctl restart slurmctld"


@dataclass
class _Settings:
    configuration: list[str] = field(default_factory=list)
    # Of the QOS `normal`: each with what takes it back.
    for_all: list[tuple[str, str]] = field(default_factory=list)
    # Of the QOS that the heavy users are moved to.
    for_heavy: list[str] = field(default_factory=list)
    cautions: list[Phrase] = field(default_factory=list)


def recipe_for(
    policies: Sequence[p.Policy], cores: int, heavy_users: Sequence[str], widest_job: float
) -> Recipe:
    """Its `configuration` is lines for slurm.conf, which no script should edit."""
    settings = _Settings()
    for policy in policies:
        _add(settings, policy, cores, widest_job)
    apply = [f"{MANAGE} modify qos normal set {each}" for each, _back in settings.for_all]
    undo = [f"{MANAGE} modify qos normal set {back}" for _each, back in settings.for_all]
    if settings.for_heavy:
        first = heavy_users_line(heavy_users, settings.cautions)
        moving = f'for user in $heavy_users; do {MANAGE} modify user "$user" set'
        apply = [first, *apply, f"{MANAGE} add qos {QOS} {' '.join(settings.for_heavy)}"]
        apply.append(f"{moving} QOS={QOS} DefaultQOS={QOS}; done")
        undo = [first, *undo, f"{moving} QOS=normal DefaultQOS=normal; done"]
        undo.append(f"{MANAGE} delete qos {QOS}")
    lines = [*settings.configuration, ENFORCE] if apply else settings.configuration
    keys = "|".join(line.partition("=")[0] for line in lines)
    verify = [f"scontrol show config | grep -E '^({keys}) '"] if lines else []
    if apply:
        verify.append("sacctmgr show qos format=Name%12,Priority,GrpTRES%20,MaxTRESPerUser%20")
        caution = _(
            "It takes slurmdbd, and assumes that everyone has the QOS normal. Once limits are "
            "enforced, a user whom “sacctmgr show user” does not list cannot submit."
        )
        settings.cautions.append(caution)
    if lines:
        apply.append(RESTART)
        undo += ["# Put the old lines back in slurm.conf first.", RESTART]
    return Recipe(
        configuration=as_lines(*lines),
        apply=as_lines(*apply),
        verify=as_lines(*verify),
        undo=as_lines(*undo),
        cautions=settings.cautions,
    )


def _add(settings: _Settings, policy: p.Policy, cores: int, widest_job: float) -> None:
    def mind_the_widest(limit: int) -> None:
        if widest_job > limit:
            caution = _(
                "A job that is wider than the limit never starts, and the log has one on "
                "%(cores)s cores.",
                cores=numeral(widest_job),
            )
            settings.cautions.append(caution)

    match policy:
        case p.FairShare():
            settings.configuration += [MULTIFACTOR, "PriorityWeightFairshare=10000"]
            caution = _(
                "Slurm’s fair share puts first in the queue whoever has used least of late. It "
                "takes slurmdbd, with an association for each user."
            )
        case p.CoreCap(cores=most) | p.ProcessCap(workers=most):
            settings.for_all.append((f"MaxTRESPerUser=cpu={most}", "MaxTRESPerUser=cpu=-1"))
            mind_the_widest(most)
            caution = _("A user’s further jobs wait, even when cores idle.")
        case p.MemoryCap():
            limit = f"MaxTRESPerUser=mem={math.floor(policy.memory_gb * 1024)}"
            settings.for_all.append((limit, "MaxTRESPerUser=mem=-1"))
            caution = _(
                "Slurm counts the memory that jobs ask for, and not what they use. A job that asks "
                "for more than the limit never starts."
            )
        case p.ForcedNice():
            settings.configuration += [MULTIFACTOR, "PriorityWeightQOS=10000"]
            settings.for_all.append(("Priority=100", "Priority=0"))
            settings.for_heavy.append("Priority=0")
            caution = _(
                "The light users’ jobs go first in the queue. Unlike nice, that takes no core from "
                "a job that is running."
            )
        case p.Reservation():
            settings.for_heavy.append(f"GrpTRES=cpu={cores - policy.cores}")
            mind_the_widest(cores - policy.cores)
            caution = _("The heavy users together get all but the reserved cores.")
        case p.MoreCapacity() | p.OnDemand():
            caution = _("This is a purchase, and no setting.")
        case _:
            caution = _("Slurm has no such penalty. Its fair share comes nearest.")
    settings.cautions.append(caution)
