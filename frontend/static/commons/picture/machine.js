// The server as a drawing: its cores, its memory, the workers who wait outside, and the rules.
import { roleOf } from "../components.js";
import { colourOf, path, SIGNS, svg, worker } from "./art.js";
import { crowd, Grid, outline } from "./grid.js";

const WIDTH = 360;
const MARGIN = 9;
const TANK = { x: 322, width: 36 };
// Beneath the server come the caption, and then the workers who wait and the on-demand server.
const CAPTION = 20;
const YARD = 26;
const MOST_WAITING = 8;
const FENCED = { core_cap: "cores", cap_with_requests: "cores", escalating_penalty: "cores", process_cap: "workers" };

const isHeavy = (job) => roleOf(job.seat) === "A";

export class Machine {
  #grid;
  #drawn = new WeakMap();
  #layers = Object.fromEntries(["case", "locks", "tiles", "held", "workers", "tank", "rules", "yard"].map((name) => [name, svg(`g.${name}`)]));
  element = svg("svg.machine", {}, Object.values(this.#layers));

  show(scene) {
    const { cores, memory, jobs, rules = [], isDown } = scene;
    const layers = this.#layers;
    this.element.classList.toggle("down", Boolean(isDown));
    this.#fill(layers.case, [cores, Boolean(memory)], () => this.#case(cores, Boolean(memory)));
    const spans = this.#spans(scene);
    this.#fill(layers.tiles, [cores, memory, spans], () => this.#tiles(spans));
    this.#fill(layers.locks, [cores, memory, rules], () => this.#held(rules, (boxes) => boxes.map((box) => this.#lock(box))));
    this.#fill(layers.held, [cores, memory, rules], () => this.#held(rules, (boxes) => path("reserved", boxes.map(outline).join(""))));
    const caps = jobs.map(({ seat, cap }) => ({ seat, cap }));
    this.#fill(layers.rules, [cores, memory, rules, caps, isDown], () => [this.#fences(rules, caps), memory && this.#memoryLine(rules, memory), isDown && this.#sign("right_to_shut_down", (memory ? TANK.x : WIDTH) / 2 - 24, this.#bottom / 2 - 24, 2, "stopped")]);
    const levels = jobs.map((job) => (job.isOnDemand || !memory ? 0 : Math.round((200 * (job.memory ?? 0)) / memory) / 200));
    this.#fill(layers.tank, [cores, memory, levels], () => memory && this.#tank(jobs, levels));
    const outside = jobs.map(({ seat, waiting, isOnDemand, bought }) => ({ seat, waiting: Math.min(waiting ?? 0, MOST_WAITING + 1), isAway: Boolean(isOnDemand || bought) }));
    this.#fill(layers.yard, [cores, outside, rules], () => this.#yard(outside, rules));
  }

  get #bottom() {
    return this.#grid.height + 2 * MARGIN;
  }

  get coresInATile() {
    return this.#grid.coresInATile;
  }

  #fill(layer, key, draw) {
    const text = JSON.stringify(key);
    if (this.#drawn.get(layer) === text) return;
    this.#drawn.set(layer, text);
    layer.replaceChildren(...[draw()].flat(Infinity).filter(Boolean));
  }

  #case(cores, hasMemory) {
    const width = hasMemory ? TANK.x - 8 : WIDTH;
    const grid = (this.#grid = new Grid(cores, { x: MARGIN, y: MARGIN, width: width - 2 * MARGIN }));
    this.element.classList.toggle("dense", grid.rows > 1);
    this.element.setAttribute("viewBox", `0 0 ${WIDTH} ${this.#bottom + CAPTION + YARD}`);
    return [
      svg("rect.chassis", { x: 1, y: 1, width: width - 2, height: this.#bottom - 2, rx: 12 }),
      path("idle", grid.boxes(0, grid.tiles).map(outline).join("")),
      hasMemory && svg("rect.chassis", { ...TANK, y: 1, height: this.#bottom - 2, rx: 9 }),
    ];
  }

  /** A fills the tiles from the left, and the Bs from the right. What swapping wastes lies beside A. */
  #spans({ jobs, lost = 0 }) {
    const grid = this.#grid;
    let [left, right] = [0, grid.cores];
    const spans = jobs.filter((job) => job.cores > 0 && !job.isOnDemand).map(({ seat, workers, cores }) => {
      const [from, to] = isHeavy({ seat }) ? [left, (left += cores)] : [(right -= cores), right + cores];
      return { seat, from: grid.tilesOf(from), to: grid.tilesOf(to), workers: workers / grid.coresInATile };
    });
    return [...spans, { from: grid.tilesOf(left), to: grid.tilesOf(Math.min(right, left + lost)) }].filter(({ from, to }) => to > from);
  }

  #tiles(spans) {
    const crowds = new Map();
    const tiles = spans.map(({ seat, from, to, workers }) => {
      const boxes = this.#grid.boxes(Math.max(0, from), to);
      if (!seat) return [path("lost", boxes.map(outline).join("")), path("swapping", boxes.map(swapArrows).join(""))];
      // Rounded as they add up, so that a few workers are shown in their true number.
      let [sum, placed] = [0, 0];
      for (const box of roleOf(seat) === "A" ? boxes : [...boxes].reverse()) {
        sum += (box.size * workers) / (to - from);
        const count = Math.max(Math.round(sum) - placed, 0);
        placed += count;
        if (count) crowds.set(`${seat} ${crowd(box, count, workers > 1.1 * (to - from))}`, seat);
      }
      return path("busy", boxes.map(outline).join(""), { style: colourOf(seat) });
    });
    this.#moveIn(crowds);
    return tiles;
  }

  /** Those who stay where they are keep their element, so that only newcomers pop up. */
  #moveIn(crowds) {
    const layer = this.#layers.workers;
    for (const each of [...layer.children]) if (!crowds.delete(each.key)) each.remove();
    [...crowds].forEach(([key, seat], at) => {
      const style = `${colourOf(seat)}; animation-delay: ${Math.round((220 * at) / crowds.size)}ms`;
      layer.append(Object.assign(path("crowd", key.slice(seat.length + 1), { style }), { key }));
    });
  }

  #held(rules, draw) {
    const grid = this.#grid;
    return rules.filter((rule) => rule.kind === "reservation").map(({ applies_to: seat, cores }) => {
      const boxes = seat === "A" ? grid.boxes(0, grid.tilesOf(cores)) : grid.boxes(grid.tilesOf(grid.cores - cores), grid.tiles);
      return svg("g", { style: colourOf(seat) }, draw(boxes));
    });
  }

  #lock({ x, y, width, height }) {
    const scale = Math.min(this.#grid.across, this.#grid.down) / 44;
    return this.#sign("reservation", x + width / 2 - 12 * scale, y + height / 2 - 12 * scale, scale);
  }

  #fences(rules, caps) {
    const grid = this.#grid;
    const standing = rules.filter((rule) => rule.kind in FENCED).map((rule) => ({ seat: rule.applies_to ?? "A", cap: rule[FENCED[rule.kind]] }));
    // A job's own cap, where it is known, is what the rules have come to.
    const limits = [...caps, ...standing.filter(({ seat }) => !caps.some((own) => own.seat === seat && own.cap != null))];
    const lines = limits.filter(({ cap }) => cap != null && cap <= grid.cores).map((each) => grid.border(grid.tilesOf(isHeavy(each) ? each.cap : grid.cores - each.cap)));
    return lines.map((line) => [path("rail", line), path("posts", line)]);
  }

