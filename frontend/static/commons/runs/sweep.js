// A sweep's results: lines over one parameter, and a heat map or lines over two.
import { Charts } from "../charts/chart.js";
import { heatMap } from "../charts/heat.js";
import { lines } from "../charts/lines.js";
import { jobPalette } from "../charts/timeline.js";
import { table } from "../components.js";
import { h } from "../dom.js";
import { parametersOf } from "../editor/parameters.js";
import { _, figure } from "../words.js";
import { MEASURES } from "./measures.js";

const MOST_LINES = 8;

export function sweepView(display, scenario) {
  const axes = display.parameters.map((path, index) => axisOf(path, display.grid[index], scenario));
  const measures = measuresOf(display, scenario, axes.length === 1);
  const cells = Object.values(display.measures).flat();
  const hasSeeds = cells.some((cell) => cell && cell[1] !== cell[2]);
  const notes = [
    hasSeeds && h("p.hint", _("Each value is the mean over the seeds. Bars and brackets go from the least to the most.")),
    cells.includes(null) && h("p.hint", _("There is a gap where a job did not finish, or where the settings contradict each other.")),
    display.errors.map((error) => h("p.callout.warning", error)),
  ];
  if (!measures.length) return h("section.card.stack", notes);
  if (!axes.length) {
    const row = ({ title, parts: [{ cells: [cell] }] }) => [title, ...(cell ?? [null, null, null]).map(figure)];
    return h("section.card.stack", table([[""], [_("Mean"), true], [_("Least"), true], [_("Most"), true]], measures.map(row)), notes.slice(1));
  }

  const charts = new Charts();
  const draw = () => {
    const measure = measures[picked.selectedIndex];
    charts.show([axes.length === 2 && style.value === "heat" ? heat(axes, measure) : curves(axes, measure, hasSeeds)]);
  };
  const picked = h("select", { id: "measure", onchange: draw }, measures.map((each) => h("option", each.title)));
  const style = h("select", { id: "style", onchange: draw }, h("option", { value: "heat" }, _("Heat map")), h("option", { value: "lines" }, _("Lines")));
  const labelled = (select, label) => h("div.field", h("label", { for: select.id }, label), select);
  const canBeLines = axes.length === 2 && axes[1].values.length <= MOST_LINES;
  draw();
  return h("section.card.stack.tall", h("div.fields", labelled(picked, _("Show")), canBeLines && labelled(style, _("As"))), charts.element, notes);
}

function axisOf(path, values, scenario) {
  const parameter = parametersOf(scenario).find((each) => each.path === path);
  const named = values.map((value) => parameter?.choices[value]?.split(":")[0] ?? value);
  const ratios = values.slice(1).map((value, at) => value / values[at]);
  const isByRatio = values.length > 3 && values[0] > 0 && Math.min(...ratios) > 1.3 && values.at(-1) / values[0] > 30;
  const type = named.some((value) => typeof value === "string") ? "category" : isByRatio ? "log" : "linear";
  return { title: parameter?.title ?? path, values: named, type };
}

/** With `jobsTogether`, one measure holds a line for each job. */
function measuresOf({ measures }, scenario, jobsTogether) {
  const colourOf = jobPalette(scenario.actors);
  const jobs = scenario.actors.filter((job) => `slowdown:${job.name}` in measures);
  const ofJobs = (key, together, alone, unit) => {
    const part = (job) => ({ name: job.name, colour: colourOf(job), cells: measures[`${key}:${job.name}`] });
    if (jobsTogether) return jobs.length ? [{ title: together, unit, parts: jobs.map(part) }] : [];
    return jobs.map((job) => ({ title: alone(job), unit, parts: [part(job)] }));
  };
  const overall = ([key, title]) => ({ title, unit: title, parts: [{ name: title, colour: "LA", cells: measures[key] }] });
  return [
    ...ofJobs("slowdown", _("Slowdown of each job"), (job) => _("Slowdown of %(name)s", job), _("Slowdown (times as long)")),
    ...ofJobs("finished_at", _("Finish time of each job"), (job) => _("Finish time of %(name)s", job), _("Finished at (tick)")),
    ...Object.entries(MEASURES).filter(([key]) => key in measures).map(overall),
  ];
}

/** The second axis changes fastest in a measure's cells. */
const rowsOf = (cells, second) => second.values.map((_value, j) => cells.filter((_cell, at) => at % second.values.length === j));

function heat([x, y], { title, unit, parts: [{ cells }] }) {
  const rows = rowsOf(cells, y).map((row) => row.map((cell) => cell?.[0] ?? null));
  return heatMap({ key: "heat", title, unit, x, y, rows });
}

function curves([{ values, ...x }, second], { title, unit, parts }, hasSeeds) {
  const byValue = (cells, j) => ({ name: `${second.title} = ${figure(second.values[j])}`, colour: `series-${j}`, cells });
  const order = [...values.keys()].sort((one, other) => (x.type === "category" ? 0 : values[one] - values[other]));
  const series = (second ? rowsOf(parts[0].cells, second).map(byValue) : parts).map(({ cells, ...naming }) => {
    const [y, low, high] = [0, 1, 2].map((which) => order.map((at) => cells[at]?.[which] ?? null));
    return { ...naming, x: order.map((at) => values[at]), y, ...(hasSeeds && { low, high }) };
  });
  return lines({ key: "lines", title, x, y: { title: unit, rangemode: "tozero" }, series, hasPoints: true });
}
