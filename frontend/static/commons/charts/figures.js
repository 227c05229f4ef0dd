// A timeline as figures: stacked layers, each with a value at both ends of every step.
import { _ } from "../words.js";

const NEGLIGIBLE = 1e-6;

export function figuresOf(chart) {
  const { timeline, extra_servers: extraServers } = chart;
  const end = Math.max(...[timeline, ...extraServers].map((each) => each.edges.at(-1))) || 1;
  const colourOf = palette([timeline, ...extraServers].flatMap((each) => each.bands));
  return [
    { key: "cores", title: _("Who has the cores"), ...cores(timeline, end, colourOf) },
    { key: "memory", title: _("Memory in use"), ...memory(timeline, end, colourOf) },
    ...extraServers.map((server, index) => ({
      key: `extra-${index}`,
      title: _("On-demand server"),
      ...cores(server, end, colourOf),
    })),
  ];
}

/** The first job in a role has the role's colour. */
function palette(bands) {
  const colours = new Map();
  let others = 0;
  for (const { name, role } of bands) {
    const ownsRoleColour = role && ![...colours.values()].includes(role);
    colours.set(name, ownsRoleColour ? role : `series-${name === null ? 7 : others++ % 8}`);
  }
  return (band) => colours.get(band.name);
}

/** A server whose jobs end early stands empty until `end`. */
function padded(timeline, end) {
  const isShort = timeline.edges.at(-1) < end;
  return {
    edges: isShort ? [...timeline.edges, end] : timeline.edges,
    pad: (values) => (isShort ? [...values, 0] : values),
  };
}

const nameOf = (band) => band.name ?? _("All others");

const sums = (rows, steps) => steps.map((_edge, step) => rows.reduce((sum, row) => sum + row[step], 0));

function cores(timeline, end, colourOf) {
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
  if (timeline.outages.length) layers.push(flat(_("Shut down"), "muted", where(true), { hatched: true }));
  layers.push(flat(_("Idle"), "idle", where(false)));
  const most = Math.max(timeline.cores, ...busy.map(Math.round));
  return { unit: _("Cores"), edges, layers, top: most * 1.04, dtick: most % 4 ? undefined : most / 4 };
}

function memory(timeline, end, colourOf) {
  const { edges, pad } = padded(timeline, end);
  const layers = timeline.bands.map((band) => ({
    name: nameOf(band),
    colour: colourOf(band),
    from: pad(band.memory_from_gb),
    to: pad(band.memory_to_gb),
  }));
  const peak = Math.max(0, ...sums(layers.map((layer) => layer.to), edges.slice(1)));
  const limit = timeline.memory_gb;
  return {
    unit: _("Memory (GB)"),
    edges,
    layers,
    limit,
    overflows: limit !== null && peak > limit + NEGLIGIBLE,
    top: Math.max(peak, limit ?? 0) * 1.08 || 1,
  };
}
