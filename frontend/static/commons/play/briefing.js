// The cards that come before a lesson: who you are, what a server is, and this lesson's story.
import { roleOf } from "../components.js";
import { byId, fill, h } from "../dom.js";
import { emptyServer } from "../game/scenes.js";
import { briefing, roleTitle } from "../game/wording.js";
import { face } from "../picture/art.js";
import { Picture } from "../picture/picture.js";
import { readStored, store } from "../storage.js";
import { _ } from "../words.js";

const READ = "briefing cards";

const alreadyRead = () => readStored(READ)?.cards ?? [];

function roleCard(seat) {
  return [
    h("div.portrait", face(seat, "happy")),
    h("h2", _("You are %(role)s, %(title)s", { role: seat, title: roleTitle(seat) })),
    h("p", briefing.stakes[roleOf(seat)]),
    h("p.goal", briefing.goals[roleOf(seat)]),
  ];
}

/** A small server to try, so that the words come with something to see. */
export function serverCard() {
  const [picture, said] = [new Picture(), h("p.said", { "aria-live": "polite" })];
  const show = (workers) => {
    picture.show({ cores: 4, jobs: [{ seat: "A", workers, cores: Math.min(workers, 4) }] });
    said.textContent = workers > 4 ? _("Now they share the cores, and each is slower.") : _("Each worker has a core to itself.");
  };
  const tile = (workers) => h("label.choice", h("input", { type: "radio", name: "tried", checked: workers === 1, onchange: () => show(workers) }), h("strong", workers));
  show(1);
  return [
    h("h2", _("A server is a computer that people share")),
    h("p", _("Each tile is a core, which does the computing. To use cores, you start workers: copies of your program.")),
    h("div.toy", picture.element),
    h("fieldset", h("legend", _("Try more workers")), h("div.choices.strip", [1, 4, 8, 16].map(tile))),
    said,
  ];
}

function lessonCard(seat, seats) {
  const programs = Object.entries(seats).filter(([, each]) => each.is_program);
  return [
    new Picture().show(emptyServer(undefined, seat)).element,
    h("h2", briefing.name),
    h("p.prose", briefing.story || briefing.instructions[roleOf(seat)].join(" ")),
    programs.map(([role, { name }]) => h("p.callout", _("%(role)s is played by a computer program, “%(name)s”.", { role, name }))),
    byId("rematching") && !briefing.live && h("p.callout", byId("rematching").textContent),
    briefing.has_memory && !alreadyRead().includes("memory") && h("p.muted", _("The tank is the server’s memory. Every worker needs some.")),
  ];
}

/** The server is explained once in a tab. `onDone` follows the last card. */
export function briefingCards(seat, onDone, seats = {}) {
  // Under a queue, workers never share a core as they do on that card.
  const cards = [roleCard, !alreadyRead().includes("server") && !briefing.line && serverCard, lessonCard].filter(Boolean);
  const element = h("div.cards-in-turn", { tabindex: -1 });
  const finish = () => {
    store(READ, { version: 1, cards: [...new Set([...alreadyRead(), ...(briefing.line ? [] : ["server"]), ...(briefing.has_memory ? ["memory"] : [])])] });
    onDone();
  };
  const show = (at) => {
    const isLast = at === cards.length - 1;
    const dots = h("p.steps-taken", { "aria-hidden": "true" }, cards.map((_card, place) => h(place <= at ? "i.taken" : "i")));
    const next = h("button.button.primary.large", { "data-briefing": isLast ? "last" : "next", onclick: () => (isLast ? finish() : show(at + 1)) }, isLast ? _("Play") : _("Next"));
    fill(element, h("div.stack", cards[at](seat, seats)), h("div.stack.snug.at-the-foot", dots, next));
    element.focus({ preventScroll: true });
  };
  show(0);
  return element;
}
