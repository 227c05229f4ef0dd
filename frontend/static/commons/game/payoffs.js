// A lesson's table of points.
import { h } from "../dom.js";
import { _, number } from "../words.js";
import { briefing } from "./wording.js";

/** Net of any charge. `row` and `column` are the workers to mark. */
export function payoffTable({ row, column, urgency = 1, need = true, isKnownToB = false, isBrief = false } = {}) {
  const { table, charge } = briefing;
  const net = (role, at, across) =>
    role === "A" ? table.A[at][across] * urgency - charge * table.rows[at] : table.B[at][across] * need - charge * table.columns[across];
  const cell = (at, across) => {
    const isInReach = table.rows[at] === row && [undefined, table.columns[across]].includes(column);
    const both = ["A", "B"].map((role) => h("span.in-role", { "data-role": role }, h("span.hidden-label", role), number(net(role, at, across))));
    return h(isInReach ? "td.marked" : "td", both[0], h("span.muted", { "aria-hidden": "true" }, " | "), both[1]);
  };
  const heading = (scope, role, count) => h("th.in-role", { scope, "data-role": role }, `${role}: ${number(count)}`);
  const caption = briefing.always_needs || !need || isKnownToB ? _("Points for A | B") : _("Points for A | B, if B has work due");
  const stop = briefing.shutdown && !isBrief && h("p.hint", briefing.shutdown === "at_once" ? _("Or B shuts down, and both get 0.") : _("If B also shuts down, both get 0 in the next round."));
  return h(
    "div.scrolls",
    { tabindex: table.columns.length > 3 ? 0 : null },
    h(
      "table.payoff-table",
      h("caption.hint", caption),
      h("thead", h("tr", h("th.hint", { scope: "col" }, _("Workers")), table.columns.map((count) => heading("col", "B", count)))),
      h("tbody", table.rows.map((count, at) => h("tr", heading("row", "A", count), table.columns.map((_count, across) => cell(at, across))))),
    ),
    stop,
  );
}
