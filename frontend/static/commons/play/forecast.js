// What a move would do, as the server worked it out from this player's knowledge.
import { meter, roleOf } from "../components.js";
import { h } from "../dom.js";
import { amountDone, briefing, lightSeats } from "../game/wording.js";
import { _, number, points } from "../words.js";

const range = (all) => [...new Set([Math.min(...all), Math.max(...all)].map((end) => number(end, briefing.is_a_race ? 2 : 1)))].join("–");

/** Where B always has a job, the case in which it has none is left out. */
const possible = (cases, state) => (briefing.always_needs && roleOf(state.role) !== "B" ? cases.slice(1) : cases);

export function pointsRange(option, state) {
  const text = range(possible(option.forecasts, state).map((each) => each.points));
  return text === "1" ? _("1 point") : _("%(points)s points", { points: text });
}

export function forecasts(option, state) {
  const cards = option.forecasts.map((forecast, index) => card(titles(state)[index], forecast, state, roleOf(state.role) === "B" ? state.round.need : index > 0));
  const refused = option.if_refused.length > 0 && _("That is if LA grants it. If LA refuses, you get %(points)s points.", { points: range(possible(option.if_refused, state)) });
  return [h("div.forecasts", possible(cards, state)), refused && h("p.hint", refused)];
}

function titles({ role }) {
  const isAlone = lightSeats().length === 1;
  if (roleOf(role) === "B") return isAlone ? [_("What will happen")] : [_("If the other Bs stay away"), _("If they all do as you")];
  if (!isAlone) return [_("If the Bs stay away"), _("If every B has a job")];
  return [_("If B stays away"), briefing.always_needs ? _("If B does its best") : _("If B has a job")];
}

function card(title, forecast, state, hasJob) {
  const isOver = forecast.memory_size_gb !== null && forecast.memory_gb > forecast.memory_size_gb;
  const memory = _("%(used)s of %(size)s GB", { used: number(forecast.memory_gb, 0), size: number(forecast.memory_size_gb) });
  const isLight = roleOf(state.role) === "B";
  const progress = (role) => {
    const { done, ticks } = forecast.jobs[role];
    const values = { role: role === "B" && isLight ? state.role : role, done: amountDone(role, done), ticks: number(ticks ?? 0) };
    if (role === "B" && !hasJob) return h("div", h("p", _("%(role)s has no job", values)), meter(0, role));
    if (briefing.is_a_race && ticks) return h("p", _("%(role)s is done after %(ticks)s ticks", values));
    return h("div", h("p", _("%(role)s gets %(done)s done", values)), meter(done, role));
  };
  const penalised = state.role === "LA" ? [] : forecast.penalised.filter((who) => who === roleOf(who));
  return h(
    "div.forecast",
    h("p.muted", title),
    h("p.points", _("%(points)s points", { points: points(forecast.points) })),
    progress("A"),
    progress("B"),
    briefing.has_memory && h(isOver ? "p.over-limit" : "p.muted", memory),
    penalised.map((who) => h("p.over-limit", _("%(role)s is penalised next round", { role: who === "B" && isLight ? state.role : who }))),
  );
}
