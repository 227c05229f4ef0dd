"""The scripts that give a rule to a Linux server with no batch system."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from server_sim import policies as p
from server_sim.engine.spec import Actor, Server
from server_sim.i18n import Phrase, numeral
from server_sim.i18n import phrase as _
from server_sim.scenario import Scenario
from server_sim.simulation import simulate
from server_sim.traces.deploy.recipe import File, Recipe, as_lines, scripts_for

# The families that cost nothing, and that the settings here bring about as they were replayed.
RECOMMENDABLE = (
    *("linux", "per_user", "per_user+core_cap", "per_user+memory_cap"),
    *("forced_nice", "memory_cap", "reservation"),
)
# The service in which each kind of server runs its users' sessions, if not in their own slices.
SERVICES = {"linux": "", "rstudio": "rstudio-server.service", "jupyterhub": "jupyterhub.service"}
# For a user's shell, editor and the like.
SPARE_TASKS = 64

FOR_SYSTEMD_SPAWNER = """\
# Only if jupyterhub_config.py uses SystemdSpawner, as The Littlest JupyterHub does.
import contextlib, pwd

def put_in_user_slice(spawner):
    with contextlib.suppress(KeyError):  # A new user may have no account yet.
        login = spawner._expand_user_vars(spawner.username_template)
        spawner.slice = f"user-{pwd.getpwnam(login).pw_uid}.slice"

