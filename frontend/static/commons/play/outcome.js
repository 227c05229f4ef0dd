// What happened, in a sentence or two: after a round, and after the whole game.
import { roleOf } from "../components.js";
import { briefing, jobOf, lightSeats, pointsInWords, PRACTICE, slowdownOf } from "../game/wording.js";
import { coresInWords, ticksInWords } from "../picture/picture.js";
import { _, ngettext, number, percent } from "../words.js";

const FINISHED = 0.999;

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Mostly about B, who bears what the others chose. */
export function headline(round, ownSeat) {
  const isOwn = roleOf(ownSeat) === "B";
  const seat = isOwn ? ownSeat : "B";
  const [job, need] = [jobOf(round.trial, seat), round.needs[seat]];
  if (round.trial.heavy.reason === "shut_down") return _("The server was shut down. Nobody scored.");
  if (!isOwn && lightSeats().length > 1 && need !== null && briefing.has_deadline) return reportsInTime([round], false) || _("No B had anything due this time.");
  if (need === null) return _("You cannot tell whether B had anything due.");
  if (!need) return isOwn ? _("You had nothing due, and A had %(cores)s.", { cores: coresInWords(round.trial.heavy.cores) }) : _("B had nothing due this time.");
  if (job.reason === "turned_away") return isOwn ? _("The queue turned your job away.") : _("The queue turned B’s job away.");
  if (briefing.asks_for_time && job.done >= FINISHED) return waitOfLight(job.wait, isOwn);
  if (briefing.is_a_race) {
    const times = number(slowdownOf(seat, job), 1);
    return isOwn ? _("Your job took %(times)s times as long as on an empty server.", { times }) : _("B’s job took %(times)s times as long as on an empty server.", { times });
  }
  if (!briefing.has_deadline) return _("A got %(heavy)s, and B got %(light)s.", { heavy: coresInWords(round.trial.heavy.cores), light: coresInWords(job.cores) });
  if (job.done >= FINISHED) return isOwn ? _("Your report was ready in time!") : _("B’s report was ready in time.");
  if (job.done < 0.005) return isOwn ? _("You missed the deadline, with nothing done.") : _("B missed the deadline, with nothing done.");
  const done = percent(job.done);
  return isOwn ? _("At the deadline, your report was only %(done)s done.", { done }) : _("At the deadline, B’s report was only %(done)s done.", { done });
}

function waitOfLight(wait, isOwn) {
  if (!wait) return isOwn ? _("Your job started at once!") : _("B’s job started at once.");
  const ticks = ticksInWords(wait);
  return isOwn ? _("You waited in line for %(ticks)s.", { ticks }) : _("B waited in line for %(ticks)s.", { ticks });
}

function reportsInTime(rounds, ownSeat) {
  const jobs = rounds.flatMap((round) => (ownSeat ? [ownSeat] : lightSeats()).filter((seat) => round.needs[seat]).map((seat) => jobOf(round.trial, seat)?.done ?? 0));
  return reportsFinished(jobs.filter((done) => done >= FINISHED).length, jobs.length, ownSeat);
}

export function reportsFinished(done, all, isOwn) {
  if (!all) return "";
  if (isOwn) return ngettext("You finished %(done)s of your %(count)s report in time.", "You finished %(done)s of your %(count)s reports in time.", all, { done });
  if (lightSeats().length > 1) return ngettext("The Bs finished %(done)s of %(count)s report in time.", "The Bs finished %(done)s of %(count)s reports in time.", all, { done });
  return ngettext("B finished %(done)s of %(count)s report in time.", "B finished %(done)s of %(count)s reports in time.", all, { done });
}

/** Of the rounds that count, from when this student took the seat. */
export function whatHappened({ role, seats }, history) {
  const rounds = history.filter((round) => round.number !== PRACTICE && round.made_by[role] !== "bot");
  const total = seats[role].total != null && _("You scored %(points)s.", { points: pointsInWords(seats[role].total) });
  if (!rounds.length) return [total];
  const share = percent(mean(rounds.map((round) => round.trial.heavy.cores / round.cores)));
  const stops = rounds.filter((round) => round.trial.heavy.reason === "shut_down").length;
  const times = number(mean(rounds.map((round) => slowdownOf("B", round.trial.light))), 1);
  const held = role === "A" ? _("You held %(share)s of the server’s cores.", { share }) : _("A held %(share)s of the server’s cores.", { share });
  const requests = { needed: ticksInWords(briefing.time_alone.A), requested: number(mean(rounds.map((round) => round.moves.A?.requested_time ?? 0)), 0) };
  const requested = _("A’s job took %(needed)s, and A requested %(requested)s on average.", requests);
  return [
    briefing.asks_for_time ? requested : held,
    briefing.has_deadline && reportsInTime(rounds, roleOf(role) === "B" && role),
    briefing.is_a_race && _("B’s job took %(times)s times as long as on an empty server.", { times }),
    stops > 0 && ngettext("The server was shut down for %(count)s round.", "The server was shut down for %(count)s rounds.", stops),
    total,
  ];
}
