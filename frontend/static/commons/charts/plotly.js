// Loading Plotly, and the look that all charts share.
import { h } from "../dom.js";
import { number } from "../words.js";

export const CONFIG = { displayModeBar: false, responsive: true };

let loading;

/** Plotly is most of a page's weight, so it is fetched only once the page can be used. */
export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => {
      loading = undefined;
      reject(new Error("Plotly did not load"));
    };
    const onload = () => resolve(window.Plotly);
    document.head.append(h("script", { src: document.body.dataset.plotly, onload, onerror }));
  });
  return loading;
}

export const colour = (token) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${token}`).trim();

/** See-through, so that the grid shows behind an area. Colour tokens are six hex digits. */
export const wash = (token) => `${colour(token)}b8`;

/** Plotly reads a few HTML tags in any label. */
export const asText = (label) =>
  label.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function layout(x, y) {
  const axis = ({ title, range, dtick }) => ({
    title: { text: asText(title), standoff: 6 },
    range,
    dtick,
    ticklabelstandoff: 3,
    fixedrange: true,
    automargin: true,
    zeroline: false,
    gridcolor: colour("line"),
  });
  return {
    xaxis: { ...axis(x), showgrid: false, hoverformat: ",.4~r" },
    yaxis: axis(y),
    margin: { l: 46, r: 12, t: 6, b: 38 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("muted") },
    separators: number(0.5).includes(",") ? ",." : ".,",
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    hovermode: "x unified",
    hoverdistance: -1,
    hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("ink") } },
    dragmode: false,
    showlegend: false,
  };
}
