// Loading Plotly, and the look that all charts share.
import { loadScript } from "../dom.js";
import { usesDecimalComma } from "../words.js";

export const CONFIG = { displayModeBar: false };

let loading;

/** Plotly is most of a page's weight, so it is fetched only once the page can be used. */
export function loadPlotly() {
  loading ??= loadScript(document.body.dataset.plotly).then(
    () => window.Plotly,
    () => {
      loading = undefined;
      throw new Error("Plotly did not load");
    },
  );
  return loading;
}

export const colour = (token) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${token}`).trim();

/** See-through, so that the grid shows behind an area. Colour tokens are six hex digits. */
export const wash = (token) => `${colour(token)}b8`;

/** Plotly reads a few HTML tags in any label. */
export const asText = (label) =>
  label.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const shortened = (label, most = 14) => ([...label].length > most ? `${[...label].slice(0, most - 1).join("")}…` : label);

const stripes = (token, angle) => `repeating-linear-gradient(${angle}deg, var(--${token}) 0 2px, transparent 2px 4px)`;

export const swatch = (name, token, isHatched) => ({ name, style: `background: ${isHatched ? stripes(token, 135) : `var(--${token})`}` });

/** A mark is a dashed line across the plot, at `x` or at `y`. */
export function dashed({ x, y, colour: token = "ink" }) {
  const place = x === undefined ? { xref: "paper", x0: 0, x1: 1, y0: y, y1: y } : { yref: "paper", y0: 0, y1: 1, x0: x, x1: x };
  return { type: "line", ...place, line: { color: colour(token), width: 1.5, dash: "5px,4px" } };
}

export const lineKey = ({ name, colour: token, dash }) => ({
  name,
  style: `width: 1.4rem; height: 0; border-radius: 0; border-top: 3px ${{ dash: "dashed", dot: "dotted" }[dash]} var(--${token})`,
});

export const dashedKey = ({ name, colour: token = "ink" }) => ({ name, style: `height: 2px; background: ${stripes(token, 90)}` });

export function layout(x, y) {
  const axis = ({ title, ...own }) => ({
    title: { text: asText(shortened(title, 48)), standoff: 6 },
    ...(own.type === "log" && { dtick: "D2", minorloglabels: "complete" }),
    ticklabelstandoff: 3,
    fixedrange: true,
    automargin: true,
    zeroline: false,
    gridcolor: colour("line"),
    ...own,
  });
  return {
    xaxis: axis({ showgrid: false, hoverformat: ",.4~r", ...x }),
    yaxis: axis(y),
    margin: { l: 46, r: 12, t: 6, b: 38 },
    font: { family: getComputedStyle(document.body).fontFamily, size: Math.round(parseFloat(getComputedStyle(document.documentElement).fontSize) * 0.69), color: colour("muted") },
    separators: usesDecimalComma ? ",." : ".,",
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    hovermode: "x unified",
    hoverdistance: -1,
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink") } },
    dragmode: false,
    showlegend: false,
  };
}