c.SystemdSpawner.pre_spawn_hook = put_in_user_slice
"""

# Not the codes of a recording with hashed names.
_LOGIN = re.compile(r"(?!u[0-9a-f]{10}$)[a-zA-Z_][a-zA-Z0-9_.@-]{0,63}")


@dataclass
class _Steps:
    systemd_version: int = 240
    controllers: set[str] = field(default_factory=set)
    every_slice: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    for_heavy_users: list[str] = field(default_factory=list)
    measurements: list[str] = field(default_factory=list)
    cautions: list[Phrase] = field(default_factory=list)


def recipe_for(
    policies: Sequence[p.Policy], cores: int, heavy_users: Sequence[str], server: str = "linux"
) -> Recipe:
    """For the policies of one family, on a `server` that is one of `SERVICES`."""
    steps, service = _Steps(), SERVICES[server]
    for policy in policies:
        _add(steps, policy, cores, has_logins=not service, has_fair_share=p.FairShare() in policies)
    if not steps.measurements:
        return Recipe(cautions=steps.cautions)
    variables = [
        "exempt_users='root'  # Add the administrators: commands under sudo stay in their slices.",
        f"services='{service}'",
    ]
    if steps.for_heavy_users:
        variables.insert(0, _heavy_users_line(heavy_users, steps.cautions))
        steps.checks.append("check_users $heavy_users")
    apply = [
        f"need_systemd {steps.systemd_version} {' '.join(sorted(steps.controllers))}",
        "check_where_users_run",
        *steps.checks,
        'change : "systemctl daemon-reload"',
        *([f"limit_every_user {' '.join(steps.every_slice)}"] if steps.every_slice else []),
        *steps.for_heavy_users,
        *(["move_sessions"] if service else []),
        'change "systemctl daemon-reload" :',
    ]
    verify = ['choose_users "$@"', *steps.measurements, "measure_where_users_run"]
    drop_in = File(
        path="/etc/systemd/system/user-.slice.d/50-server-commons.conf",
        content=as_lines("[Slice]", *steps.every_slice),
    )
    return Recipe(
        files=[drop_in] if steps.every_slice else [],
        configuration=FOR_SYSTEMD_SPAWNER if server == "jupyterhub" else "",
        **scripts_for("linux", variables, apply, verify),
        cautions=[*steps.cautions, *_on_reach(steps, service)],
    )


def _on_reach(steps: _Steps, service: str) -> list[Phrase]:
    under_sudo = _(
        "Only root’s own logins are exempt. A command under sudo stays within the limits of the "
        "user who ran it, so add the administrators to exempt_users at the top of the script."
    )
    moved = _(
        "These sessions start outside their users’ slices. So the script adds a small service that "
        "moves each one there within seconds. Nothing has to be restarted."
    )
    logins_only = _(
        "The rule reaches what users start from a login. RStudio Server and JupyterHub have "
        "scripts of their own. Jobs from Slurm, cron or Docker are not reached."
    )
    return [moved if service else logins_only, *([under_sudo] if steps.every_slice else [])]


def _heavy_users_line(names: Sequence[str], cautions: list[Phrase]) -> str:
    """Only a plain login gets into a script."""
    logins = [name for name in names if _LOGIN.fullmatch(name) and name != "root"]
    cautions.append(_("The list of heavy users is yours to keep up to date."))
    if len(logins) < len(names):
        cautions.append(
            _("The script lacks some heavy users’ logins. Add them to heavy_users at its top.")
        )
    return f"heavy_users='{' '.join(logins)}'"


def _add(
    steps: _Steps, policy: p.Policy, cores: int, *, has_logins: bool, has_fair_share: bool
) -> None:
    def limit(controller: str, *lines: str, check: str, measurement: str) -> None:
        steps.controllers.add(controller)
        steps.every_slice += lines
        steps.checks.append(check)
        steps.measurements.append(measurement)

    caution: Phrase | None
    match policy:
        case p.FairShare():
            sharing = f'measure_share "$one" {share_in_replay(policy)}'
            limit("cpu", "CPUWeight=100", check="note_fair_share", measurement=sharing)
            caution = _(
                "From systemd 252, logins share the cores per user by default, so your server may "
                "have this rule already. Run Verify first to find out."
            )
        case p.CoreCap(cores=most):
            quota, measurement = f"CPUQuota={100 * most}%", f"measure_core_cap {most}"
            limit("cpu", quota, check=f"check_size {cores}", measurement=measurement)
            alone = _(
                "CPUQuota turns fair share on as well, so a server cannot have this rule alone. "
                "Judge it by “Fair share and a core cap”."
            )
            caution = None if has_fair_share else alone
        case p.MemoryCap():
            megabytes = math.floor(policy.memory_gb * 1024)
            limit(
                "memory",
                *(f"MemoryMax={megabytes}M", "MemorySwapMax=0"),
                check=f"check_memory_in_use {megabytes}",
                measurement=f"measure_memory_cap {megabytes}",
            )
            caution = _(
                "The replay runs fewer workers to fit. Linux kills a process instead, so tell the "
                "users first. Apply stops if someone is above the cap at that moment."
            )
        case p.ProcessCap():
            tasks = policy.workers + SPARE_TASKS
            check, measurement = f"check_threads_in_use {tasks}", f"measure_thread_cap {tasks}"
            limit("pids", f"TasksMax={tasks}", check=check, measurement=measurement)
            caution = _(
                "TasksMax counts every thread, idle or not, so it is set %(spare)s above the "
                "%(workers)s workers. Java, R with BLAS or a remote editor may need hundreds. Past "
                "the limit a new thread fails; it does not wait, as it does in the replay.",
                spare=SPARE_TASKS,
                workers=numeral(policy.workers),
            )
        case p.ForcedNice() if has_logins:
            steps.controllers.add("cpu")
            steps.for_heavy_users.append(f"force_nice {policy.nice}")
            first_heavy_user = '"${heavy_users%% *}"'
            steps.measurements.append(f"measure_share {first_heavy_user} {share_in_replay(policy)}")
            caution = _(
                "Nice does nothing between users while they share the cores per user, which is the "
                "default from systemd 252. So the script turns that off. Nice holds from a user’s "
                "next login."
            )
        case p.ForcedNice():
            caution = _("Nice is set at a login, and these sessions have none.")
        case p.Reservation():
            steps.systemd_version = 244
            steps.controllers.add("cpuset")
            steps.checks.append(f"check_size {cores}")
            steps.for_heavy_users.append(f"reserve_cores {policy.cores} {cores}")
            steps.measurements.append(f"measure_reservation {policy.cores} {cores}")
            caution = _(
                "It keeps the heavy users off the last cores. A core is reserved whole, with all "
                "its hyperthreads."
            )
        case p.EscalatingPenalty():
            caution = _("systemd has no such setting. Arbiter2 is a daemon that does this.")
        case p.BatchQueue():
            caution = _(
                "This takes a batch system such as Slurm, and every user must then submit their "
                "work as jobs. No script can do that for you."
            )
        case p.MoreCapacity() | p.OnDemand():
            caution = _("This is a purchase, and no setting.")
        case _:
            caution = _("systemd has no such setting. It takes a program of your own.")
    if caution:
        steps.cautions.append(caution)


@cache
def share_in_replay(*policies: p.Policy) -> int:
    """The per cent of one core that A's three workers get, beside one worker of B."""
    work = 1000
    actors = Actor(name="A", work=1e9, workers=3), Actor(name="B", work=work, workers=1)
    result = simulate(Scenario(server=Server(cores=1), actors=actors, policies=policies))
    return round(100 * (1 - work / (result.actors[1].finished_at or math.inf)))
