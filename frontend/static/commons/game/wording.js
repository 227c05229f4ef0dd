// Roles, moves and results in words.
import { pageData } from "../dom.js";
import { _, listOf, ngettext, number, percent } from "../words.js";

export const ROLES = ["A", "B", "LA"];
export const briefing = pageData("briefing");

export const roleTitle = (role) =>
  ({ A: _("the heavy user"), B: _("the light user"), LA: _("the administrator") })[role];

export const goal = (role) =>
  ({
    A: _("Get as much of your long job done as you can."),
    B: _("When you have a job, get all of it done."),
    LA: _("Keep both users content, at the lowest price."),
  })[role];

const seatName = (seat) => seat.name ?? _("Bot");

export const roundOf = (round) =>
  _("Round %(number)s of %(rounds)s", { number: round.number, rounds: briefing.rounds });

export const workers = (count) => ngettext("%(count)s worker", "%(count)s workers", count);

export const running = (job) =>
  job.nice ? _("%(workers)s at nice %(nice)s", { workers: workers(job.workers), nice: job.nice }) : workers(job.workers);

export function moveInWords(choice) {
  const rule = briefing.levers[choice.lever]?.name;
  return {
    run() {
      if (!choice.workers) return _("Stay away");
      return choice.asks ? _("%(workers)s, asking for more", { workers: running(choice) }) : running(choice);
    },
    on_demand: () => _("Go on demand"),
    shut_down: () => _("Shut down"),
    keep: () => _("No change"),
    switch_on: () => _("Add rule: %(rule)s", { rule }),
    switch_off: () => _("Lift rule: %(rule)s", { rule }),
  }[choice.action]();
}

export function priceOf(lever) {
  const values = { price: number(lever.price, 2), use: number(lever.price_per_use, 2) };
  if (lever.price_per_use) return _("Costs %(price)s a round, and %(use)s for each use.", values);
  return lever.price ? _("Costs %(price)s a round.", values) : _("Free.");
}

export const rulesInForce = (round) =>
  round.levers.length
    ? _("Rules: %(rules)s", { rules: round.levers.map((key) => briefing.levers[key].name).join(" · ") })
    : _("No rules in force");

export const waitingFor = (state) =>
  _("Waiting for %(players)s", {
    players: listOf(state.waiting_for.map((role) => `${seatName(state.seats[role])} (${role})`)),
  });

/** Why a role scored what it did. */
export function why(round, role) {
  if (round.trial.heavy.reason === "shut_down") return _("B shut the server down, so nobody scored.");
  if (role === "LA") return administratorsReason(round);
  if (role === "B" && round.need === false) {
    const crowded = round.trial.light.reason !== "on_demand" && round.trial.light.workers;
    return crowded
      ? _("Had no job, so there was nothing to score. The workers only took up room.")
      : _("Had no job, so there was nothing to score.");
  }
  const job = role === "A" ? round.trial.heavy : round.trial.light;
  const { workers: asked = 0, nice = 0 } = round.moves[role] ?? {};
  return [
    job.workers > 0 && job.workers < asked && job.reason !== "capped" && _("A cap let only %(workers)s run.", { workers: workers(job.workers) }),
    job.workers > 0 && job.nice > nice && _("Nice was forced to %(nice)s.", job),
    jobsReason(round, role),
    role === "A" && round.urgency > 1 && _("The round was urgent, so it counts %(times)s times.", { times: round.urgency }),
    job.fee > 0 && _("Asking for more cost %(fee)s.", { fee: number(job.fee, 2) }),
  ]
    .filter(Boolean)
    .join(" ");
}

function jobsReason({ trial, memory_gb: memory }, role) {
  const [job, other] = role === "A" ? [trial.heavy, trial.light] : [trial.light, trial.heavy];
  const values = {
    done: percent(job.done),
    own: running(job),
    others: running(other),
    other: role === "A" ? "B" : "A",
    peak: number(trial.peak_memory_gb, 0),
    memory: number(memory),
  };
  return {
    finished: () => _("Finished the job with %(own)s.", values),
    on_demand: () => _("Got %(done)s done on the on-demand server.", values),
    sat_out: () => _("Started no workers, so nothing got done.", values),
    killed: () => _("Was killed as the largest job when memory ran out.", values),
    locked_out: () => _("Got %(done)s done: the job had to wait for memory.", values),
    swapping: () =>
      job.done
        ? _("Got %(done)s done: %(peak)s GB did not fit in %(memory)s GB, and swapping slowed everyone.", values)
        : _("Got nothing done: %(peak)s GB did not fit in %(memory)s GB, and swapping brought the server to a halt.", values),
    core_capped: () => _("Got %(done)s done: a cap on cores held the job back.", values),
    capped: () => _("Got %(done)s done: the cap let only %(own)s run.", values),
    few_workers: () => _("Got %(done)s done: %(own)s cannot do more in one round.", values),
    reserved: () => _("Got %(done)s done: the other cores were reserved for %(other)s.", values),
    crowded: () => _("Got %(done)s done: %(own)s shared the cores with %(other)s’s %(others)s.", values),
    server_too_small: () => _("Got %(done)s done: the server has no more cores.", values),
  }[job.reason]();
}

function administratorsReason({ need, trial }) {
  const values = { price: number(trial.price, 2) };
  if (need === null && !trial.price) return _("The mean score of the users who had work.");
  if (need === null) return _("The mean score of the users who had work, less %(price)s for the rules.", values);
  if (!trial.price) return need ? _("The mean of A’s and B’s scores.") : _("A’s score, since only A had work.");
  return need
    ? _("The mean of A’s and B’s scores, less %(price)s for the rules.", values)
    : _("A’s score, since only A had work, less %(price)s for the rules.", values);
}
