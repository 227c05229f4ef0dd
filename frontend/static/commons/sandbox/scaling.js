// The scaling explorer: one job alone on a server, with more and more workers.
import { call, latestOnly } from "../api.js";
import { Charts } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { byId, fill, h, pageData } from "../dom.js";
import { fields, forms } from "../editor/fields.js";
import { serverPart } from "../editor/parts.js";
import { showProblems } from "../editor/problems.js";
import { _, figure, ngettext, number } from "../words.js";

const given = {
  server: { cores: 32, memory_gb: 80, when_memory_is_full: "swap" },
  actor: { name: "A", work: 3200, workers: 25, worker_memory_gb: 2, product_memory_gb: 4 },
};
const form = byId("settings");
const charts = new Charts();
byId("plots").append(charts.element);
fill(
  form,
  h("div.problems"),
  fields(forms.actor, given.actor, "actor", ["workers", "serial_fraction", "overhead", "worker_memory_gb", "product_memory_gb", "work"]),
  fields(forms.scaling, given, ""),
  h("h3", _("Server")),
  serverPart(given, "server", pageData("catalog").servers, ["cores", "memory_gb", "when_memory_is_full"]),
);

const workers = (count) => ngettext("%(count)s worker", "%(count)s workers", count);

const refresh = latestOnly(async () => {
  const { data, problems } = await call("POST", "previews/scaling", given);
  showProblems(form, problems);
  byId("results").classList.toggle("stale", !data);
  if (!data) return;
  fill(byId("findings"), findings(data).filter(Boolean).map((text) => h("li", text)));
  await charts.show(figuresOf(data));
}, byId("results"));

function findings({ points, workers: chosen, workers_that_fit: fit }) {
  const own = points.find((point) => point.workers === chosen);
  const best = points.filter((point) => point.ticks).reduce((one, other) => (!one || other.ticks < one.ticks * (1 - 1e-9) ? other : one), null);
  const values = {
    own: workers(chosen),
    ticks: figure(own.ticks),
    size: figure(own.memory_gb),
    gain: number(100 * Math.abs(own.gain), 3),
    best: best && workers(best.workers),
    least: figure(best?.ticks),
    saved: own.ticks && number(100 * (1 - best.ticks / own.ticks), 3),
    fit: workers(fit),
  };
  const oneMore = () => {
    if (own.gain === null) return _("With one more, it would never finish.");
    if (Math.abs(own.gain) < 1e-9) return _("One more saves nothing.");
    return own.gain > 0 ? _("One more saves %(gain)s% of the time.", values) : _("One more makes it %(gain)s% slower.", values);
  };
  return [
    own.ticks
      ? `${_("With %(own)s, the job takes %(ticks)s ticks and up to %(size)s GB.", values)} ${oneMore()}`
      : _("With %(own)s, the job never finishes: it needs %(size)s GB.", values),
    own.ticks && best.ticks < own.ticks * (1 - 1e-9) && _("The fastest shown is %(best)s, at %(least)s ticks. That saves %(saved)s% of the time.", values),
    fit !== null && _("Memory holds %(fit)s and the result.", values),
  ];
}

function figuresOf({ points, workers: chosen, cores, memory_gb: memory, workers_that_fit: fit }) {
  const counts = points.map((point) => point.workers);
  const x = { title: _("Workers"), range: [0, counts.at(-1)] };
  const marks = [
    { x: chosen, name: _("Yours"), colour: "A" },
    { x: cores, name: _("Cores"), colour: "B" },
    { x: fit ?? Infinity, name: _("Most that fit"), colour: "ink" },
  ].filter((mark) => mark.x <= counts.at(-1));
  const curve = (key, title, y, valueOf, own = marks) =>
    lines({ key, title, x, y, marks: own, series: [{ name: y.title, colour: "A", x: counts, y: points.map(valueOf) }] });
  const limit = memory ? [{ y: memory, name: _("Limit, %(size)s GB", { size: number(memory) }) }] : [];
  // Near a stall the loss is without bound, and would flatten the rest.
  const gains = points.map((point) => point.gain);
  const gainRange = [Math.max(-50, 100 * Math.min(0, ...gains)) - 2, 100 * Math.max(0, ...gains) + 2];
  return [
    curve("time", _("Time to finish"), { title: _("Ticks (logarithmic)"), type: "log" }, (point) => point.ticks),
    curve("gain", _("What one more worker saves"), { title: _("Time saved (%)"), range: gainRange }, (point) => point.gain && 100 * point.gain),
    curve("memory", _("Memory needed"), { title: _("Memory (GB)"), rangemode: "tozero" }, (point) => point.memory_gb, [marks[0], ...limit]),
  ];
}

form.addEventListener("edit", refresh);
form.addEventListener("submit", (event) => event.preventDefault());
refresh();
