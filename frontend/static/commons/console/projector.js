// The screen on the wall. It is sent no name and no secret.
import { Charts } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { badge } from "../components.js";
import { Connection } from "../connection.js";
import { byRound, roundAxis } from "../debrief/figures.js";
import { byId, fillIfChanged, h } from "../dom.js";
import { payoffTable } from "../game/payoffs.js";
import { briefing, roundOf, useBriefing } from "../game/wording.js";
import { _, ngettext } from "../words.js";

const SYNC_MILLISECONDS = 2000;
const MOST_SENTENCES = 4;

const connection = new Connection((message) => message.type === "projection" && show(message));
setInterval(() => connection.send({ type: "sync" }), SYNC_MILLISECONDS);

const charts = [];

function chartsAt(at, figures) {
  charts[at] ??= new Charts();
  charts[at].show(figures);
  return charts[at].element;
}

function show(room) {
  const { status, briefings, debrief } = room;
  const isInPlay = ["playing", "paused"].includes(status);
  document.body.dataset.status = status;
  byId("invitation").hidden = status === "ended" || room.is_locked;
  byId("invitation").classList.toggle("compact", status !== "lobby");
  // While the groups play, the treatments' names would tell them what is being compared.
  const isBlind = briefings.length > 1 && !debrief;
  byId("lesson").textContent = isBlind ? document.querySelector(".masthead .clipped").textContent : briefings.map((each) => each.name).join(" / ");
  const tally = [ngettext("%(count)s student here", "%(count)s students here", room.here), status === "paused" && _("Paused")];
  fillIfChanged(byId("tally"), tally, () => tally.filter(Boolean).join(" · "));
  useBriefing(briefings[0]);
  const key = isInPlay ? [room.part, room.in_round, room.further, room.workers] : [room.part, status, debrief];
  fillIfChanged(byId("wall"), key, () => {
    if (debrief) return debrief.map((each, at) => debriefed(each, at, debrief.length === 1));
    if (isInPlay) return [h("section.stack", progress(room, isBlind), !isBlind && story()), h("section.stack", isBlind ? null : soFar(room))];
    return status === "lobby" && !isBlind ? h("section.stack.whole", story()) : null;
  });
}

const story = () => h("p.prose", briefing.story);

function progress({ in_round: inRound, further, veiled_from: veiledFrom, groups }, isBlind) {
  const rows = inRound.map(([number, count]) => [roundOf({ number }, isBlind ? null : briefing.rounds), count]);
  if (further) rows.push([veiledFrom ? _("Round %(number)s or later", { number: veiledFrom }) : _("Finished"), further]);
  const bar = ([label, count]) =>
    h("li", h("p.row.spread", h("strong", label), h("span.muted", ngettext("%(count)s group", "%(count)s groups", count))), h("div.meter", h("span", { style: `width: ${(100 * count) / groups}%` })));
  return h("ul.stack.snug", rows.map(bar));
}

function soFar({ workers: [played] }) {
  if (played.length < 2) {
    const goals = Object.keys(briefing.instructions).map((role) => h("li", badge(role), h("p", briefing.goals[role])));
    return briefing.table ? payoffTable() : h("ul.list", goals);
  }
  const series = [{ name: _("The class"), colour: "A", x: played.map(([number]) => number), y: played.map(([, count]) => count) }];
  return chartsAt(0, [lines({ key: "workers", title: _("The workers that A starts"), x: roundAxis(series[0].x), y: { title: _("Workers"), rangemode: "tozero" }, series, hasPoints: true })]);
}

function debriefed(each, at, isAlone) {
  const sentences = h("ul.bullets", each.sentences.slice(0, isAlone ? MOST_SENTENCES : 1).map((sentence) => h("li", sentence)));
  const points = each.by_round.length > 0 && chartsAt(at, byRound(each).filter((figure) => figure.key === "points"));
  if (!isAlone) return h("section.stack", h("h2", each.name), points, sentences);
  const questions = each.questions.length > 0 && h("section.whole", h("ol.bullets.questions", each.questions.map((question) => h("li", question))));
  return [h("section.stack", sentences), h("section.stack", points), questions];
}
