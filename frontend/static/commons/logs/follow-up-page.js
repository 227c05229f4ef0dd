// Did it work? The observed waits, beside those that were predicted.
import { chartsOf } from "../charts/chart.js";
import { asText, layout, swatch, wash } from "../charts/plotly.js";
import { section, table } from "../components.js";
import { byId, fill, h } from "../dom.js";
import { watchRun } from "../runs/watch.js";
import { _ } from "../words.js";
import { GROUPS, onTwoLines } from "./rules.js";

function figureOf({ measure, columns, groups }) {
  const places = columns.map((_label, at) => at);
  const trace = ({ key, seconds, in_words: words }) => ({
    type: "bar",
    orientation: "h",
    y: places,
    x: seconds.map((each) => each / 60),
    marker: { color: wash(GROUPS[key].role) },
    text: words.map(asText),
    textposition: "auto",
    cliponaxis: false,
    hoverinfo: "skip",
  });
  const y = { title: "", range: [columns.length - 0.5, -0.5], tickvals: places, ticktext: columns.map(onTwoLines), showgrid: false };
  return {
    key: "waits",
    title: measure,
    height: "17rem",
    legend: groups.map(({ key, label }) => swatch(label, GROUPS[key].role)),
    plot: () => ({ traces: groups.map(trace), layout: { ...layout({ title: _("Minutes"), showgrid: true }, y), barmode: "group" } }),
    numbers: () => table([[measure], ...groups.map(({ label }) => [label, true])], columns.map((label, at) => [label, ...groups.map((group) => group.in_words[at])])),
  };
}

watchRun(({ display }) => {
  const verdict = section(
    "verdict",
    display.headline,
    h("p.hint", _("The rule: %(rule)s", { rule: display.rule })),
    display.findings.map((text) => h("p", text)),
    chartsOf(figureOf(display)),
    h("p.hint", display.basis.join(" ")),
  );
  verdict.classList.toggle("unconfirmed", !display.has_worked);
  fill(byId("results"), verdict);
});
