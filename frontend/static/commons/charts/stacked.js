// One figure as a stacked area chart, with its legend and the table behind it.
import { table } from "../components.js";
import { fill, h } from "../dom.js";
import { _, number } from "../words.js";
import { asText, colour, CONFIG, layout, wash } from "./plotly.js";

export class StackedChart {
  #caption = h("figcaption.row.spread");
  #plot = h("div.plot", { role: "img" });
  #numbers = h("div");
  #details = h(
    "details.minor",
    { ontoggle: () => this.#showNumbers() },
    h("summary", _("Show the numbers")),
    this.#numbers,
  );

  constructor(key) {
    this.element = h("figure.chart", { "data-chart": key }, this.#caption, this.#plot, this.#details);
  }

  describe(figure) {
    this.figure = figure;
    this.#plot.setAttribute("aria-label", figure.title);
    fill(this.#caption, h("h3", figure.title), legend(figure));
    this.#showNumbers();
  }

  /** Draws the first `fraction` of the time. */
  draw(Plotly, fraction) {
    const { edges, unit, top, limit, dtick } = this.figure;
    const end = edges.at(-1);
    const line = { color: colour("ink"), width: 1.5, dash: "dash" };
    const shapes = limit ? [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit, line }] : [];
    const axes = layout({ title: _("Time (ticks)"), range: [0, end] }, { title: unit, range: [0, top], dtick });
    return Plotly.react(this.#plot, traces(this.figure, fraction * end), { ...axes, shapes }, CONFIG);
  }

  remove() {
    window.Plotly?.purge(this.#plot);
    this.element.remove();
  }

  #showNumbers() {
    fill(this.#numbers, this.#details.open && numbers(this.figure));
  }
}

function traces({ edges, layers, limit, overflows }, until) {
  const starts = edges.slice(0, -1).filter((edge) => edge < until);
  const x = starts.flatMap((start, step) => [start, Math.min(edges[step + 1], until)]);
  const area = (y, { colour: token, hatched }) => ({
    x,
    y,
    type: "scatter",
    mode: "lines",
    line: { width: 0, color: colour(token) },
    fill: "tonexty",
    fillcolor: hatched ? "rgba(0,0,0,0)" : wash(token),
    fillpattern: hatched ? { shape: "/", size: 7, solidity: 0.35, fgcolor: colour(token), bgcolor: colour("card") } : {},
  });

  let stacked = x.map(() => 0);
  const drawn = layers.map((layer) => {
    const own = starts.flatMap((start, step) => {
      const part = (x[2 * step + 1] - start) / (edges[step + 1] - start);
      return [layer.from[step], layer.from[step] + part * (layer.to[step] - layer.from[step])];
    });
    stacked = stacked.map((below, point) => below + own[point]);
    return { ...area(stacked, layer), name: asText(layer.name), customdata: own, hovertemplate: "%{customdata:,.1~f}" };
  });
  if (!overflows) return drawn;
  // Filled back down from the top of the stack, and see-through, so that the layers still show.
  const within = stacked.map((total) => Math.min(total, limit));
  const fillpattern = { shape: "/", size: 7, solidity: 0.4, fgcolor: colour("ink"), fgopacity: 0.6, bgcolor: "rgba(0,0,0,0)" };
  const overflow = { ...area(within, { colour: "ink", hatched: true }), fillpattern };
  return [...drawn, { ...overflow, name: asText(_("Over the limit")), hoverinfo: "skip" }];
}

function legend({ layers, limit, overflows }) {
  const stripes = (token, angle) =>
    `repeating-linear-gradient(${angle}deg, var(--${token}) 0 2px, transparent 2px 4px)`;
  const entry = (name, style) => h("li", h("i", { style }), h("span.clipped", name));
  return h(
    "ul.row.legend",
    layers.map(({ name, colour: token, hatched }) =>
      entry(name, `background: ${hatched ? stripes(token, 135) : `var(--${token})`}`),
    ),
    limit && entry(_("Limit, %(size)s GB", { size: number(limit) }), `height: 2px; background: ${stripes("ink", 90)}`),
    overflows && entry(_("Over the limit"), `background: ${stripes("ink", 135)}`),
  );
}

function numbers({ edges, layers, unit }) {
  const span = (from, to) => [...new Set([number(from, 2), number(to, 2)])].join(" – ");
  return [
    h("p.hint", unit),
    table(
      [[_("Time (ticks)")], ...layers.map((layer) => [layer.name, true])],
      edges.slice(1).map((end, step) => [
        span(edges[step], end),
        ...layers.map((layer) => span(layer.from[step], layer.to[step])),
      ]),
    ),
  ];
}
