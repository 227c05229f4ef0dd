// LA's controls. They stay in place while their states change, so that a tap is never lost.
import { fillIfChanged, h } from "../dom.js";
import { briefing, leverLabels, pricePerMinute } from "../game/wording.js";
import { sign } from "../picture/art.js";
import { _, number, points } from "../words.js";
import { secondsOf, ticksLeft } from "./feed.js";

const MOST_REQUESTS_SHOWN = 3;

/** The lesson's instructions have the price of a use. */
const priceInBrief = (lever) => `${lever.price ? "−" : ""}${number(pricePerMinute(lever))}${lever.price_per_use || lever.buys_cores ? ` ${_("+ use")}` : ""}`;

/** A student gets the levers a few at a time. The teacher `hasAll` from the start. */
export function leverPanel(send, { hasAll = false } = {}) {
  let latest;
  const switches = Object.entries(briefing.levers).filter(([, lever]) => lever.switched_by === "la");
  const labels = leverLabels(switches.map(([key]) => key));
  const explained = h("p.hint.explained");
  const toggle = (key) => {
    explained.textContent = briefing.levers[key].description;
    if (latest.tick >= latest.levers_free_at) send({ kind: latest.levers.includes(key) ? "switch_off" : "switch_on", target: key });
  };
  const button = ([key, lever]) =>
    h(
      "button.lever",
      { "data-lever": key, role: "switch", "aria-label": lever.name, onclick: () => toggle(key) },
      sign(lever.drawn.kind),
      h("span.grow", h("strong", labels[key]), h("span.hint", priceInBrief(lever))),
      h("i", { "aria-hidden": "true" }),
    );
  const buttons = switches.map(button);
  const [bill, pause, requests] = [h("span.points"), h("span.muted"), h("div.stack.snug")];
  const autopilot = h("p.hint.autopilot");
  const request = (user) =>
    h("div.callout.warning.row", h("p.grow", _("%(user)s asks for the cap to be lifted.", { user })),
      h("button.button.primary", { onclick: () => send({ kind: "grant", target: user }) }, _("Grant")),
      h("button.button", { onclick: () => send({ kind: "refuse", target: user }) }, _("Refuse")));
  const element = h(
    "div.stack.snug",
    h("p.row.spread.tight", pause, h("span", _("Bill"), " ", bill)),
    h("div.levers", buttons),
    requests,
    explained,
    autopilot,
  );
  function update(seen) {
    latest = seen;
    const wait = Math.ceil(secondsOf(seen.levers_free_at - seen.tick));
    bill.textContent = points(seen.bill);
    pause.textContent = wait > 0 ? _("Next change in %(seconds)s s", { seconds: wait }) : _("Prices are per minute.");
    const played = seen.tick / (seen.tick + ticksLeft(seen.tick));
    for (const each of buttons) {
      each.hidden = !hasAll && briefing.levers[each.dataset.lever].offered_after > played && !seen.levers.includes(each.dataset.lever);
      each.setAttribute("aria-checked", seen.levers.includes(each.dataset.lever));
      each.setAttribute("aria-disabled", wait > 0);
    }
    const [price, missed, jobs] = seen.autopilot ?? [];
    autopilot.hidden = !seen.autopilot || !hasAll;
    autopilot.textContent = _("The autopilot pays up to %(price)s to save a job. Missed: %(missed)s of %(jobs)s.", { price: points(price), missed, jobs });
    const open = seen.requests.slice(0, MOST_REQUESTS_SHOWN);
    explained.hidden = open.length > 0;
    fillIfChanged(requests, open, () => open.map(request));
  }
  return { element, update };
}
