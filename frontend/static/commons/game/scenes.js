// A lesson's rounds as scenes for the picture. They are made only of what the page has been told.
import { roleOf } from "../components.js";
import { ticksInWords } from "../picture/picture.js";
import { _, number, points } from "../words.js";
import { briefing, jobOf, oneWordFor, slowdownOf, userSeats } from "./wording.js";

/** A lever's name tells LA what to do. These say what holds, so that they do not look like buttons. */
const inForce = ({ kind, applies_to: who }) => ({ right_to_shut_down: who && _("%(who)s can shut down", { who }), forced_nice: who && _("%(who)s must be nice", { who }), more_capacity: _("A bigger server") })[kind] || undefined;

/** The server under some levers, with nobody on it. */
export function emptyServer(levers = briefing.first_levers, ownSeat = null) {
  const rules = levers.map((key) => briefing.levers[key]).map(({ drawn, name }) => ({ ...drawn, name: inForce(drawn) ?? name, short: oneWordFor(drawn.kind) }));
  const size = (key) => rules.filter((rule) => rule.kind === "more_capacity").reduce((sum, rule) => sum + rule[key], briefing.server[key]);
  const others = (seat) => (briefing.recorded?.includes(seat) ? _("%(seat)s (recorded)", { seat }) : seat);
  const jobs = userSeats().map((seat) => ({ seat, name: seat === ownSeat ? _("%(seat)s (you)", { seat }) : others(seat) }));
  const plan = briefing.line && { line: briefing.line, ticks: briefing.ticks };
  return { cores: size("cores"), memory: briefing.has_memory && !plan ? size("memory_gb") : null, rules, jobs, plan };
}

export const withSchedule = (scene, schedule) => (scene.plan && schedule?.length ? { ...scene, plan: { ...scene.plan, schedule } } : scene);

/** Where users request time, that and the wait say more than the workers do. */
const linesInAQueue = (move, second) => (briefing.asks_for_time ? [move?.requested_time && _("requests %(ticks)s", { ticks: number(move.requested_time) }), second] : undefined);

/** Nothing for a job that the queue starts at once, or where there is no queue. */
function noteInAQueue(isTurnedAway, wait) {
  if (isTurnedAway) return _("can never start");
  return wait > 0 ? _("waits %(ticks)s", { ticks: ticksInWords(wait) }) : undefined;
}

export const withJobs = (scene, more) => ({ ...scene, jobs: scene.jobs.map((job) => ({ ...job, ...more(job.seat) })) });

/** A penalty's fence, or none at all where a request has lifted the cap. */
function capOf({ penalties, moves }, seat, move = moves[seat]) {
  const isLifted = move?.asks && moves.answer?.action !== "refuse";
  return penalties.find((each) => each.role === seat)?.cores ?? (isLifted ? Number.MAX_SAFE_INTEGER : undefined);
}

/** A round that has yet to run. The workers that have been chosen wait outside. */
export function beforeTheRound({ round, role, seats, waiting_for: waitingFor }, moves = round.moves) {
  const about = (seat) => {
    const note = seat !== role && !moves[seat] && waitingFor.includes(seat) ? _("deciding…") : undefined;
    const program = seats?.[seat].is_program && { name: _("%(seat)s (program)", { seat }) };
    return { ...program, waiting: moves[seat]?.workers, cap: capOf(round, seat, moves[seat]), note, lines: linesInAQueue(moves[seat], note) };
  };
  return { ...withJobs(emptyServer(round.levers, role), about), isDown: round.server_down };
}

/** What a forecast says of the seats in `moves`. It was worked out as if this player were the first B. */
export function forecastScene(scene, forecast, moves, ownSeat) {
  const swapped = roleOf(ownSeat) === "B" ? { [ownSeat]: "B", B: ownSeat } : {};
  const about = (seat) => {
    const job = forecast.jobs[swapped[seat] ?? seat];
    if (!moves[seat] || !job) return {};
    // A job that swapping has stalled has no cores, but it has started.
    const workers = job.cores > 0 || job.memory_gb > 0 ? job.workers : 0;
    const keptOut = seat === "A" ? (forecast.kept_out ?? 0) : 0;
    if (job.is_on_demand) return { isOnDemand: true, waiting: 0, note: _("on demand") };
    const waiting = Math.max(moves[seat].workers ?? 0, (job.workers ?? 0) + keptOut) - workers;
    const heldBack = briefing.table ? _("would crash") : _("cannot start");
    const note = noteInAQueue(job.is_turned_away, job.wait) ?? (waiting && !workers && !forecast.schedule ? heldBack : undefined);
    return { workers, waiting, cores: job.cores ?? 0, memory: job.memory_gb, note, lines: linesInAQueue(moves[seat], note ?? _("starts at once")) };
  };
  const schedule = forecast.schedule?.map((slot) => ({ ...slot, name: swapped[slot.name] ?? slot.name }));
  return { ...withSchedule(withJobs(scene, about), schedule), lost: forecast.lost_cores };
}

/** How a scored round went. The round's chart makes a film or a still of it. */
export function endingOf(round, ownSeat) {
  const isDown = round.trial.heavy.reason === "shut_down";
  const about = (seat) => {
    const [job, need, score] = [jobOf(round.trial, seat), seat === "A" || round.needs[seat], round.scores[seat]];
    const isOnDemand = job?.reason === "on_demand";
    const gain = score != null && need ? `${score < 0 ? "" : "+"}${points(score)}` : null;
    if (isDown) return { waiting: round.moves[seat]?.workers, mood: seat === "A" ? "sad" : "worried", points: gain };
    const inTheQueue = noteInAQueue(job.reason === "turned_away", job.wait);
    return {
      lines: linesInAQueue(round.moves[seat], inTheQueue ?? _("starts at once")),
      workers: job.workers,
      waiting: isOnDemand ? 0 : Math.max(0, round.moves[seat].workers - job.workers),
      isOnDemand,
      cap: capOf(round, seat),
      done: need ? job.done : null,
      due: need && seat !== "A" && briefing.has_deadline ? 1 : null,
      note: need === false ? _("nothing due") : isOnDemand ? _("on demand") : inTheQueue,
      mood: need ? moodOf(round, seat, job) : "calm",
      points: gain,
    };
  };
  return { ...withSchedule(withJobs(emptyServer(round.levers, ownSeat), about), round.trial.schedule), isDown };
}

function moodOf(round, seat, job) {
  const by = (value, good, bad) => (value >= good ? "happy" : value > bad ? "worried" : "sad");
  if (briefing.is_a_race) return by(1 / slowdownOf(seat, job), 0.8, 0.55);
  if (seat !== "A" && briefing.has_deadline) return by(job.done, 0.999, 0.8);
  return by(job.cores / round.cores, 0.6, 0.3).replace("worried", "calm");
}
