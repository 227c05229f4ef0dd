// What a player is asked, and what they know when they answer.
import { roleOf } from "../components.js";
import { h } from "../dom.js";
import { briefing, running } from "../game/wording.js";
import { coresInWords, ticksInWords } from "../picture/picture.js";
import { _, number } from "../words.js";

export function asked({ turn }) {
  if (turn === "answer") return _("A asks you to lift the cap. Do you?");
  if (turn === "LA") return _("Change a rule?");
  if (briefing.asks_for_time) return _("Your job needs %(ticks)s. How many do you request?", { ticks: ticksInWords(briefing.time_alone[roleOf(turn)]) });
  return _("How many workers do you start?");
}

export const hasNoJob = ({ role, round }) => roleOf(role) === "B" && round.need === false;

export function secretInWords(state) {
  const { role, round } = state;
  if (role === "A" && round.urgency > 1) return _("Urgent! Your points count %(times)s times.", { times: round.urgency });
  if (roleOf(role) !== "B" || briefing.always_needs) return "";
  if (hasNoJob(state)) return _("You have nothing due this round.");
  if (!briefing.has_deadline) return _("You have a job this round.");
  return briefing.table ? _("Your report is due!") : _("Your report is due! It needs %(cores)s.", { cores: coresInWords(briefing.work.B / briefing.ticks) });
}

export function secret(state) {
  const text = secretInWords(state);
  return text && h("p.secret", h("span", _("Secret")), " ", text);
}

export function heavyMove({ round: { moves } }) {
  return [moves.A.requested_time ? _("A requested %(ticks)s.", { ticks: ticksInWords(moves.A.requested_time) }) : _("A chose %(workers)s.", { workers: running(moves.A) }), answerToHeavy(moves)].filter(Boolean).join(" ");
}

const answerToHeavy = (moves) => ({ grant: _("LA lifted A’s cap."), refuse: _("LA refused to lift A’s cap.") })[moves.answer?.action];

/** The one fact about this round that matters most, for as long as no move is picked. */
export function factBeforeAMove({ role, round, hints }) {
  const [penalty] = round.penalties;
  if (penalty) return _("A penalty holds %(role)s to %(cores)s.", { role: penalty.role, cores: coresInWords(penalty.cores) });
  if (role !== "A" && (round.moves.answer || round.moves.A.nice)) return answerToHeavy(round.moves) ?? _("A’s workers give way (nice %(nice)s).", round.moves.A);
  const size = number(briefing.worker_memory_gb[roleOf(role)] * round.worker_memory_factor, 2);
  if (briefing.has_memory && hints === "none") return _("Each worker needs %(size)s GB. The server has %(all)s GB.", { size, all: number(round.memory_gb) });
  if (briefing.has_memory && briefing.memory_varies && round.number > 1) return _("This round, each worker needs %(size)s GB of memory.", { size });
  if (briefing.asks_for_time && role !== "A") return _("You start early only if your request fits in a gap.");
  return hints === "none" ? "" : _("Pick a number, and watch the server.");
}
