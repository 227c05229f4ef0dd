// How a rule and its effects are written.
import { asText } from "../charts/plotly.js";
import { h } from "../dom.js";
import { _, decimals } from "../words.js";

export const GROUPS = { light: { label: _("Light users"), role: "B" }, heavy: { label: _("Heavy users"), role: "A" } };
const NOTICEABLE = 0.05;

export const titleOf = (rule, setting = rule.best) => [rule.title, setting.title].filter(Boolean).join(", ");

export const slowdown = (value) => (value === null ? "–" : decimals(value, value < 100 ? 2 : 0));

export function toneOf({ hours, share }) {
  const change = share ?? Math.sign(hours);
  return Math.abs(change) <= NOTICEABLE ? "muted" : change < 0 ? "gain" : "loss";
}

export const effectCell = (effect) => (effect ? h(`span.${toneOf(effect)}`, effect.text) : "–");

/** For a chart's axis. */
export const onTwoLines = (label) => asText(label).replace(/(.{8,}?) /, "$1<br>");
