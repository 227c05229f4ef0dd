import { Charts } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { badge, meter, table } from "../components.js";
import { byId, fill, h, pageData } from "../dom.js";
import { briefing, moveInWords, useBriefing } from "../game/wording.js";
import { _, dateAndTime, figure, ngettext, number, percent } from "../words.js";
import { byRole, byRound, roundAxis, sideBySide } from "./figures.js";

const MOST_MOVES = 6;

const { briefings, treatments, so_far: soFar } = pageData("shown");

if (byId("side-by-side")) fill(byId("side-by-side"), sideBySide(treatments));
if (byId("so-far")) fill(byId("so-far"), sideBySide(soFar, _("Lesson")));

for (const [at, article] of document.querySelectorAll(".treatment").entries()) {
  useBriefing(briefings[at]);
  const draw = { "by-round": (debrief) => plotted([...byRound(debrief), byRole(debrief)]), moves, earlier };
  for (const place of article.querySelectorAll("[data-charts]")) fill(place, draw[place.dataset.charts](treatments[at]));
}

function plotted(figures) {
  const charts = new Charts();
  charts.element.dataset.columns = figures.length;
  charts.show(figures);
  return charts.element;
}

function moves(debrief) {
  const titles = { A: "", B: briefing.always_needs ? "" : _("with a job"), idle: _("with no job"), LA: "" };
  return Object.entries(debrief.moves).map(([key, counts]) => {
    const role = key === "idle" ? "B" : key;
    const all = counts.reduce((sum, [, count]) => sum + count, 0);
    const row = ([choice, count]) => h("li", h("p.row.spread.tight.hint", h("span", moveInWords(choice)), percent(count / all)), meter(count / all, role));
    const [common, rare] = [counts.slice(0, MOST_MOVES), counts.slice(MOST_MOVES)];
    const share = percent(rare.reduce((sum, [, count]) => sum + count, 0) / all);
    const others = ngettext("%(count)s other move, %(share)s", "%(count)s other moves, %(share)s in all", rare.length, { share });
    return h(
      "div.stack.snug",
      h("h3.row", badge(role), titles[key]),
      h("ul.stack.snug", common.map(row)),
      rare.length > 0 && h("details.minor", h("summary", others), h("ul.stack.snug", rare.map(row))),
    );
  });
}

function earlier({ by_round: rounds, earlier: rooms }) {
  const last = Math.max(...rounds.map((round) => round.number), ...rooms.flatMap((room) => room.points.map(([at]) => at)));
  const x = Array.from({ length: last }, (_none, at) => at + 1);
  const line = (name, colour, points) => ({ name, colour, x, y: x.map((at) => new Map(points).get(at) ?? null) });
  const name = (room) => `${room.title} · ${dateAndTime(new Date(room.at))}`;
  const series = [
    line(_("This class"), "ink", rounds.map((round) => [round.number, round.points.played])),
    ...rooms.map((room, at) => line(name(room), `series-${at}`, room.points)),
  ];
  const row = ({ overall, differs, ...room }) => [
    [h("bdi", name(room)), differs && h("span.hint", _("Its numbers were different."))],
    number(overall.rounds),
    ...[overall.scores.A, overall.scores.B, overall.fairness, overall.wasted_cores].map(figure),
  ];
  return [
    plotted([lines({ key: "earlier", title: _("The users’ points together"), x: roundAxis(x), y: { title: _("Points in a group"), rangemode: "tozero" }, series, hasPoints: true })]),
    table([[_("Room")], [_("Rounds"), true], ["A", true], ["B", true], [_("Fairness"), true], [_("Idle cores"), true]], rooms.map(row)),
    h("p.hint", _("Each room had its own random draws, so compare the levels and not single rounds.")),
  ];
}
