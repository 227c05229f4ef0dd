// A timeline as figures. A scale has the `end` of time, `colourOf` a job, and perhaps a `top`.
import { isPlayed } from "../components.js";
import { _ } from "../words.js";
import { stacked } from "./stacked.js";

const NEGLIGIBLE = 1e-6;

const serversOf = (chart) => [chart.timeline, ...chart.extra_servers];

export const endOf = (chart) => Math.max(...serversOf(chart).map((each) => each.edges.at(-1))) || 1;

export function roundFigures(chart, hasMemory) {
  const others = jobPalette(chart.timeline.bands.filter((band) => !isPlayed(band.name)));
  const scale = { end: endOf(chart), colourOf: (band) => (isPlayed(band.name) ? band.name : others(band)) };
  const memory = hasMemory ? [memoryFigure(chart.timeline, scale)] : [];
  return [coresFigure(chart.timeline, scale), ...memory, ...extraFigures(chart, scale)];
}

export const extraFigures = (chart, scale) =>
  chart.extra_servers.map((server, index) => ({ ...coresFigure(server, scale), key: `extra-${index}`, title: _("On-demand server") }));

export const palette = (charts) => jobPalette(charts.flatMap(serversOf).flatMap((each) => each.bands));

/** The first job in a role has the role's colour. Jobs that are not named share a grey. */
export function jobPalette(jobs) {
  const colours = new Map();
  let others = 0;
  for (const { name, role } of jobs) {
    if (name === null || colours.has(name)) continue;
    colours.set(name, role && ![...colours.values()].includes(role) ? role : `series-${others++ % 8}`);
  }
  return (job) => colours.get(job.name) ?? "series-7";
}

/** A server whose jobs end early stands empty until `end`. */
function padded(timeline, end) {
  const isShort = timeline.edges.at(-1) < end;
  return {
    edges: isShort ? [...timeline.edges, end] : timeline.edges,
    pad: (values, last = 0) => (isShort ? [...values, last] : values),
  };
}

const nameOf = (band) => band.name ?? _("All others");

const sums = (rows, steps) => steps.map((_edge, step) => rows.reduce((sum, row) => sum + row[step], 0));

export function coresFigure(timeline, { end, colourOf, top }) {
  const { edges, pad } = padded(timeline, end);
  const steps = edges.slice(1);
  const flat = (name, colour, values, more) => ({ name, colour, from: values, to: values, ...more });
  const layers = timeline.bands.map((band) => flat(nameOf(band), colourOf(band), pad(band.cores)));
  if (timeline.cores_lost_to_swap.some((lost) => lost > NEGLIGIBLE)) {
    layers.push(flat(_("Lost to swapping"), "bad", pad(timeline.cores_lost_to_swap), { hatched: true }));
  }
  const busy = sums(layers.map((layer) => layer.to), steps);
  const unused = busy.map((used) => (timeline.cores - used > NEGLIGIBLE ? timeline.cores - used : 0));
  const isDown = (step) => timeline.outages.some(([from, to]) => from <= edges[step] && edges[step] < to);
  const where = (down) => unused.map((count, step) => (isDown(step) === down ? count : 0));
  if (timeline.outages.length) layers.push(flat(_("Server down"), "muted", where(true), { hatched: true }));
  layers.push(flat(_("Idle"), "idle", where(false)));
  const most = Math.max(timeline.cores, ...busy.map(Math.round));
  top ??= most * 1.04;
  const quarter = Math.round(top / 1.04) / 4;
  return stacked({ key: "cores", title: _("Who has the cores"), unit: _("Cores"), edges, layers, top, dtick: quarter % 1 ? undefined : quarter });
}

export function memoryFigure(timeline, scale) {
  const { edges, layers, peak } = sloping(timeline, scale, "memory_from_gb", "memory_to_gb");
  const limit = timeline.memory_gb;
  const top = scale.top ?? (Math.max(peak, limit ?? 0) * 1.08 || 1);
  const overflows = limit !== null && peak > limit + NEGLIGIBLE;
  return stacked({ key: "memory", title: _("Memory in use"), unit: _("Memory (GB)"), edges, layers, limit, overflows, top });
}

export function workFigure(timeline, scale) {
  const { edges, layers, peak } = sloping(timeline, scale, "work_left_from", "work_left_to", (values) => values.at(-1) ?? 0);
  return stacked({ key: "work", title: _("Work left"), unit: _("Work (core-ticks)"), edges, layers, top: scale.top ?? (peak * 1.04 || 1) });
}

function sloping(timeline, { end, colourOf }, from, to, afterwards = () => 0) {
  const { edges, pad } = padded(timeline, end);
  const layers = timeline.bands.map((band) => ({
    name: nameOf(band),
    colour: colourOf(band),
    from: pad(band[from], afterwards(band[to])),
    to: pad(band[to], afterwards(band[to])),
  }));
  const peak = Math.max(0, ...["from", "to"].flatMap((side) => sums(layers.map((layer) => layer[side]), edges.slice(1))));
  return { edges, layers, peak };
}
