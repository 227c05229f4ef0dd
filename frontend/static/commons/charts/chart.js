// A figure is `{key, title, legend, plot, numbers}`. `plot()` gives Plotly's traces and layout,
// and `numbers()` the table behind them, unless the page shows that beside it. It may have a `height`, as CSS, and `isWide` to get a row to itself.
import { fill, h } from "../dom.js";
import { _ } from "../words.js";
import { CONFIG, loadPlotly } from "./plotly.js";

class Chart {
  #figure;
  #drawn;
  #caption = h("figcaption.row.spread");
  #plot = h("div.plot", { role: "img" });
  #numbers = h("div");
  #details = h("details.minor", { ontoggle: () => this.#showNumbers() }, h("summary", _("Show the numbers")), this.#numbers);

  constructor(key) {
    this.element = h("figure.chart", { "data-chart": key }, this.#caption, this.#plot, this.#details);
  }

  describe(figure) {
    this.#figure = figure;
    this.#plot.setAttribute("aria-label", [figure.title, figure.of].filter(Boolean).join(": "));
    this.#plot.style.height = figure.height ?? "";
    this.element.classList.toggle("wide", Boolean(figure.isWide));
    const entry = ({ name, style }) => h("li", h("i", { style }), h("span.clipped", { title: name }, name));
    const heading = h("h3.clipped", figure.title, figure.of && h("span.muted", " · ", h("bdi", figure.of)));
    fill(this.#caption, heading, h("ul.row.legend", figure.legend.map(entry)));
    this.#showNumbers();
  }

  async draw(Plotly) {
    const { traces, layout } = this.#figure.plot();
    const size = { width: this.#plot.clientWidth, height: this.#plot.clientHeight };
    const drawing = JSON.stringify([traces, layout, size]);
    if (drawing === this.#drawn || !size.width) return;
    this.#drawn = drawing;
    await Plotly.react(this.#plot, traces, { ...layout, ...size }, CONFIG);
  }

  /** A curtain slides off the finished plot. Drawing each frame would be too slow for a phone. */
  uncover(milliseconds) {
    const area = this.#plot.querySelector(".nsewdrag");
    if (!area) return;
    const [x, y, width, height] = ["x", "y", "width", "height"].map((side) => area.getAttribute(side));
    const curtain = this.#plot.appendChild(h("div.curtain", { style: `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px` }));
    curtain.animate({ transform: ["scaleX(1)", "scaleX(0)"] }, milliseconds).onfinish = () => curtain.remove();
  }

  remove() {
    window.Plotly?.purge(this.#plot);
    this.element.remove();
  }

  #showNumbers() {
    this.#details.hidden = !this.#figure.numbers;
    fill(this.#numbers, this.#details.open && this.#figure.numbers?.());
  }
}

/** Some figures, each kept in its place while its numbers change. */
export class Charts {
  #charts = new Map();
  #latest = 0;
  #failure = h("p.hint", { hidden: true }, _("The plots did not load. Reload the page, or see the numbers."));
  element = h("div.charts", this.#failure);

  constructor() {
    const redraw = () => this.#charts.size && this.#draw();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    // Paper is white, whatever the screen is.
    matchMedia("print").addEventListener("change", () => this.#charts.forEach((each) => window.Plotly && each.draw(window.Plotly)));
    new ResizeObserver(redraw).observe(this.element);
  }

  show(figures) {
    for (const [key, each] of this.#charts) {
      if (figures.some((figure) => figure.key === key)) continue;
      each.remove();
      this.#charts.delete(key);
    }
    let previous = this.#failure;
    for (const figure of figures) {
      if (!this.#charts.has(figure.key)) this.#charts.set(figure.key, new Chart(figure.key));
      const chart = this.#charts.get(figure.key);
      if (previous.nextSibling !== chart.element) previous.after(chart.element);
      chart.describe(figure);
      previous = chart.element;
    }
    return this.#draw();
  }

  /** Lets time run from left to right. */
  uncover(milliseconds) {
    for (const each of this.#charts.values()) each.uncover(milliseconds);
  }

  async #draw() {
    const turn = ++this.#latest;
    this.element.setAttribute("aria-busy", true);
    const Plotly = await loadPlotly().catch(() => null);
    this.#failure.hidden = Boolean(Plotly);
    if (Plotly && turn === this.#latest) await Promise.all([...this.#charts.values()].map((each) => each.draw(Plotly)));
    if (turn === this.#latest) this.element.removeAttribute("aria-busy");
  }
}

export function chartsOf(...figures) {
  const charts = new Charts();
  charts.show(figures);
  return charts.element;
}
