// What a move would do, as the server worked it out from this player's knowledge.
import { meter } from "../components.js";
import { h } from "../dom.js";
import { _, number, percent, points } from "../words.js";

export function pointsRange(option) {
  const all = option.forecasts.map((forecast) => forecast.points);
  const ends = new Set([Math.min(...all), Math.max(...all)].map((end) => number(end)));
  return _("%(points)s points", { points: [...ends].join("–") });
}

export function forecasts(option, state) {
  const titles = state.role === "B" ? [_("What will happen")] : [_("If B stays away"), _("If B has a job")];
  const cards = option.forecasts.map((forecast, index) => card(titles[index], forecast, state));
  return h("div.forecasts", cards);
}

function card(title, forecast, state) {
  const isOver = forecast.memory_size_gb !== null && forecast.memory_gb > forecast.memory_size_gb;
  const values = { used: number(forecast.memory_gb, 0), size: number(forecast.memory_size_gb) };
  const memory = forecast.memory_size_gb ? _("%(used)s of %(size)s GB", values) : _("%(used)s GB", values);
  const progress = (role) => {
    const { done, workers } = forecast.jobs[role];
    const counts = role === "A" || (state.role === "B" ? state.round.need : workers > 0);
    const text = counts ? _("%(role)s gets %(done)s done", { role, done: percent(done) }) : _("B has no job");
    return h("div", h("p", text), meter(counts ? done : 0, role));
  };
  return h(
    "div.forecast",
    h("p.muted", title),
    h("p.points", _("%(points)s points", { points: points(forecast.points) })),
    progress("A"),
    progress("B"),
    h(isOver ? "p.over-limit" : "p.muted", memory),
    state.role !== "LA" && forecast.penalised.map((role) => h("p.over-limit", _("%(role)s is penalised next round", { role }))),
  );
}