  #memoryLine(rules, memory) {
    const heights = rules.filter((rule) => rule.kind === "memory_cap" && rule.memory_gb < memory).map((rule) => this.#levelAt(rule.memory_gb / memory));
    return heights.map((y) => ["rail", "posts"].map((part) => path(part, `M${TANK.x - 3} ${y}h${TANK.width + 4}`)));
  }

  #levelAt(share) {
    return this.#bottom - 5 - Math.min(share, 1) * (this.#bottom - 10);
  }

  #tank(jobs, levels) {
    const total = levels.reduce((sum, level) => sum + level, 0);
    let below = 0;
    const liquids = jobs.map(({ seat }, at) => {
      const [from, to] = [this.#levelAt(below), this.#levelAt((below += levels[at] / Math.max(1, total)))];
      return from > to && path("liquid", outline({ x: TANK.x + 4, y: to, width: TANK.width - 8, height: from - to }), { style: colourOf(seat) });
    });
    if (total <= 1) return liquids;
    // It runs over the rim and down the side, further the more there is.
    const run = 20 + (this.#bottom - 40) * Math.min(total - 1, 1);
    return [liquids, path("spill", `M${TANK.x - 5} 5q0-9 10-9h24q10 0 10 9v16a3.5 3.5 0 0 1-7 0v-9q-4 6-8 0q-5 9-10 0q-5 5-11 0v${run}a4 4 0 0 1-8 0z`)];
  }

  #yard(outside, rules) {
    const y = this.#bottom + CAPTION + YARD / 2;
    const hasSecond = rules.some((rule) => ["on_demand", "autopilot"].includes(rule.kind));
    const lights = outside.filter((each) => !isHeavy(each) && each.waiting).length;
    let right = hasSecond ? 196 : 300;
    const queues = outside.map(({ seat, waiting }) => {
      const count = Math.min(waiting, isHeavy({ seat }) || (lights === 1 && !hasSecond) ? MOST_WAITING : 2);
      const first = isHeavy({ seat }) ? 16 : (right -= count * 17) + 17;
      const dots = waiting > count ? [0, 1, 2].map((at) => worker(first + count * 17 - 5 + at * 4, y + 5, 1.4)) : [];
      right -= isHeavy({ seat }) || !count ? 0 : 12;
      return count > 0 && path("queue", Array.from({ length: count }, (_none, at) => worker(first + at * 17, y, 7.5)).join("") + dots.join(""), { style: colourOf(seat) });
    });
    return [queues, hasSecond && this.#secondServer(outside.find((each) => each.isAway)?.seat)];
  }

  #secondServer(seat) {
    const top = this.#bottom + CAPTION;
    const boxes = [0, 1, 2, 3].map((at) => ({ x: 234 + at * 19, y: top + 4, width: 17, height: 18 }));
    return svg(
      "g.second",
      { style: colourOf(seat ?? "LA") },
      svg("rect.chassis", { x: 208, y: top, width: 105, height: 26, rx: 7 }),
      this.#sign("on_demand", 212, top + 3.5, 0.8),
      path(seat ? "busy" : "idle", boxes.map(outline).join("")),
      seat && path("queue", boxes.map((box) => crowd(box, 1)).join("")),
    );
  }

  #sign(kind, x, y, scale, style = "drawn-sign") {
    return path(style, SIGNS[kind], { transform: `translate(${x} ${y}) scale(${scale})` });
  }
}

/** Two arrows, one up and one down, on a core that only moves memory to the disk and back. */
function swapArrows({ x, y, width, height, size }) {
  const unit = Math.min(width, height) / 9;
  const arrow = (side) => `M${x + width / 2 + side * 1.3 * unit} ${y + height / 2 - side * 2 * unit}v${side * 4 * unit}m${-unit} ${-side * unit}l${unit} ${side * unit}l${unit} ${-side * unit}`;
  return size > 0.7 ? arrow(1) + arrow(-1) : "";
}
