// Cores and memory, scrolling past.
import { Charts } from "../charts/chart.js";
import { dashed, dashedKey, layout, swatch, wash } from "../charts/plotly.js";
import { table } from "../components.js";
import { briefing } from "../game/wording.js";
import { _, number } from "../words.js";
import { secondsOf, TICKS_IN_VIEW } from "./feed.js";

// Drawing takes at most a tenth of the time, so that the picture beside the plots runs smoothly.
const REST_FOR_EACH_MILLISECOND = 9;
const LONGEST_REST_MILLISECONDS = 3000;

export class LivePlots {
  #charts = new Charts();
  #latest;
  #isBusy = false;
  #isInSight = true;
  #last;
  element = this.#charts.element;

  // On a phone the plots lie beneath the picture, which would stutter while they are drawn.
  constructor() {
    new IntersectionObserver((entries) => {
      this.#isInSight = entries.at(-1).isIntersecting;
      if (this.#isInSight && this.#last) this.show(...this.#last);
    }).observe(this.element);
  }

  close() {
    this.#latest = this.#last = undefined;
    this.#charts.show([]);
  }

  /** `samples` end at `tick`. With `now`, they are a whole game and that tick is marked. */
  async show(seen, samples, now) {
    this.#latest = this.#last = [seen, samples, now];
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#latest) {
      const [shown, startedAt] = [this.#latest, performance.now()];
      this.#latest = undefined;
      // The room may have gone on to a lesson in rounds.
      if (!document.hidden && (this.#isInSight || shown[0].over || now !== undefined)) await this.#charts.show(briefing?.live ? figures(...shown) : []);
      const rest = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1000 : Math.min(LONGEST_REST_MILLISECONDS, REST_FOR_EACH_MILLISECOND * (performance.now() - startedAt));
      // A replay's plots follow its scrubber at once.
      await new Promise((resolve) => setTimeout(resolve, now === undefined ? rest : 0));
    }
    this.#isBusy = false;
  }
}

function figures({ tick, layers: given, server: [cores, memory] }, samples, now) {
  const layers = [...given];
  const first = tick - samples.length;
  const range = (now === undefined ? [Math.max(0, tick - TICKS_IN_VIEW), Math.max(tick, TICKS_IN_VIEW)] : [0, tick]).map(secondsOf);
  const named = (layer) => (briefing.live.whole_class || typeof given === "string" ? { A: _("All the As"), B: _("All the Bs") }[layer] : layer);
  const figure = (key, title, unit, offset, size, marks) => {
    const totals = samples.map((sample) => layers.reduce((sum, _layer, at) => sum + sample[offset + at], 0));
    const top = Math.max(size * 1.06, ...totals);
    const trace = (layer, at) => {
      const y = samples.map((sample) => sample[offset + at]);
      return { type: "scatter", mode: "lines", name: named(layer), stackgroup: key, x0: secondsOf(first), dx: secondsOf(1), y: [...y, y.at(-1) ?? 0], line: { width: 0, shape: "hv" }, fillcolor: wash(layer), hoverinfo: "skip" };
    };
    const shapes = [...marks, ...(now === undefined ? [] : [{ x: secondsOf(now) }])].map(dashed);
    const eachSecond = [...samples.entries()].filter(([at]) => (first + at + 1) % briefing.live.ticks_per_second === 0);
    return {
      key,
      title,
      legend: [...layers.map((layer) => swatch(named(layer), layer)), ...marks.map(dashedKey)],
      plot: () => ({ traces: layers.map(trace), layout: { ...layout({ title: _("Seconds"), range }, { title: unit, range: [0, top] }), shapes, hovermode: false } }),
      numbers: () =>
        table(
          [[_("Seconds")], ...layers.map((layer) => [named(layer), true])],
          eachSecond.reverse().map(([at, sample]) => [number(secondsOf(first + at + 1)), ...layers.map((_layer, index) => number(sample[offset + index]))]),
        ),
    };
  };
  return [
    figure("cores", _("Cores at work"), _("Cores"), 0, cores, [{ y: cores, colour: "line-strong", name: _("All %(count)s", { count: number(cores) }) }]),
    memory && figure("memory", _("Memory"), "GB", layers.length, memory, [{ y: memory, colour: "bad", name: _("Limit, %(size)s GB", { size: number(memory) }) }]),
  ].filter(Boolean);
}
