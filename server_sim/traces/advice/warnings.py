"""What to know before acting on the advice."""

from collections.abc import Iterator

from server_sim.i18n import Phrase, numeral, percent
from server_sim.i18n import phrase as _
from server_sim.traces.advice.ranking import LogAdvice
from server_sim.traces.log import ReadReport
from server_sim.traces.usage import DAY

# A week's log runs from its first job to its last, which is a little under seven days.
MIN_DAYS = 6
LEAST_LIKELY_LOAD, MOST_LIKELY_LOAD = 0.02, 1.5
LARGE_FOR_A_LIGHT_USER = 0.25


def is_short(advice: LogAdvice) -> bool:
    return advice.usage.seconds < MIN_DAYS * DAY


def warnings(advice: LogAdvice) -> Iterator[Phrase]:
    account, now = advice.account, advice.question.now
    if account.is_of_a_queue and not advice.fit:
        yield _(
            "In this replay all jobs start at once and share the cores, so it does not predict the "
            "waits in your queue."
        )
    if account.has_gpus and not advice.fit:
        yield _("The jobs use GPUs. These rules share only cores and memory, and no GPU.")
    yield from _on_partitions(advice)
    yield from _on_the_size(advice)
    if is_short(advice):
        yield _("The log covers less than a week. Get a longer one before you change your server.")
    largest = max((user.share for user in advice.usage.users if not user.is_heavy), default=0)
    if largest >= LARGE_FOR_A_LIGHT_USER and not advice.question.heavy_count:
        yield _(
            "One user with %(share)s of the work counts as light. You can raise the number of "
            "heavy users.",
            share=percent(largest),
        )
    if advice.fit and now.backfilling is None:
        yield _("You have not said whether the queue backfills. The replay assumes that it does.")
    if advice.fit and now.fair_share is None:
        yield _("You have not said whether it has fair share. The replay assumes that it has none.")
    elif now.fair_share is None and (advice.recommended or "").startswith("per_user"):
        yield _(
            "With systemd 252 or later, users who log in get equal shares by default. So you may "
            "have fair share already. Run the Verify script to find out."
        )
    if now.fair_share and advice.recommended == "forced_nice":
        yield _(
            "Nice does nothing between users under the fair share that you have now. So this rule "
            "replaces it: the script turns fair share off."
        )


def notes_on_the_file(advice: LogAdvice) -> list[Phrase]:
    """A queue's replay counts no memory, so what is said of that would only distract."""
    notes = advice.account.notes
    return [note for note in notes if not (advice.fit and "memory" in note.template.lower())]


def cores_in_words(account: ReadReport) -> Phrase:
    return {
        "file": _("The file states this many cores."),
        "peak": _(
            "The cores are a guess: the most that were in use at once. Give the real number."
        ),
        "load": _("The cores are a guess, from the load and the widest job. Give the real number."),
    }[account.cores_from]


def _on_partitions(advice: LogAdvice) -> Iterator[Phrase]:
    if not advice.fit or len(in_the_log := advice.account.partitions) < 2:
        return
    guessed = [pool.name or "–" for pool in advice.pools if pool.is_a_guess]
    if is_one_pool := not advice.pools[0].partitions:
        yield _(
            "The log has %(count)s partitions or queues. They are replayed as one pool, in which "
            "any job can use any core.",
            count=numeral(len(in_the_log)),
        )
    elif guessed:
        yield _(
            "The size of these partitions is a guess: %(names)s. Give their real sizes, and say "
            "which share their nodes.",
            names=", ".join(guessed)[:200],
        )
    known = set(map(str.casefold, in_the_log))
    stated = (name for size in advice.question.now.partitions for name in size.names)
    if (guessed or is_one_pool) and (unknown := [n for n in stated if n.casefold() not in known]):
        yield _("The log has no job in: %(names)s.", names=", ".join(unknown)[:200])


def _on_the_size(advice: LogAdvice) -> Iterator[Phrase]:
    """An unlikely load is more often a misread file, or a wrong size, than a fact."""
    account, usage, cores = advice.account, advice.usage, advice.question.cores or 1
    is_by_partition = bool(advice.pools and advice.pools[0].partitions)
    if not (is_by_partition or advice.cores_are_given or account.cores_from == "file"):
        yield cores_in_words(account)
    in_use = account.cores if advice.fit and account.cores_from == "peak" else 0
    # In samples a job's width is its workers, which can be any number.
    most = 0 if account.is_of_samples else max(usage.widest_job, in_use)
    if most > cores * (1 if advice.fit else 4):
        yield _(
            "The log has %(most)s cores in use at once, and the server has %(cores)s. Check both "
            "numbers: a log may count each hyperthread as a core.",
            most=numeral(most, 0),
            cores=numeral(cores),
        )
    if not LEAST_LIKELY_LOAD <= (load := usage.mean_cores / cores) <= MOST_LIKELY_LOAD:
        yield _(
            "The jobs fill %(load)s of the server, which is unlikely. Check the number of cores, "
            "the unit of the run times, and that the log has all users’ jobs.",
            load=percent(load, 1),
        )
