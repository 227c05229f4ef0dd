"""A lesson's public numbers and instructions, in the reader's language."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django.utils.translation import get_language, gettext

from frontend.presenters.lab_links import lab_after
from games.classroom.lesson_cache import CachedLesson
from games.classroom.models import Part
from server_sim.i18n import Phrase
from server_sim.lessons import Lesson, instructions
from server_sim.lessons.ideas import Idea, idea_behind
from server_sim.play.bots import USUAL
from server_sim.play.choices import Role
from server_sim.play.hints import levers_offered_after
from server_sim.play.payoffs import PayoffMatrix
from server_sim.play.previews import always_needs
from server_sim.play.rules import Lever, Rules

# What the picture needs of a policy, to draw it as a fence, held tiles or a second machine.
_DRAWN = {"kind", "applies_to", "cores", "workers", "memory_gb"}


def rendered(phrases: Iterable[Phrase]) -> list[str]:
    return [each.render(gettext) for each in phrases]


def translated(text: str) -> str:
    """What we ship has a translation, and a teacher's own passes through."""
    return text and gettext(text)


def briefings(part: Part) -> list[dict[str, Any]]:
    """One for each treatment."""
    return [_remembered(game, get_language()) for game in part.games]


@lru_cache(maxsize=128)
def _remembered(game: CachedLesson, _language: str) -> dict[str, Any]:
    return briefing(game.lesson)


def briefing(lesson: Lesson) -> dict[str, Any]:
    rules, offered = lesson.rules, levers_offered_after(lesson.rules)
    shutdowns = (policy.when_it_shuts_down() for policy in rules.policies(rules.standing_levers))
    return {
        "name": translated(lesson.name),
        "story": translated(lesson.story),
        "idea": idea_in_words(idea_behind(lesson.claim))
        | {"claim": lesson.claimed and lesson.claimed.statement.render(gettext)},
        "next_lab": lab_after(lesson),
        "stakes": {role: instructions.stakes(rules, role).render(gettext) for role in Role},
        "goals": {role: instructions.goal(rules, role).render(gettext) for role in Role},
        "instructions": {r: rendered(own) for r, own in instructions.instructions(rules).items()},
        "ground_rules": rendered(instructions.ground_rules(rules)),
        "seats": rules.seats,
        "live": rules.live and rules.live.to_json() | {"period": rules.ticks},
        "rounds": None if rules.continue_chance else rules.rounds,
        "least_rounds": rules.rounds,
        "ticks": rules.ticks,
        "server": {"cores": rules.server.cores, "memory_gb": rules.server.memory_gb},
        "work": {"A": rules.heavy.work, "B": rules.light.work},
        "time_alone": {role: rules.time_alone(role) for role in (Role.A, Role.B)},
        "asks_for_time": rules.asks_for_time,
        "overrun_chance": rules.payoffs.overrun_chance,
        "line": _line(rules) if rules.has_queue and not rules.live else None,
        "has_deadline": instructions.has_deadline(rules),
        "memory_varies": len({regime.worker_memory_factor for regime in rules.regimes}) > 1,
        "always_needs": always_needs(rules),
        "is_a_race": rules.payoffs.scored_on == "finish_time" and not rules.payoffs.table,
        "shutdown": next(filter(None, shutdowns), None),
        "charge": rules.payoffs.charge,
        "table": _table(rules.payoffs.table) if rules.payoffs.table else None,
        "has_memory": bool(rules.server.memory_gb and not rules.payoffs.table),
        "worker_memory_gb": {"A": rules.heavy.worker_memory_gb, "B": rules.light.worker_memory_gb},
        "bots": {
            role.value: bot.title.render(gettext)
            for role in Role
            if (bot := lesson.bots.bot(role)).key != USUAL
        },
        "levers": {lever.key: _lever(lever, offered.get(lever.key, 0)) for lever in rules.levers},
        "first_levers": sorted(rules.first_levers),
    }


def idea_in_words(idea: Idea) -> dict[str, Any]:
    return {part: phrase.render(gettext) for part, phrase in vars(idea).items()}


def _line(rules: Rules) -> list[dict[str, Any]]:
    return [{"name": job.name, "cores": job.workers, "ticks": job.run_time} for job in rules.line]


def _lever(lever: Lever, offered_after: float) -> dict[str, Any]:
    return {
        "drawn": lever.policy.model_dump(mode="json", include=_DRAWN),
        "offered_after": offered_after,
        "name": translated(lever.name),
        "description": lever.policy.in_words().render(gettext),
        "price": lever.policy.price_per_period,
        "price_per_use": lever.policy.price_of_one_use(),
        "buys_cores": lever.policy.buys_cores_by_itself(),
        "switched_by": lever.switched_by,
        "family": lever.family,
    }


def _table(table: PayoffMatrix) -> dict[str, Any]:
    matrices = {"A": table.heavy, "B": table.light}
    points = {role: [list(map(float, row)) for row in rows] for role, rows in matrices.items()}
    return {"rows": table.rows, "columns": table.columns, **points}
