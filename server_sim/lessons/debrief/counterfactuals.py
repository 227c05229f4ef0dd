"""The class's own moves under other policies, beside what selfish users would make of those."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from server_sim.engine.limits import Penalty
from server_sim.i18n import Phrase, Sentence, wording
from server_sim.i18n import phrase as _
from server_sim.lessons.debrief.figures import Summary, summary, summary_of
from server_sim.lessons.debrief.rounds import Compared, Review, solved
from server_sim.lessons.equilibrium import LessonSolver, PossibleRound
from server_sim.play.choices import Action, Choice, Role
from server_sim.play.rounds import ways_to_work
from server_sim.play.rules import Lever, Rules
from server_sim.policies import Policy, ProcessCap
from server_sim.policies.sets import contradictions
from server_sim.progress import Progress
from server_sim.theory.server_game.levers import usual_levers

_QUEUE_SETTINGS = (
    (_("No backfilling"), {"backfill": "none"}),
    (_("Shortest request first"), {"order": "shortest"}),
)


@dataclass(frozen=True)
class Counterfactual:
    """A round in which the server was down has no moves, and so is not replayed."""

    name: Sentence
    rule: Sentence | None
    same_moves: Summary
    adapted: Summary | None


def replay_under_other_policies(review: Review, progress: Progress) -> Iterator[Counterfactual]:
    rounds = [each for each in review.shared if not each.source.state.server_down]
    if not rounds:
        return
    yield Counterfactual(_("As it was played"), None, summary(review.rules, review.shared), None)
    candidates = list(_candidates(review))
    for at, (name, rule, theory, levers) in enumerate(candidates):
        progress(at / len(candidates))
        yield _replay(name, rule, theory, levers, rounds)


def _replay(
    name: Phrase,
    rule: Phrase | None,
    theory: LessonSolver,
    levers: frozenset[str],
    rounds: Sequence[Compared],
) -> Counterfactual:
    rules = theory.rules
    rights = {choice.action for choice in ways_to_work(rules, levers, Role.B)}

    def within_the_rules(move: Choice) -> Choice:
        if move.action in rights:
            return move
        return Choice(
            workers=rules.light.workers if move.action == Action.ON_DEMAND else move.workers
        )

    def same_moves(played: PossibleRound, penalties: tuple[Penalty, ...]) -> list[PossibleRound]:
        made = played.situation
        light, *others = map(within_the_rules, (made.light, *made.other_lights))
        situation = made._replace(
            levers=levers, penalties=penalties, light=light, other_lights=tuple(others)
        )
        return [theory.played(situation, played.draw)]

    def adapting(played: PossibleRound, penalties: tuple[Penalty, ...]) -> list[PossibleRound]:
        selfish = solved(theory, levers, played.draw)
        return list(selfish.plays(played.draw, penalties)) if selfish else []

    adapted = _played_through(rounds, adapting)
    same = summary_of(rules, _played_through(rounds, same_moves))
    return Counterfactual(name, rule, same, summary_of(rules, adapted) if adapted else None)


def _played_through(
    rounds: Sequence[Compared],
    play: Callable[[PossibleRound, tuple[Penalty, ...]], list[PossibleRound]],
) -> list[PossibleRound]:
    """A penalty is carried into the same group's next round."""
    carried: dict[tuple[int, int], tuple[Penalty, ...]] = {}
    found = []
    for each in rounds:
        group, number = each.source.group, each.source.state.number
        if not (plays := play(each.played, carried.get((group, number), ()))):
            return []
        carried[group, number + 1] = max(plays, key=lambda one: one.chance).trial.penalties
        found += plays
    return found


def _candidates(
    review: Review,
) -> Iterator[tuple[Phrase, Phrase | None, LessonSolver, frozenset[str]]]:
    """Each of the lesson's levers, and each usual one of a kind that it lacks."""
    rules, theory = review.rules, review.theory
    standing = rules.standing_levers
    if rules.levers:
        yield _("No rule"), None, theory, frozenset()
    for lever in rules.levers:
        if lever.key not in standing:
            yield wording(lever.name), lever.policy.in_words(), theory, standing | {lever.key}
    if rules.has_queue:
        yield from _other_queues(rules)
        return
    kinds = {lever.policy.kind for lever in rules.levers}
    for policy in _usual(rules):
        together = [*rules.policies(standing), policy]
        if policy.kind not in kinds and not any(contradictions(together, rules.server)):
            # No lever of a lesson can have a key with a space.
            added = Lever.model_construct(key="added lever", name=policy.kind, policy=policy)
            wider = LessonSolver(rules.model_copy(update={"levers": (*rules.levers, added)}))
            yield policy.title, policy.in_words(), wider, standing | {added.key}


def _other_queues(rules: Rules) -> Iterator[tuple[Phrase, Phrase, LessonSolver, frozenset[str]]]:
    """The usual levers would cut a queue's jobs or shut them out, so the queue itself is varied."""
    lever = next(each for each in rules.levers if each.policy.makes_jobs_wait())
    for name, setting in _QUEUE_SETTINGS:
        if (policy := lever.policy.changed(**setting)) != lever.policy:
            other = lever.model_copy(update={"policy": policy})
            levers = tuple(other if each is lever else each for each in rules.levers)
            theory = LessonSolver(rules.model_copy(update={"levers": levers}))
            yield name, policy.in_words(), theory, rules.standing_levers


def _usual(rules: Rules) -> list[Policy]:
    if rules.payoffs.table:
        return [ProcessCap(workers=max(1, rules.server.cores // 2))]
    return usual_levers(rules.server, rules.heavy)
