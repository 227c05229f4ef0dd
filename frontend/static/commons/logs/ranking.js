// The rules side by side: on a chart, and in a table.
import { Charts } from "../charts/chart.js";
import { asText, colour, layout, swatch } from "../charts/plotly.js";
import { table } from "../components.js";
import { h } from "../dom.js";
import { _, percent } from "../words.js";
import { GROUPS, effectCell, slowdown, titleOf } from "./rules.js";

const AXES = {
  heavy_slowdown: { label: _("Heavy users’ slowdown"), type: "log" },
  idle_while_wanted: { label: _("Cores kept idle"), tickformat: ",.0%" },
  cost: { label: _("Extra cost"), tickformat: ",.0%" },
};
const CASES = { logged: _("The logged jobs"), gamed: _("When heavy users game it") };
// Settings far worse than every rule's best would squeeze the rest into a corner.
const MOST_TIMES_THE_WORST = 1.5;

export function rankingView(display) {
  return display.is_of_a_queue ? ofAQueue(display) : ofSharing(display);
}

function ofAQueue({ rules, recommended, own }) {
  const shown = [...rules.filter((rule) => rule.name === "current" || !rule.is_as_now), own].filter(Boolean);
  const row = (rule) => [
    [titleOf(rule), " ", marksOf(rule, own, recommended), h("span.hint-line.muted", [...rule.does, rule.price].join(" "))],
    ...Object.keys(GROUPS).map((group) => effectCell(rule.effects[group])),
    slowdown(rule.best.score),
  ];
  return [
    h("div.best", table([[_("Rule")], ...Object.values(GROUPS).map(({ label }) => [label, true]), [_("Score"), true]], shown.map(row))),
    h("p.hint", _("The figures are the change in waiting. The score puts both groups and the cost in one figure. Today’s queue scores 1, and lower is better.")),
  ];
}

const marksOf = (rule, own, recommended) => [
  rule !== own && rule.name === recommended && h("span.pill.good", _("recommended")),
  rule === own && h("span.pill", _("yours")),
  rule.is_overloaded && h("span.pill.bad", _("overloaded")),
  rule.is_over_memory && h("span.pill.bad", _("memory is full")),
];

function ofSharing({ rules, recommended, own }) {
  const tone = (rule) => (rule === own ? "B" : rule.name === recommended ? "LA" : rule.name === "linux" ? "A" : rule.is_bought ? "series-0" : "muted");
  const charts = new Charts();
  const buttons = Object.entries(AXES).map(([key, { label }]) => h("button.button.small.wide", { "data-axis": key, onclick: () => show(key) }, label));
  function show(axis) {
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.axis === axis);
    charts.show(Object.keys(CASES).map((users) => scatter(rules, users, axis, tone)));
  }
  const hasLightUsers = rules.some((rule) => rule.best.logged.light_slowdown);
  if (hasLightUsers) show("heavy_slowdown");
  const keys = [swatch(_("Recommended"), "LA"), swatch(_("No rule"), "A"), swatch(_("Free"), "muted"), swatch(_("Bought"), "series-0")];
  return [
    h("p.hint", _("A slowdown of 2 means that a job takes twice its run time. Lower left is better. The numbers are ranks, and the small dots are the other settings that were tried.")),
    hasLightUsers && [
      h("div.row", { role: "group", "aria-label": _("Plot against") }, buttons),
      charts.element,
      h("ul.row.legend", keys.map(({ name, style }) => h("li", h("i", { style }), name))),
    ],
    rulesTable(own ? [...rules, own] : rules, { own, recommended }, tone),
    h("p.hint", _("The score puts both groups’ slowdowns and the cost in one figure, and lower is better. Gamed: the heavy users split their work over more processes. Kept idle: cores that the rule left unused while someone wanted them.")),
  ];
}

