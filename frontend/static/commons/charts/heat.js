import { table } from "../components.js";
import { h } from "../dom.js";
import { figure } from "../words.js";
import { asText, layout } from "./plotly.js";

const MOST_TICKS = 12;
const ROOM_FOR_A_NUMBER = 2600;

/** `rows[j][i]` is the value at `x.values[i]` and `y.values[j]`. Cells are all of one size. */
export function heatMap({ x, y, unit, rows, ...naming }) {
  const axis = ({ title, values }) => {
    const shown = [...values.keys()].filter((at) => at % Math.ceil(values.length / MOST_TICKS) === 0);
    return { title, tickvals: shown, ticktext: shown.map((at) => asText(figure(values[at]))), showgrid: false };
  };
  const hasRoom = x.values.length * ROOM_FOR_A_NUMBER < 60 * Math.min(innerWidth - 150, 1000) && y.values.length <= 16;
  const cells = (word) => rows.map((row, j) => row.map((value, i) => word(value, i, j)));
  const trace = () => ({
    type: "heatmap",
    name: naming.key,
    z: rows,
    text: cells((value) => (value === null ? "" : figure(value))),
    texttemplate: hasRoom ? "%{text}" : undefined,
    hovertext: cells((value, i, j) =>
      [[x.title, x.values[i]], [y.title, y.values[j]], [unit, value]]
        .map(([name, each]) => asText(`${name}: ${figure(each)}`))
        .join("<br>"),
    ),
    hoverinfo: "text",
    colorscale: "Cividis",
    colorbar: { thickness: 12, outlinewidth: 0, title: { text: asText(unit), side: "right" } },
    xgap: 1,
    ygap: 1,
  });
  return {
    ...naming,
    legend: [],
    plot: () => ({ traces: [trace()], layout: { ...layout(axis(x), axis(y)), hovermode: "closest" } }),
    numbers: () => [
      h("p.hint", `${unit} · ↓ ${y.title} · → ${x.title}`),
      table(
        [[""], ...x.values.map((value) => [figure(value), true])],
        rows.map((row, j) => [h("strong", figure(y.values[j])), ...row.map(figure)]),
      ),
    ],
  };
}
