// Cores and memory by user, over the span. A silence is hatched, and never drawn as idle.
import { Charts } from "../charts/chart.js";
import { asText, colour, dashed, dashedKey, layout, shortened, swatch, wash } from "../charts/plotly.js";
import { table } from "../components.js";
import { byId } from "../dom.js";
import { _, dateAndTime, number } from "../words.js";
import { OTHERS, tokenOf } from "./colours.js";

const DAY = 86400;
const HATCHED = { shape: "/", size: 8, solidity: 0.14, fgopacity: 0.5 };

const charts = new Charts();
byId("plots").append(charts.element);

// Plotly knows no time zones, so it is given this device's wall clock.
const onTheClock = (time) => new Date(1000 * time - 60000 * new Date(1000 * time).getTimezoneOffset()).toISOString().slice(0, 23).replace("T", " ");
const fromTheClock = (text) => new Date(text.length > 10 ? text.replace(" ", "T").padEnd(16, ":00") : `${text}T00:00`) / 1000;

export async function showPlots({ plots, changes }, span) {
  const named = plots.layers.map((layer) => ({ ...layer, name: layer.name ?? _("All others"), token: layer.name === null ? OTHERS : tokenOf(layer.name) }));
  const layersOf = (key) => named.map(({ name, token, [key]: values }) => ({ name, token, values }));
  const system = plots.used_gb.map((used, step) => Math.max(0, used - named.reduce((sum, layer) => sum + layer.memory_gb[step], 0)));
  const isEmpty = !plots.step_starts.length;
  byId("nothing-to-plot").hidden = !isEmpty;
  byId("span").hidden = isEmpty;
  if (isEmpty) return charts.show([]);
  await charts.show([
    figure("cores", _("Who has the cores"), _("Cores"), layersOf("cores"), plots.cores, plots, changes),
    figure("memory", _("Memory in use"), "GB", [...layersOf("memory_gb"), { name: _("The system"), token: "idle", values: system }], plots.memory_gb, plots, changes),
  ]);
  for (const plot of charts.element.querySelectorAll(".js-plotly-plot")) {
    plot.removeAllListeners("plotly_relayout");
    plot.on("plotly_relayout", ({ "xaxis.range[0]": from, "xaxis.range[1]": to }) => from && to && span.set(fromTheClock(to) - fromTheClock(from), fromTheClock(to)));
  }
  return undefined;
}

/** The corners of the steps, as `[time, step]`. Around a silence, the step is null. */
function corners({ step_starts: starts, step_ends: ends, silences }) {
  let before = -Infinity;
  return starts.flatMap((start, step) => {
    const isLast = step === starts.length - 1 || silences.some(([from, to]) => from < starts[step + 1] && to > ends[step] && to > start + 1);
    const [from, to] = [Math.max(start, before), Math.max(isLast ? ends[step] : starts[step + 1], before)];
    before = to;
    return [[from, step], [to, step], ...(isLast && step < starts.length - 1 ? [[to, null], [starts[step + 1], null]] : [])];
  });
}

function figure(key, title, unit, layers, sizes, plots, changes) {
  const { start, end, silences, step_starts: starts } = plots;
  const size = sizes.at(-1);
  const top = 1.06 * Math.max(1, ...sizes, ...starts.map((_start, step) => layers.reduce((sum, layer) => sum + layer.values[step], 0)));
  const limit = size && { y: size, colour: "line-strong", name: key === "cores" ? _("Cores in all: %(count)s", { count: number(size) }) : _("Limit, %(size)s GB", { size: number(size, 0) }) };
  const marks = [limit, ...changes.map(({ time, rule }) => ({ x: onTheClock(time), colour: "LA", name: _("Applied: %(rule)s", { rule }) }))].filter(Boolean);
  const plot = () => {
    const points = corners(plots);
    const x = points.map(([time]) => onTheClock(time));
    let totals = points.map(() => 0);
    const area = ({ name, token, values }, at) => {
      const own = points.map(([, step]) => (step === null ? null : values[step]));
      totals = totals.map((below, point) => below + (own[point] ?? 0));
      const hovertemplate = own.map((value) => (value === null ? `${asText(_("No samples"))}<extra></extra>` : "%{customdata:,.1~f}"));
      return { type: "scatter", mode: "lines", name: asText(shortened(name, 24)), x, y: totals, customdata: own, hovertemplate, fill: at ? "tonexty" : "tozeroy", line: { width: 0, color: colour(token), simplify: false }, fillcolor: wash(token) };
    };
    const silent = {
      type: "scatter",
      mode: "none",
      x: silences.flatMap(([from, to]) => [...[from, from, to, to].map(onTheClock), null]),
      y: silences.flatMap(() => [0, top, top, 0, null]),
      fill: "toself",
      fillcolor: "rgba(0,0,0,0)",
      fillpattern: { ...HATCHED, fgcolor: colour("line-strong"), bgcolor: colour("card") },
      hoverinfo: "skip",
    };
    // Plotly names months in English only.
    const tickformat = end - start <= 600 ? "%H:%M:%S" : end - start <= DAY ? "%H:%M" : end - start < 5 * DAY ? "%m-%d %H:%M" : "%Y-%m-%d";
    const canDrag = matchMedia("(pointer: fine)").matches;
    const time = { title: canDrag ? _("Drag across the plot to pick a span") : "", type: "date", range: [start, end].map(onTheClock), tickformat, hoverformat: "%Y-%m-%d %H:%M", nticks: innerWidth < 600 ? 3 : 8, fixedrange: !canDrag };
    return { traces: [...layers.map(area), silent], layout: { ...layout(time, { title: unit, range: [0, top] }), shapes: marks.map(dashed), dragmode: canDrag && "zoom" } };
  };
  return {
    key,
    title,
    height: "15rem",
    legend: [...layers.map((layer) => swatch(layer.name, layer.token)), ...(silences.length ? [swatch(_("No samples"), "line-strong", true)] : []), ...marks.map(dashedKey)],
    plot,
    numbers: () => table([[_("Time")], ...layers.map((layer) => [layer.name, true])], starts.map((time, step) => [dateAndTime(new Date(1000 * time)), ...layers.map((layer) => number(layer.values[step]))]).reverse()),
  };
}