function scatter(rules, users, axis, tone) {
  const { label, ...scale } = AXES[axis];
  const point = (rule, setting) => ({ rule, setting, x: setting[users][axis], y: setting[users].light_slowdown });
  const best = rules.map((rule) => point(rule, rule.best)).reverse();
  const [right, top] = ["x", "y"].map((key) => MOST_TIMES_THE_WORST * Math.max(...best.map((each) => each[key])));
  const others = rules.flatMap((rule) => rule.tried.map((setting) => point(rule, setting))).filter(({ x, y }) => x <= right && y <= top);
  const shown = (x) => (scale.type ? slowdown(x) : percent(x));
  const trace = (points, own) => ({
    type: "scatter",
    x: points.map(({ x }) => x),
    y: points.map(({ y }) => y),
    hovertext: points.map(({ rule, setting, x, y }) => [rule.title, setting.title, `${_("Light users’ slowdown")}: ${slowdown(y)}`, `${label}: ${shown(x)}`].filter(Boolean).map(asText).join("<br>")),
    hoverinfo: "text",
    cliponaxis: false,
    ...own,
    marker: { color: points.map(({ rule }) => colour(tone(rule))), ...own.marker },
  });
  // One trace for each, so that a point hides the number of the one behind it.
  const ranked = (each) => trace([each], { mode: "markers+text", text: [String(rules.indexOf(each.rule) + 1)], textfont: { color: colour("on-colour"), size: 10, weight: 700 }, marker: { size: 19, line: { width: 1, color: colour("card") } } });
  const isOnTop = ({ rule }) => ["A", "LA"].indexOf(tone(rule));
  const spread = (key) => Math.max(...best.map((each) => each[key])) / Math.min(...best.map((each) => each[key] || Infinity));
  const typeOf = (key) => (spread(key) > 10 ? "log" : "linear");
  return {
    key: users,
    title: CASES[users],
    legend: [],
    plot: () => ({
      traces: [trace(others, { mode: "markers", marker: { size: 5, opacity: 0.4 } }), ...best.toSorted((one, other) => isOnTop(one) - isOnTop(other)).map(ranked)],
      layout: { ...layout({ title: label, showgrid: true, ...scale, type: scale.type ? typeOf("x") : "linear" }, { title: _("Light users’ slowdown"), type: typeOf("y") }), hovermode: "closest", hoverdistance: 20 },
    }),
    numbers: () =>
      table(
        [[_("Rule")], [_("Light users’ slowdown"), true], [label, true]],
        rules.flatMap((rule) => rule.tried.map((setting) => [titleOf(rule, setting), slowdown(setting[users].light_slowdown), shown(setting[users][axis])])),
      ),
  };
}

function rulesTable(rules, { own, recommended }, tone) {
  const numeric = (text) => h("td.numeric", text);
  const row = (rule, index) => {
    const { logged, gamed, score, title } = rule.best;
    const marks = marksOf(rule, own, recommended);
    return h(
      "tr",
      { "data-rule": rule === own ? "own" : rule.name },
      h("th", { scope: "row" }, h("span.row.tight", h("span.rank", { style: `--role: var(--${tone(rule)})` }, rule === own ? "★" : String(index + 1)), h("span", rule.title, " ", marks, h("span.hint", title)))),
      numeric(slowdown(score)),
      numeric(logged.cost ? (logged.cost < 0.01 ? `< ${percent(0.01)}` : `+${percent(logged.cost)}`) : "–"),
      [logged, gamed].flatMap((each) => [each.light_slowdown, each.heavy_slowdown]).map(slowdown).map(numeric),
      numeric(percent(logged.idle_while_wanted)),
    );
  };
  const tall = (heading) => h("th.numeric", { rowspan: 2 }, heading);
  return h(
    "div.scrolls.whole",
    { tabindex: 0 },
    h(
      "table.rules",
      h("thead",
        h("tr", h("th", { rowspan: 2 }, _("Rule")), tall(_("Score")), tall(_("Cost")), h("th", { colspan: 2 }, _("Slowdown")), h("th", { colspan: 2 }, _("Gamed")), tall(_("Kept idle"))),
        h("tr", [_("Light"), _("Heavy"), _("Light"), _("Heavy")].map((heading) => h("th.numeric", heading)))),
      h("tbody", rules.map(row)),
    ),
  );
}
