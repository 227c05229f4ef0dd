import { byId, h } from "./dom.js";

const TOAST_MILLISECONDS = 6000;
const MOST_ROWS_UNSCROLLED = 30;

/** The seats B2 to B4 have the role B. */
/** Whether a job in a round is a user’s seat, and not one that nobody plays. */
export const isPlayed = (name) => /^(A|B[234]?)$/.test(name);

export const roleOf = (seat) => (seat.startsWith("B") ? "B" : seat);

export const badge = (seat) => h("span.badge", { "data-role": roleOf(seat) }, seat);

export const meter = (fraction, role) =>
  h("div.meter", { "data-role": role }, h("span", { style: `width: ${100 * fraction}%` }));

export const section = (id, title, ...content) => h("section.card.stack.snug", { id }, h("h2", title), content);

/** Columns are `[heading, isNumeric]`. */
export function table(columns, rows) {
  const cell = (tag, column, content) => h(columns[column][1] ? `${tag}.numeric` : tag, content);
  return h(
    rows.length > MOST_ROWS_UNSCROLLED ? "div.scrolls" : "div.scrolls.whole",
    { tabindex: 0 },
    h(
      "table",
      h("thead", h("tr", columns.map(([heading], column) => cell("th", column, heading)))),
      h("tbody", rows.map((row) => h("tr", row.map((content, column) => cell("td", column, content))))),
    ),
  );
}

/** Returns a function that takes the message away. */
export function stickyToast(text, attributes = {}) {
  const message = byId("toasts").appendChild(h("p", attributes, text));
  return () => message.remove();
}

export function toast(text, attributes) {
  const dismiss = stickyToast(text, attributes);
  setTimeout(dismiss, TOAST_MILLISECONDS);
  return dismiss;
}
