// One simulation, or a few side by side on the same scales.
import { bars } from "../charts/bars.js";
import { Charts } from "../charts/chart.js";
import { gantt } from "../charts/gantt.js";
import { lines } from "../charts/lines.js";
import { coresFigure, endOf, extraFigures, memoryFigure, palette, workFigure } from "../charts/timeline.js";
import { table } from "../components.js";
import { fill, h, pageData } from "../dom.js";
import { _, figure, number, percent } from "../words.js";
import { MEASURES } from "./measures.js";

const MOST_BARS = 10;
const FIGURES = ["duration", "cost", "jain_index", "utilisation", "idle_while_wanted", "peak_memory_gb"];
// A job that can never finish cuts these short.
const NEED_AN_END = ["duration", "cost", "jain_index", "idle_while_wanted"];

const words = pageData("words");

export class Simulations {
  #charts = new Charts();
  #summary = h("div.stack.summary");
  #jobs = h("section.card.stack.snug", { id: "jobs" });
  element = h("div.stack", { hidden: true }, this.#summary, h("section.card", this.#charts.element), this.#jobs);

  /** Each run is `{name, display}`. One that is under way has a chart and no summary. */
  show(runs) {
    const done = runs.filter((run) => run.display.summary);
    this.element.hidden = false;
    this.#summary.hidden = this.#jobs.hidden = !done.length;
    this.#charts.element.dataset.columns = runs.length;
    if (done.length) {
      fill(this.#summary, done.map((run) => warning(run, done.length > 1)), done.length > 1 ? figureTable(done) : figureCards(done[0]));
      fill(this.#jobs, jobs(done));
    }
    return this.#charts.show(figuresOf(runs));
  }
}

function figuresOf(runs) {
  const charts = runs.map((run) => run.display.chart);
  const colourOf = palette(charts);
  const end = Math.max(...charts.map(endOf));
  // Each maker is called twice: to learn how far its scale must reach, and to draw to the furthest.
  const row = (make) => {
    const top = Math.max(...runs.map((run) => make(run.display, { end, colourOf }).top));
    return runs.map((run, index) => named(make(run.display, { end, colourOf, top }), index));
  };
  const named = (made, index) => (runs.length > 1 ? { ...made, key: `${made.key}-${index}`, of: runs[index].name } : made);
  const ofTimeline = [coresFigure, memoryFigure, workFigure].map((make) => (display, scale) => make(display.chart.timeline, scale));
  const areDone = runs.every((run) => run.display.summary);
  const isQueued = areDone && anyHasAQueue(runs);
  const ofDone = isQueued ? [queueFigure, ...ofTimeline, slowdownFigure, costFigure] : [...ofTimeline, finishFigure, slowdownFigure, costFigure];
  const extras = charts.flatMap((chart, index) => extraFigures(chart, { end, colourOf }).map((each) => named(each, index)));
  return [...(areDone ? ofDone : ofTimeline).flatMap(row), ...extras];
}

const anyHasAQueue = (runs) => runs.some((run) => run.display.summary.actors.some((job) => job.requested_time));

function queueFigure({ summary }, scale) {
  const title = ofTheFirst(_("Who waits and who runs"), summary, summary.actors.length);
  // A run that an earlier release stored has no `started_at`. It had no queue either.
  const withStart = (job) => ({ ...job, started_at: job.started_at ?? (job.fraction_done > 0 ? job.start : null) });
  const jobs = summary.actors.map(withStart).sort((one, other) => one.start - other.start);
  return gantt({ key: "queue", title, jobs, ...scale });
}

function jobBars({ actors }, colourOf, span) {
  return actors.slice(0, MOST_BARS).map((job) => ({ name: job.name, colour: colourOf(job), ...span(job) }));
}

const ofTheFirst = (title, { actor_count: count }, shown = MOST_BARS) =>
  count > shown ? _("%(title)s, the first %(count)s jobs", { title, count: shown }) : title;

function finishFigure({ summary }, { end, colourOf }) {
  const shown = jobBars(summary, colourOf, (job) => ({ from: job.start, to: job.finished_at }));
  const x = { title: _("Finished at (tick)"), range: [0, end * 1.18] };
  return bars({ key: "finish", title: ofTheFirst(_("Finish times"), summary), x, jobs: shown });
}

function slowdownFigure({ summary }, { colourOf, top }) {
  const shown = jobBars(summary, colourOf, (job) => ({ to: job.slowdown }));
  top ??= 1.18 * Math.max(1, ...shown.map((job) => job.to));
  const x = { title: _("Slowdown (times as long)"), range: [0, top] };
  const marks = [{ x: 1, name: _("A core for each worker") }];
  return bars({ key: "slowdown", title: ofTheFirst(_("Slowdown"), summary), x, jobs: shown, marks, top });
}

function costFigure({ summary }, { end, top }) {
  const [x, y] = [0, 1].map((at) => summary.cost_so_far.map((corner) => corner[at]));
  top ??= 1.06 * Math.max(...y) || 1;
  return lines({
    key: "cost",
    title: _("Cost so far"),
    x: { title: _("Time (ticks)"), range: [0, end] },
    y: { title: _("Cost (points)"), range: [1.06 * Math.min(0, ...y), top] },
    series: [{ name: _("Cost"), colour: "LA", x, y }],
    top,
  });
}

function valueOf(summary, key) {
  if (summary.is_stuck && NEED_AN_END.includes(key)) return "–";
  return key === "utilisation" ? percent(summary[key]) : figure(summary[key]);
}

const figureCards = ({ display }) =>
  h("dl.figures", FIGURES.map((key) => h("div.card", h("dt.hint", MEASURES[key]), h("dd.points", valueOf(display.summary, key)))));

function figureTable(runs) {
  const row = (title, value) => [title, ...runs.map((run) => value(run.display.summary))];
  const names = [...new Set(runs.flatMap((run) => run.display.summary.actors.map((job) => job.name)))].slice(0, 4);
  const slowdown = (name) => (summary) => figure(summary.actors.find((job) => job.name === name)?.slowdown);
  const rows = [
    ...names.map((name) => row(_("Slowdown of %(name)s", { name }), slowdown(name))),
    ...FIGURES.map((key) => row(MEASURES[key], (summary) => valueOf(summary, key))),
  ];
  return h("section.card.comparison", table([[""], ...runs.map((run) => [run.name, true])], rows));
}

function warning({ name, display: { summary } }, isOneOfSeveral) {
  if (!summary.unfinished_count) return null;
  const counts = { unfinished: number(summary.unfinished_count), all: number(summary.actor_count) };
  const first = summary.actors.find((job) => job.finished_at === null);
  return h(
    "p.callout.warning",
    isOneOfSeveral && [h("strong", name), " "],
    _("%(unfinished)s of %(all)s jobs did not finish.", counts),
    first && [" ", h("bdi", first.name), `: ${words.job[first.status]}.`],
  );
}

function jobs(runs) {
  const isQueued = anyHasAQueue(runs);
  const row = (job) => [
    [h("bdi", job.name), job.finished_at === null && h("span.hint", `${percent(job.fraction_done)} · ${words.job[job.status]}`)],
    number(job.workers),
    number(job.nice),
    ...(isQueued ? [figure(job.started_at == null ? null : job.started_at - job.start)] : []),
    figure(job.finished_at),
    figure(job.slowdown),
  ];
  const one = ({ name, display: { summary } }) => [
    runs.length > 1 && h("h3", name),
    table([[_("Job")], [_("Workers"), true], [_("Nice"), true], ...(isQueued ? [[_("Waited"), true]] : []), [_("Finished at"), true], [_("Slowdown"), true]], summary.actors.map(row)),
    summary.actor_count > summary.actors.length &&
      h("p.hint", _("These are the first %(shown)s of %(all)s. The exports have them all.", { shown: summary.actors.length, all: number(summary.actor_count) })),
  ];
  return [
    h("h2", _("Jobs")),
    h("p.hint", _("Workers and nice are as the policies left them. Slowdown is how many times longer a job took than with a core for each worker that it asked for.")),
    runs.map(one),
  ];
}
