import { table } from "../components.js";
import { h } from "../dom.js";
import { _, number } from "../words.js";
import { asText, colour, dashed, dashedKey, layout, shortened, swatch, wash } from "./plotly.js";

/** Layers over time, each with a value at both ends of every step. */
export function stacked(stack) {
  const { key, title, edges, layers, unit, top, limit, overflows, dtick } = stack;
  const end = edges.at(-1);
  const marks = limit ? [{ y: limit, name: _("Limit, %(size)s GB", { size: number(limit) }) }] : [];
  const axes = () => layout({ title: _("Time (ticks)"), range: [0, end] }, { title: unit, range: [0, top], dtick });
  return {
    key,
    title,
    top,
    legend: [
      ...layers.map((layer) => swatch(layer.name, layer.colour, layer.hatched)),
      ...marks.map(dashedKey),
      ...(overflows ? [swatch(_("Over the limit"), "ink", true)] : []),
    ],
    plot: () => ({ traces: traces(stack), layout: { ...axes(), shapes: marks.map(dashed) } }),
    numbers: () => numbers(stack),
  };
}

function traces({ edges, layers, limit, overflows }) {
  const starts = edges.slice(0, -1);
  const x = starts.flatMap((start, step) => [start, edges[step + 1]]);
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

  let totals = x.map(() => 0);
  const drawn = layers.map((layer) => {
    const own = starts.flatMap((_start, step) => [layer.from[step], layer.to[step]]);
    totals = totals.map((below, point) => below + own[point]);
    return { ...area(totals, layer), name: asText(shortened(layer.name, 32)), customdata: own, hovertemplate: "%{customdata:,.1~f}" };
  });
  if (!overflows) return drawn;
  // Filled back down from the top of the stack, and see-through, so that the layers still show.
  const within = totals.map((total) => Math.min(total, limit));
  const fillpattern = { shape: "/", size: 7, solidity: 0.4, fgcolor: colour("ink"), fgopacity: 0.6, bgcolor: "rgba(0,0,0,0)" };
  const overflow = { ...area(within, { colour: "ink", hatched: true }), fillpattern };
  return [...drawn, { ...overflow, name: asText(_("Over the limit")), hoverinfo: "skip" }];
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
