// A server with a batch queue, drawn as cores over time. Each job is a box.
//
// A plan has the `ticks` that it spans, and the `line` of jobs that come, each with its `name`,
// `cores` and `ticks`. Once it is known, it also has the `schedule`, which is drawn as far as `now`.
import { isPlayed } from "../components.js";
import { _, number } from "../words.js";
import { svg } from "./art.js";

const WIDTH = 360;
const PLOT = { x: 6, y: 6, width: 348, height: 84 };
const AXIS = 15;
// Beneath the drawing come the picture's caption, and then a key.
const CAPTION = 20;
const KEY = 26;
const BOTTOM = 2 * PLOT.y + PLOT.height + AXIS;
const GAP_IN_LINE = 7;

const styleOf = (name) => `--role: var(--${isPlayed(name) ? name : "series-7"})`;

const text = (style, x, y, words) => svg(`text.${style}`, { x, y }, words);

export function drawPlan({ line, schedule, ticks, now = ticks }, cores) {
  const content = schedule ? [axis(ticks), boxes(schedule, cores, ticks, now), key()] : waitingLine(line, cores);
  return svg("svg.machine.queue-plan", { viewBox: `0 0 ${WIDTH} ${BOTTOM + CAPTION + KEY}` }, content);
}

function box(name, { x, y, width, height }, isNamed = true) {
  const label = isNamed && width > 9 && height > 11 && text("name", x + width / 2, y + height / 2 + 4, [...name].slice(0, Math.max(1, width / 8)).join(""));
  return svg("g", { style: styleOf(name) }, svg("rect.job", { x, y, width, height, rx: 3 }), label);
}

/** The first in line stands on the left. Their sizes are to scale with each other. */
function waitingLine(line, cores) {
  const scale = (PLOT.width - GAP_IN_LINE * (line.length - 1)) / line.reduce((sum, job) => sum + job.ticks, 0);
  let x = PLOT.x;
  const one = (job) => {
    const [width, height] = [job.ticks * scale, PLOT.height * Math.min(1, job.cores / cores)];
    const drawn = [box(job.name, { x, y: PLOT.y + PLOT.height - height, width, height }), text("tick", x + width / 2, BOTTOM - 6, number(job.ticks, 0))];
    x += width + GAP_IN_LINE;
    return drawn;
  };
  return [line.map(one), text("key", PLOT.x, BOTTOM + CAPTION + 15, _("In line from the left, with the ticks that each job needs"))];
}

function axis(ticks) {
  const marks = [0, 1, 2, 3, 4].map((fifth) => text(fifth ? "tick" : "key", PLOT.x + (PLOT.width * fifth) / 5, BOTTOM - 2, number((ticks * fifth) / 5, 0)));
  return [svg("rect.chassis", { x: 1, y: 1, width: WIDTH - 2, height: PLOT.height + 2 * PLOT.y - 2, rx: 8 }), svg("rect.idle", PLOT), marks, text("last", WIDTH - PLOT.x, BOTTOM - 2, _("ticks →"))];
}

function boxes(schedule, cores, ticks, now) {
  const xOf = (time) => PLOT.x + (PLOT.width * Math.min(time, now)) / ticks;
  const area = (start, end, [low, high]) => ({ x: xOf(start), y: PLOT.y + PLOT.height * (1 - high / cores), width: xOf(end) - xOf(start), height: (PLOT.height * (high - low)) / cores });
  const pieces = withCores(schedule, cores, ticks).filter((slot) => slot.start < now).flatMap((slot) => slot.ranges.map((range, at) => ({ ...slot, range, isFirst: !at })));
  const padding = ({ name, start, end, requested_time: requested, range }) => {
    const { x, y, width, height } = area(end, start + requested, range);
    // Inset, so that it shows even where another job has taken those cores.
    return width > 1 && svg("rect.requested", { x, y: y + height / 6, width, height: (2 * height) / 3, style: styleOf(name) });
  };
  return [pieces.map((piece) => box(piece.name, area(piece.start, piece.end, piece.range), piece.isFirst)), pieces.map(padding)];
}

/** Gives each job the lowest cores that are free when it starts, as ranges. */
function withCores(schedule, cores, ticks) {
  const placed = [];
  for (const slot of schedule) {
    const taken = placed.filter((each) => each.end > slot.start + 1e-9).flatMap((each) => each.ranges).sort(([one], [other]) => one - other);
    const ranges = [];
    let [low, left] = [0, slot.cores];
    for (const [from, to] of [...taken, [cores, cores]]) {
      const size = Math.min(left, from - low);
      if (size > 0) ranges.push([low, low + size]);
      [low, left] = [to, left - size];
    }
    placed.push({ ...slot, end: slot.end ?? ticks, ranges });
  }
  return placed;
}

function key() {
  const y = BOTTOM + CAPTION + 5;
  return [svg("rect.requested", { x: PLOT.x, y, width: 22, height: 12, style: styleOf("") }), text("key", PLOT.x + 28, y + 10, _("Requested, but not needed"))];
}

export function planInWords({ line, schedule }) {
  if (!schedule) return line.map((job) => _("%(name)s waits for %(cores)s cores, which it needs for %(ticks)s ticks.", { name: job.name, cores: job.cores, ticks: number(job.ticks, 0) }));
  return schedule.map((slot) => _("%(name)s starts at tick %(tick)s.", { name: slot.name, tick: number(slot.start, 0) }));
}
