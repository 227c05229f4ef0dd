"""The scripts for a rule that was replayed, for each kind of server."""

from server_sim.i18n import phrase as _
from server_sim.traces.advice.ranking import LogAdvice, Ranked
from server_sim.traces.deploy import linux, slurm
from server_sim.traces.deploy.recipe import Recipe
from server_sim.traces.usage import HOUR

SERVERS = {
    "linux": _("Linux, with logins"),
    "rstudio": _("RStudio Server"),
    "jupyterhub": _("JupyterHub"),
    "slurm": _("Slurm"),
}
_NO_SETTING = {
    "fcfs": _("This is here for comparison, and has no script."),
    "more_nodes": _("This is a purchase, and no setting."),
    "better_requests": _(
        "This is no setting. Train a model on this log in the Acela lab, and offer its predictions "
        "to the users."
    ),
}


def recipes_of(advice: LogAdvice, ranked: Ranked) -> dict[str, Recipe]:
    """By the kind of server, with the log's own first."""
    if advice.fit:
        return {"slurm": _for_a_queue(advice, ranked)}
    has_logins, cores = advice.account.has_logins, advice.question.cores or 1
    heavy = [user.name if has_logins else "" for user in advice.usage.users if user.is_heavy]
    policies = ranked.best.policies
    found = {server: linux.recipe_for(policies, cores, heavy, server) for server in linux.SERVICES}
    on_slurm = {"slurm": slurm.nearest_recipe(policies, advice.usage)}
    return on_slurm | found if advice.account.is_of_slurm else found | on_slurm


def _for_a_queue(advice: LogAdvice, ranked: Ranked) -> Recipe:
    steps, name, value, now = slurm.Steps(), ranked.name, ranked.best.value, advice.question.now
    if ranked.best.is_as_now:
        return Recipe(cautions=[_("This is what you have now.")])
    if name in _NO_SETTING or (name == "easy" and now.fair_share):
        return Recipe(cautions=[_NO_SETTING.get(name, _NO_SETTING["fcfs"])])
    if name.startswith("easy") and not now.backfilling:
        steps.use_backfilling()
    if name == "easy+fair_share" and not now.fair_share:
        steps.use_fair_share()
    for pool in advice.pools:
        # A partition that has no job in the log was not replayed, and gets no limit.
        names = ",".join(filter(None, pool.partitions or advice.account.partitions))
        if not names and any(advice.account.partitions):
            continue
        if name == "user_core_limit" and value < pool.cores:
            steps.limit_cores(names, value)
        elif name == "user_gpu_limit" and value < pool.gpus:
            steps.limit_gpus(names, value)
        elif name == "time_limit":
            steps.limit_time(names, value * HOUR // 60)
    if not advice.account.is_of_slurm:
        steps.cautions.insert(
            0, _("The scripts are for Slurm only, and this log may not be from it.")
        )
    return steps.recipe()
