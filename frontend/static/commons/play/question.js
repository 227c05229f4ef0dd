// What a player is asked, and what they know when they answer.
import { roleOf } from "../components.js";
import { h } from "../dom.js";
import { briefing, running } from "../game/wording.js";
import { _, number } from "../words.js";

export function asked({ turn }) {
  if (turn === "answer") return _("A asks for the cap to be lifted. Do you grant it?");
  if (turn === "LA") return _("Which rules hold from the next round?");
  return turn === "A" ? _("How many workers do you start?") : _("A has moved. What do you do?");
}

export function question(state) {
  const { role, round, options } = state;
  const heading = h("h2", asked(state));
  const size = number(briefing.worker_memory_gb[role === "LA" ? "A" : roleOf(role)] * state.worker_memory_factor, 2);
  const memory = briefing.has_memory ? _("A worker takes %(size)s of its %(all)s GB this round.", { size, all: number(round.memory_gb) }) : "";
  const facts = [_("The server has %(cores)s cores. A worker is a process, and can use one of them.", round), memory];
  if (role === "LA") {
    const heavy = round.moves.A ?? options[0].forecasts?.[0].moves.A;
    const values = heavy && { workers: running(heavy) };
    const assumed =
      state.turn === "LA"
        ? [...facts, heavy ? _("The points shown assume that A starts %(workers)s, but A may adapt.", values) : ""]
        : [_("A wants to run %(workers)s, and B is waiting.", values)];
    if (briefing.has_urgency) assumed.push(_("The points are for a round that is not urgent."));
    return [heading, h("p.hint", assumed.join(" "))];
  }
  const rules = round.levers.map((key) => briefing.levers[key].description);
  return [
    heading,
    h("p.hint", facts.join(" ")),
    rules.length > 0 && h("p.callout", { "data-role": "LA" }, h("strong", _("Rules in force.")), " ", rules.join(" ")),
    round.penalties.map((penalty) => h("p.callout.warning", _("A penalty holds %(role)s to %(cores)s cores.", { ...penalty, cores: number(penalty.cores) }))),
    secret(state),
    role !== "A" && h("p.callout", { "data-role": "A" }, heavyMove(state)),
  ];
}

export function heavyMove({ round: { moves }, options }) {
  // Only the forecasts tell what the rules left of A's move.
  const job = options[0].forecasts && (options.map((option) => option.forecasts[0].jobs.A).find((each) => each.workers) ?? moves.A);
  const move = job ? _("A is running %(workers)s.", { workers: running(job) }) : _("A chose %(workers)s.", { workers: running(moves.A) });
  const answer = { grant: _("LA granted the request."), refuse: _("LA refused the request.") }[moves.answer?.action];
  return [move, moves.A.asks && _("A asked for the cap to be lifted."), answer].filter(Boolean).join(" ");
}

/** What only this player knows, as a heading and a sentence. */
export function secretInWords({ role, round }) {
  if (role === "A" && round.urgency > 1) {
    return [_("This round is urgent."), _("Your points count %(times)s times, and only you know.", { times: round.urgency })];
  }
  if (roleOf(role) !== "B" || briefing.always_needs) return [];
  if (round.need) return [_("You have a job this round."), _("Only you know.")];
  return [_("You have no job this round."), _("You score nothing, but your move can still affect A.")];
}

export function secret(state) {
  const [heading, sentence] = secretInWords(state);
  return heading && h("p.callout", h("strong", heading), " ", sentence);
}
