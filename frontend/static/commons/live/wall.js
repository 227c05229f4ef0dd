// A live lesson on the teacher's screens: the class's one server, or all the groups' as one.
import { badge } from "../components.js";
import { fillIfChanged, h } from "../dom.js";
import { _, points } from "../words.js";
import { newsList, rulesInForce, topTable, trouble } from "./board.js";
import { clockOf, Feed, ticksLeft } from "./feed.js";
import { leverPanel } from "./levers.js";
import { LivePlots } from "./plots.js";

/** With `sendAction`, it has the levers of a server that the whole class shares. */
export class Wall {
  feed = new Feed();
  #plots = new LivePlots();
  #levers;
  #sendAction;
  #clock = h("strong.clock");
  #caption = h("span.muted");
  #trouble = h("p.trouble");
  #side = h("div.stack.snug");
  #controls = h("div");
  element = h(
    "div.live-wall",
    h("div.stack.snug.scrolling", h("p.row.spread", h("span.row", this.#clock, this.#caption)), this.#trouble, this.#plots.element),
    h("div.stack.side", this.#controls, this.#side),
  );

  constructor(sendAction) {
    this.#sendAction = sendAction;
  }

  close() {
    this.#plots.close();
  }

  /** False if a frame has been missed. */
  show(frame) {
    if (!this.feed.take(frame)) return false;
    const { seen, samples } = this.feed;
    const isShared = Boolean(seen.crowd);
    this.element.classList.toggle("shared", isShared);
    this.#clock.textContent = clockOf(ticksLeft(seen.tick));
    const caption = isShared ? rulesInForce(seen.levers) : _("All the groups’ servers, added up");
    this.#caption.textContent = seen.countdown ? _("The clock starts in %(seconds)s s.", { seconds: seen.countdown }) : caption;
    this.#trouble.textContent = isShared ? trouble(seen) : "";
    this.#plots.show(seen, samples);
    if (!isShared) return true;
    if (this.#sendAction && !this.#levers) this.#controls.append((this.#levers = leverPanel(this.#sendAction)).element);
    this.#levers?.update(seen);
    const mean = (role) => h("span.row.tight", badge(role), h("span.points", points(seen.points[role] ?? 0)));
    fillIfChanged(this.#side, [seen.top, seen.points, seen.news], () => [
      h("p.row.spread", h("span.muted", _("Mean points")), mean("A"), mean("B")),
      topTable(seen),
      this.#sendAction && newsList(seen.news),
    ]);
    return true;
  }
}
