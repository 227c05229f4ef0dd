// The span of time that the dashboard plots. It is kept in the address, so a link can name it.
import { byId, fill, h } from "../dom.js";
import { _ } from "../words.js";

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const [SHORTEST, LONGEST] = [MINUTE, 400 * DAY];

const moments = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

export const fromTo = (start, end) => moments.formatRange(new Date(1000 * start), new Date(1000 * end));

export class Span {
  /** The site's time, in seconds since 1970. This device's clock may be wrong. */
  now;
  /** `seconds` up to `end`, or up to now if that is null. */
  value;
  #onChange;
  #label = h("span.muted");
  #later = h("button.button.small", { "aria-label": _("Later"), onclick: () => this.#move(1) }, "›");
  #toNow = h("button.button.small.wide", { onclick: () => this.set(this.value.seconds, null) }, _("Back to now"));
  #lengths = [[15 * MINUTE, _("15 min")], [HOUR, _("Hour")], [DAY, _("Day")], [7 * DAY, _("Week")], [30 * DAY, _("Month")], [365 * DAY, _("Year")]].map(([seconds, name]) =>
    h("button.button.small.wide", { "data-seconds": seconds, onclick: () => this.set(seconds, this.value.end) }, name),
  );

  constructor(section, onChange) {
    fill(byId("lengths"), this.#lengths);
    fill(byId("moving"), h("button.button.small", { "aria-label": _("Earlier"), onclick: () => this.#move(-1) }, "‹"), this.#later, this.#label, this.#toNow);
    const asked = new URLSearchParams(location.search);
    this.set(Number(asked.get("seconds")) || Number(section.dataset.seconds), Number(asked.get("end")) || null);
    this.#onChange = onChange;
  }

  get isLive() {
    return this.value.end === null;
  }

  is({ seconds, end }) {
    return seconds === this.value.seconds && end === this.value.end;
  }

  set(seconds, end) {
    this.value = { seconds: Math.round(Math.min(Math.max(seconds, SHORTEST), LONGEST)), end: end === null || end >= this.now ? null : Math.round(end) };
    for (const button of this.#lengths) button.setAttribute("aria-pressed", Number(button.dataset.seconds) === this.value.seconds);
    this.#later.disabled = this.#toNow.hidden = this.isLive;
    for (const [key, value] of Object.entries(this.value)) byId("span").elements[key].value = value ?? "";
    if (!this.#onChange) return;
    history.replaceState(null, "", `?seconds=${this.value.seconds}${this.isLive ? "" : `&end=${this.value.end}`}`);
    this.#onChange();
  }

  show({ start, end }) {
    this.#label.textContent = fromTo(start, end);
  }

  #move(direction) {
    if (this.now) this.set(this.value.seconds, (this.value.end ?? this.now) + direction * this.value.seconds);
  }
}
