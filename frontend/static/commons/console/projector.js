// The screen on the wall. It is sent no name and no secret.
import { Charts } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { Connection } from "../connection.js";
import { roundAxis, workersAxis } from "../debrief/figures.js";
import { byId, fillIfChanged, h } from "../dom.js";
import { briefing, PRACTICE, roundOf, useBriefing } from "../game/wording.js";
import { Wall } from "../live/wall.js";
import { _, ngettext } from "../words.js";
import { onTurn, onTurningKeys, remote } from "./remote.js";
import { sceneOnTheWall, Servers, showArrivals } from "./servers.js";
import { slidesAfter, slidesOfQuestions, story, whatToAimFor } from "./slides.js";

const SYNC_MILLISECONDS = 2000;

const connection = new Connection((message) => {
  if (message.type === "projection") show(message);
  if (message.type === "live" && message.part === part) wall.show(message);
});
setInterval(() => connection.send({ type: "sync" }), SYNC_MILLISECONDS);

const charts = new Charts();
const servers = new Servers();
const wall = new Wall({ servers: new Servers() });
let part;
let latest;
let at = 0;

function turn(by) {
  at += by;
  if (latest) show(latest);
}

onTurn(turn);
remote.onmessage = ({ data }) => turn(data);
onTurningKeys(turn);

function show(room) {
  const occasion = (each) => `${each?.part} ${each?.questions?.asking ?? ""}`;
  if (occasion(room) !== occasion(latest)) at = 0;
  const { status, briefings, debrief, questions } = (latest = room);
  const isInPlay = ["playing", "paused"].includes(status);
  const slides = questions ? slidesOfQuestions(questions, room.here) : debrief ? slidesAfter(room) : [];
  at = Math.max(0, Math.min(at, slides.length - 1));
  const slide = slides[at];
  const isLobby = status === "lobby" && !questions;
  document.body.dataset.status = questions ? "between" : status;
  byId("invitation").hidden = !room.admits || Boolean(slide && !slide.isNext && !questions?.asking.endsWith("open"));
  byId("invitation").classList.toggle("compact", !isLobby);
  byId("slides").hidden = slides.length < 2;
  byId("slide").textContent = `${at + 1} / ${slides.length}`;
  // While the groups play, the treatments' names would tell them what is being compared.
  const isBlind = briefings.length > 1 && !debrief;
  byId("lesson").textContent = slide?.title ?? (isBlind ? document.querySelector(".masthead .clipped").textContent : briefings.map((each) => each.name).join(" / "));
  const tally = ngettext("%(count)s student here", "%(count)s students here", room.here);
  fillIfChanged(byId("tally"), tally, () => tally);
  byId("arrivals").hidden = !isLobby;
  showArrivals(byId("arrivals"), isLobby ? room.here : 0);
  byId("paused").hidden = status !== "paused";
  useBriefing(briefings[0]);
  if (part !== undefined && part !== room.part) wall.close();
  part = room.part;
  const key = isInPlay && briefing.live ? part : isInPlay ? [room.part, room.in_round, room.further, room.workers, room.servers] : [room.part, status, debrief, at, room.beliefs, questions && [questions, room.here]];
  fillIfChanged(byId("wall"), key, () => {
    if (slide) return slide.draw();
    if (isInPlay && briefing.live) return wall.element;
    if (isInPlay && room.servers?.groups.length) return h("div.whole.with-side", everyServer(room.servers), h("section.stack", progress(room, isBlind), !isBlind && soFar(room)));
    if (isInPlay) return [h("section.stack", !isBlind && story(), progress(room, isBlind)), !isBlind && h("section.stack", whatToAimFor())];
    return null;
  });
}

function everyServer({ round, groups }) {
  const title = round === PRACTICE ? _("Every group’s server in the practice round") : _("Every group’s server in round %(number)s", { number: round });
  return h("section.stack.snug", h("h2", title), servers.show(groups.map(([number, each]) => [number, sceneOnTheWall(each)]), 1.25));
}

function progress({ in_round: inRound, further, veiled_from: veiledFrom, groups }, isBlind) {
  const rows = inRound.map(([number, count]) => [roundOf({ number }, isBlind ? null : briefing.rounds), count]);
  if (further) rows.push([veiledFrom ? _("Round %(number)s or later", { number: veiledFrom }) : _("Finished"), further]);
  const row = ([label, count]) =>
    h(
      "li.stack.snug",
      h("p.row.spread", h("strong", label), h("span.muted", ngettext("%(count)s group", "%(count)s groups", count))),
      h("div.dots", { "aria-hidden": "true", style: `--dot: ${groups > 30 ? 0.35 : 0.9}rem` }, Array.from({ length: count }, () => h("i"))),
    );
  return h("ul.stack.snug", rows.map(row));
}

function soFar({ workers: [played], workers_are_geometric: isGeometric }) {
  if (played.length < 2) return null;
  const series = [{ name: _("The class"), colour: "A", x: played.map(([number]) => number), y: played.map(([, count]) => count) }];
  const [title, unit] = briefing.asks_for_time ? [_("A’s request"), _("Ticks")] : [_("A’s workers"), _("Workers")];
  charts.show([lines({ key: "workers", title, x: roundAxis(series[0].x), y: { ...workersAxis(isGeometric), title: unit }, series, hasPoints: true })]);
  return charts.element;
}
