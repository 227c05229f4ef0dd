import { h } from "../dom.js";
import { _ } from "../words.js";
import { figuresOf } from "./figures.js";
import { loadPlotly } from "./plotly.js";
import { StackedChart } from "./stacked.js";

const nextFrame = () => new Promise(requestAnimationFrame);

/** The plots of one run or round: cores, memory and any on-demand servers. */
export class ServerPlots {
  #charts = new Map();
  #latest = 0;
  #failure = h("p.hint", { hidden: true }, _("The plots did not load. Reload the page, or see the numbers."));
  element = h("div.stack", this.#failure);

  constructor() {
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#play(0));
  }

  /** Lets time run from left to right for `milliseconds`. */
  show(chart, milliseconds = 0) {
    const figures = figuresOf(chart);
    for (const [key, each] of this.#charts) {
      if (figures.some((figure) => figure.key === key)) continue;
      each.remove();
      this.#charts.delete(key);
    }
    for (const figure of figures) {
      if (!this.#charts.has(figure.key)) {
        this.#charts.set(figure.key, new StackedChart(figure.key));
        this.element.append(this.#charts.get(figure.key).element);
      }
      this.#charts.get(figure.key).describe(figure);
    }
    this.#play(milliseconds);
  }

  async #play(milliseconds) {
    const turn = ++this.#latest;
    const startedAt = performance.now();
    this.element.setAttribute("aria-busy", true);
    const Plotly = await loadPlotly().catch(() => null);
    this.#failure.hidden = Boolean(Plotly);
    // Progress follows the clock, so a slow phone skips frames and ends with everyone else.
    while (Plotly && turn === this.#latest) {
      const fraction = milliseconds ? Math.min(1, (performance.now() - startedAt) / milliseconds) : 1;
      await Promise.all([...this.#charts.values()].map((each) => each.draw(Plotly, fraction)));
      if (fraction === 1) break;
      await nextFrame();
    }
    if (turn === this.#latest) this.element.removeAttribute("aria-busy");
  }
}
