import { h } from "../../dom.js";

let count = 0;

/** `options` are `{name}`. `onPick` gets the first at once, and then each that is picked. */
export function picker(label, options, onPick, path) {
  const id = `picker-${++count}`;
  const onchange = ({ target }) => onPick(options[target.selectedIndex]);
  onPick(options[0]);
  const select = h("select", { id, onchange }, options.map((each) => h("option", each.name)));
  return h("div.field", { "data-path": path }, h("label", { for: id }, label), select, h("div.problems"));
}

export const folded = (summary, ...content) => h("details", h("summary", summary), h("div.stack.snug", content));

/** A form shows a key that is left out as its default, and an empty list as nothing. */
export const withoutNulls = (data) => Object.fromEntries(Object.entries(data).filter(([_key, value]) => value !== null));
