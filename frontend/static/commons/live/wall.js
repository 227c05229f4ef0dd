// A live lesson on the teacher's screens: the class's one server, or all the groups' as one.
import { badge } from "../components.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { Picture } from "../picture/picture.js";
import { _, points } from "../words.js";
import { newsList, rulesInForce, topTable, trouble } from "./board.js";
import { clockOf, Feed, ticksLeft } from "./feed.js";
import { leverPanel } from "./levers.js";
import { LivePlots } from "./plots.js";
import { liveScene } from "./scene.js";

const everyGroup = ({ groups = {}, tick }) => Object.entries(groups).map(([number, group]) => [Number(number), liveScene({ ...group, tick })]);

/** With `sendAction`, it has the levers of a server that the whole class shares. With `servers`, it shows each group's. */
export class Wall {
  feed = new Feed();
  #plots = new LivePlots();
  #levers;
  #sendAction;
  #servers;
  #picture = new Picture();
  #pictured = h("div");
  #clock = h("strong.clock");
  #caption = h("span.muted");
  #trouble = h("p.trouble");
  #side = h("div.stack.snug");
  #controls = h("div");
  element = h(
    "div.live-wall",
    h("div.stack.snug.scrolling", h("p.row.spread", h("span.row", this.#clock, this.#caption)), this.#trouble, this.#pictured),
    h("div.stack.side", this.#controls, this.#plots.element, this.#side),
  );

  constructor({ sendAction, servers }) {
    this.#sendAction = sendAction;
    this.#servers = servers;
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
    const caption = isShared ? rulesInForce(seen.levers) : _("The plots add up all the groups’ servers.");
    this.#caption.textContent = seen.countdown ? _("The clock starts in %(seconds)s s.", { seconds: seen.countdown }) : caption;
    this.#trouble.textContent = isShared ? trouble(seen) : "";
    this.#plots.show(seen, samples);
    this.element.classList.toggle("pictured", Boolean(isShared || this.#servers));
    const pictured = isShared ? this.#picture.show(liveScene(seen), { isRunning: !seen.over }).element : this.#servers?.show(everyGroup(seen), 1.25);
    if (this.#pictured.firstChild !== pictured) fill(this.#pictured, pictured);
    if (!isShared) return true;
    if (this.#sendAction && !this.#levers) this.#controls.append((this.#levers = leverPanel(this.#sendAction, { hasAll: true })).element);
    this.#levers?.update(seen);
    const mean = (role) => h("span.row.tight", badge(role), h("span.points", points(seen.points[role] ?? 0)));
    fillIfChanged(this.#side, [seen.top, seen.points, seen.news], () => [
      h("p.row.spread", h("span.muted", _("Mean points")), mean("A"), mean("B")),
      this.#sendAction && [topTable(seen), newsList(seen.news)],
    ]);
    return true;
  }
}
