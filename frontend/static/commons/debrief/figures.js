import { lines } from "../charts/lines.js";
import { badge, table } from "../components.js";
import { h } from "../dom.js";
import { briefing } from "../game/wording.js";
import { _, percent, points } from "../words.js";

export const roundAxis = (numbers) => ({ title: _("Round"), dtick: Math.ceil(numbers.length / 12) });

export const workersAxis = (isGeometric) =>
  isGeometric ? { title: _("Workers (geometric mean)"), type: "log", tickformat: ",d" } : { title: _("Workers (mean)"), rangemode: "tozero" };

/** The class beside the selfish equilibrium and the social optimum. */
export function byRound({ by_round: rounds, workers_are_geometric: isGeometric }) {
  const x = rounds.map((round) => round.number);
  const figure = (key, title, y, own) => {
    const line = (part, name, colour, dash) => ({ name, colour, dash, x, y: rounds.map((round) => round[key][part]) });
    const series = [line("played", _("The class"), own), line("selfish", _("Selfish equilibrium"), "muted", "dash"), line("optimum", _("Social optimum"), "series-0", "dot")];
    return lines({ key, title, x: roundAxis(x), y, series, hasPoints: true, hasGaps: true });
  };
  return [
    briefing.asks_for_time
      ? figure("workers", _("The time that A requests"), { ...workersAxis(isGeometric), title: _("Ticks") }, "A")
      : figure("workers", _("The workers that A starts"), workersAxis(isGeometric), "A"),
    figure("points", _("The users’ points together"), { title: _("Points in a group") }, "ink"),
    // A request moves the same work to another time, so it leaves the idle cores as they are.
    !briefing.asks_for_time && figure("wasted_cores", _("Cores idle or wasted"), { title: _("Cores"), rangemode: "tozero" }, "ink"),
  ].filter(Boolean);
}

export function byRole({ by_round: rounds }) {
  const x = rounds.map((round) => round.number);
  const line = (role, name) => ({ name, colour: role, x, y: rounds.map((round) => round.scores[role]) });
  const series = [line("A", "A"), line("B", _("B, with a job"))];
  return lines({ key: "roles", title: _("Who got the points"), x: roundAxis(x), y: { title: _("Points (mean)"), rangemode: "tozero" }, series, hasPoints: true, hasGaps: true });
}

/** Of a lesson in real time. */
export function overTime(steps) {
  const x = steps.map(([seconds]) => seconds);
  const line = (name, colour, share) => ({ name, colour, x, y: steps.map((step) => Math.round(100 * share(step))) });
  const series = [line("A", "A", (step) => step[1]), line("B", "B", (step) => step[2]), line(_("Idle or wasted"), "muted", (step) => 1 - step[1] - step[2])];
  return lines({ key: "over-time", title: _("Who got the cores"), x: { title: _("Seconds") }, y: { title: _("Percent of the cores"), range: [0, 102] }, series });
}

/** Shares come first, since the treatments' points may be on different scales. */
export function sideBySide(treatments, heading = _("Treatment")) {
  const isLive = "over_time" in treatments[0];
  const share = (value) => (value === null ? "–" : percent(value));
  const row = (each) => [
    [h("strong", each.name), each.idea && h("span.hint.named", each.idea), each.includes_bots && h("span.hint", _("Bots’ moves are in these figures."))],
    ...(isLive ? [each.on_time, each.idle] : [each.overreach, each.share_of_the_possible]).map(share),
    ...["A", "B"].map((role) => (each.scores[role] == null ? "–" : points(each.scores[role]))),
  ];
  const columns = [...(isLive ? [_("Deadlines met"), _("Idle")] : [_("Rounds in which A took more than an equal share"), _("Share of the best possible score")]), badge("A"), badge("B")];
  return table([[heading], ...columns.map((each) => [each, true])], treatments.map(row));
}
