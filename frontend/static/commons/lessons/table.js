// A table of payoffs as a grid of fields.
import { fill, h } from "../dom.js";
import { asTyped, changed, fields, forms, fromTyped } from "../editor/fields.js";
import { _ } from "../words.js";

const MOST = 8;

const counts = (typed) => (Array.isArray(typed) ? typed : String(typed ?? "").split(/[\s,;]+/).filter(Boolean)).slice(0, MOST);

export function tablePart(table, path) {
  const grid = h("div.scrolls");
  // Kept by the workers they belong to, so that retyping a list loses no number.
  const kept = new Map();
  const keyOf = (role, row, column) => `${role} ${row} ${column}`;
  for (const role of ["heavy", "light"]) {
    table.rows.forEach((row, at) => table.columns.forEach((column, across) => kept.set(keyOf(role, row, column), table[role][at][across])));
  }
  const store = () => {
    for (const role of ["heavy", "light"]) {
      table[role] = counts(table.rows).map((row) => counts(table.columns).map((column) => kept.get(keyOf(role, row, column)) ?? "0"));
    }
  };
  const cell = (row, column) =>
    h(
      "td",
      Object.entries({ heavy: "A", light: "B" }).map(([role, name]) => {
        const oninput = ({ target }) => {
          kept.set(keyOf(role, row, column), fromTyped(target.value.trim()));
          store();
          changed(target);
        };
        const label = _("%(role)s’s points when A starts %(row)s and B %(column)s", { role: name, row, column });
        return h("input.in-role", { value: asTyped(kept.get(keyOf(role, row, column)) ?? "0"), "data-role": name, "aria-label": label, oninput });
      }),
    );
  const draw = () => {
    store();
    const heading = (scope, role, count) => h("th.in-role", { scope, "data-role": role }, `${role}: ${count}`);
    const row = (count) => h("tr", heading("row", "A", count), counts(table.columns).map((column) => cell(count, column)));
    fill(grid, h("table.grid", h("thead", h("tr", h("td"), counts(table.columns).map((count) => heading("col", "B", count)))), h("tbody", counts(table.rows).map(row))));
  };
  draw();
  const hint = h("p.hint", _("A’s points above B’s, as decimals or fractions. In the plot, A gets a core for each of its points."));
  return h("div.stack.snug", { "data-path": path }, h("div.stack.snug", { onedit: draw }, fields(forms.table, table, path)), grid, hint, h("div.problems"));
}
