"""The settings that give a Linux server a rule. They are only ever shown, and never applied."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from server_sim import policies as p
from server_sim.i18n import Phrase, Sentence, numeral
from server_sim.i18n import phrase as _

# The families that cost nothing, and that the settings here bring about as they were replayed.
RECOMMENDABLE = (
    *("linux", "per_user", "per_user+core_cap", "per_user+memory_cap"),
    *("forced_nice", "memory_cap", "reservation"),
)
# For a user's shell, editor and the like.
SPARE_TASKS = 64

DROP_IN = "50-server-commons.conf"
EVERY_SLICE = f"/etc/systemd/system/user-.slice.d/{DROP_IN}"
ROOTS_SLICE = f"/etc/systemd/system/user-0.slice.d/{DROP_IN}"
ONE_SLICE = f"/etc/systemd/system/user-UID.slice.d/{DROP_IN}"
LIMITS = f"/etc/security/limits.d/{DROP_IN}"
KERNEL = f"/etc/sysctl.d/{DROP_IN}"
AUTOGROUPS = "kernel.sched_autogroup_enabled"
GROUP = "heavy-users"

# Not the codes of a recording with hashed names.
_LOGIN = re.compile(r"(?!u[0-9a-f]{10}$)[a-zA-Z_][a-zA-Z0-9_.@-]{0,63}")
_OWN_SLICE = '"user-$(id -u).slice"'


class File(BaseModel):
    path: str
    content: str


class Recipe(BaseModel):
    """`apply`, `verify` and `undo` are shell scripts. All are empty if there is no setting."""

    files: list[File] = []
    configuration: str = ""
    apply: str
    verify: str
    undo: str
    cautions: list[Sentence]

    @property
    def scripts(self) -> dict[str, str]:
        """Those that it has, in the order of use."""
        keys = ("configuration", "apply", "verify", "undo")
        return {key: text for key in keys if (text := getattr(self, key))}


@dataclass
class _Settings:
    every_slice: list[str] = field(default_factory=list)
    heavy_slices: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    cautions: list[Phrase] = field(default_factory=list)


def recipe_for(policies: Sequence[p.Policy], cores: int, heavy_users: Sequence[str]) -> Recipe:
    """For the policies of a family: each is for everyone, or for the role that its family says."""
    settings = _Settings()
    for policy in policies:
        _add(settings, policy, cores, has_fair_share=p.FairShare() in policies)
    has_group = any(line.startswith("@") for line in settings.limits)
    files, apply, undo = [], [], []
    if has_group or settings.heavy_slices:
        apply.append(heavy_users_line(heavy_users, settings.cautions))
    if settings.every_slice:
        files.append(File(path=EVERY_SLICE, content=as_lines("[Slice]", *settings.every_slice)))
        files.append(
            File(path=ROOTS_SLICE, content=as_lines("# Masks the drop-in for all, for root."))
        )
    if settings.limits:
        files.append(File(path=LIMITS, content=as_lines(*settings.limits)))
        settings.cautions.append(_("A line in limits.conf holds from a user’s next login."))
    if has_group:
        files.append(File(path=KERNEL, content=as_lines(f"{AUTOGROUPS} = 0")))
    for file in files:
        apply.append(_writing(file.path, file.content))
        undo.append(f"sudo rm -f {file.path}")
    if settings.heavy_slices:
        files.append(File(path=ONE_SLICE, content=as_lines("[Slice]", *settings.heavy_slices)))
        apply.append('for user in $heavy_users; do\nuid=$(id -u "$user") || continue')
        apply += [_writing(ONE_SLICE.replace("UID", "$uid"), files[-1].content), "done"]
        undo.append(f"sudo rm -f {ONE_SLICE.replace('UID', '*')}")
    if has_group:
        apply.append(f"sudo groupadd -f {GROUP}")
        apply.append(f'for user in $heavy_users; do sudo usermod -aG {GROUP} "$user"; done')
        apply += [f"sysctl {AUTOGROUPS}  # note it, for undoing", f"sudo sysctl -w {AUTOGROUPS}=0"]
        undo += [f"sudo groupdel {GROUP}", f"sudo sysctl -w {AUTOGROUPS}=1  # if it was 1"]
    if settings.every_slice or settings.heavy_slices:
        apply.append("sudo systemctl daemon-reload")
        undo.append("sudo systemctl daemon-reload")
        settings.checks.insert(0, f"systemd-analyze verify {_OWN_SLICE}")
        caution = _(
            "Slices hold what users start from a login, and need cgroup v2. Jobs from Slurm, cron, "
            "JupyterHub or Docker run elsewhere."
        )
        settings.cautions.append(caution)
    return Recipe(
        files=files,
        apply=as_lines(*apply),
        verify=as_lines(*settings.checks),
        undo=as_lines(*undo),
        cautions=settings.cautions,
    )


def heavy_users_line(names: Sequence[str], cautions: list[Phrase]) -> str:
    """Only a plain login gets into a script."""
    logins = [name for name in names if _LOGIN.fullmatch(name) and name != "root"]
    cautions.append(_("The list of heavy users is yours to keep up to date."))
    if len(logins) < len(names):
        cautions.append(
            _("The log does not give every heavy user’s login. Add them in the first line.")
        )
    return f"heavy_users='{' '.join(logins)}'"


def _add(settings: _Settings, policy: p.Policy, cores: int, *, has_fair_share: bool) -> None:
    def in_every_slice(line: str, shown_as: str, expected: str) -> None:
        settings.every_slice.append(line)
        settings.checks.append(f"systemctl show {_OWN_SLICE} -p {shown_as}  # {expected}")

    caution: Phrase | None
    match policy:
        case p.FairShare():
            in_every_slice("CPUWeight=100", "CPUWeight", "100")
            settings.checks.append(
                "cat /sys/fs/cgroup/user.slice/cgroup.subtree_control  # cpu ..."
            )
            caution = _(
                "Fair share has no line in limits.conf. It makes nice count only within a user."
            )
        case p.CoreCap():
            in_every_slice(
                f"CPUQuota={100 * policy.cores}%", "CPUQuotaPerSecUSec", _span(policy.cores)
            )
            caution = (
                None
                if has_fair_share
                else _(
                    "CPUQuota turns fair share on as well, so a server cannot have this rule "
                    "alone. Judge it by “Fair share and a core cap”."
                )
            )
        case p.MemoryCap():
            megabytes = math.floor(policy.memory_gb * 1024)
            in_every_slice(f"MemoryMax={megabytes}M", "MemoryMax", str(megabytes * 1024**2))
            caution = _(
                "The replay runs fewer workers to fit. Linux kills a process instead, so tell the "
                "users first. limits.conf cannot cap a user’s memory."
            )
        case p.ProcessCap():
            tasks = policy.workers + SPARE_TASKS
            in_every_slice(f"TasksMax={tasks}", "TasksMax", str(tasks))
            settings.limits.append(f"*  -  nproc  {tasks}")
            settings.checks.append(f"bash -c 'ulimit -Hu'  # {tasks}")
            settings.checks.append("ps -eLo user= | sort | uniq -c | sort -rn | head")
            caution = _(
                "TasksMax and nproc count every thread, idle or not, so they are set %(spare)s "
                "above the %(workers)s workers, and a user can spend those on workers too. Java, R "
                "with BLAS or a remote editor may need hundreds: the last check counts them. Past "
                "the limit a new thread fails; it does not wait, as it does in the replay.",
                spare=SPARE_TASKS,
                workers=numeral(policy.workers),
            )
        case p.ForcedNice():
            settings.limits.append(f"@{GROUP}  -  priority  {policy.nice}")
            settings.checks.append(f"nice  # {policy.nice}")
            settings.checks.append(f"sysctl {AUTOGROUPS}  # 0")
            caution = _(
                "Nice counts between users only with autogroups off, which the script sees to, and "
                "if their slices have no CPU controller. Slices have no setting for nice."
            )
        case p.Reservation():
            allowed = f"0-{last}" if (last := cores - policy.cores - 1) else "0"
            settings.heavy_slices.append(f"AllowedCPUs={allowed}")
            settings.checks.append(f"systemctl show {_OWN_SLICE} -p EffectiveCPUs  # {allowed}")
            caution = _(
                "It keeps the heavy users off the last cores, which needs systemd 244. limits.conf "
                "has no such setting."
            )
        case p.EscalatingPenalty():
            caution = _(
                "Neither systemd nor limits.conf has this. Arbiter2 is a daemon that does it."
            )
        case p.MoreCapacity() | p.OnDemand():
            caution = _("This is a purchase, and no setting.")
        case _:
            caution = _("Neither systemd nor limits.conf has this. It takes a program of your own.")
    if caution:
        settings.cautions.append(caution)


def _writing(path: str, content: str) -> str:
    folder = path.rpartition("/")[0]
    return f"sudo mkdir -p {folder}\nsudo tee {path} <<'EOF'\n{content}EOF"


def _span(seconds: int) -> str:
    """As systemctl prints it."""
    parts = ((seconds // 3600, "h"), (seconds // 60 % 60, "min"), (seconds % 60, "s"))
    return " ".join(f"{count}{unit}" for count, unit in parts if count)


def as_lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
