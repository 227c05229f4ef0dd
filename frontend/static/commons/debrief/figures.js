import { lines } from "../charts/lines.js";
import { _ } from "../words.js";

export const roundAxis = (numbers) => ({ title: _("Round"), dtick: Math.ceil(numbers.length / 12) });

/** The class beside the selfish equilibrium and the social optimum. */
export function byRound({ by_round: rounds, workers_are_geometric: isGeometric }) {
  const x = rounds.map((round) => round.number);
  const figure = (key, title, y, own) => {
    const line = (part, name, colour, dash) => ({ name, colour, dash, x, y: rounds.map((round) => round[key][part]) });
    const series = [line("played", _("The class"), own), line("selfish", _("Selfish equilibrium"), "muted", "dash"), line("optimum", _("Social optimum"), "series-0", "dot")];
    return lines({ key, title, x: roundAxis(x), y: { rangemode: "tozero", ...y }, series, hasPoints: true });
  };
  return [
    figure("workers", _("The workers that A starts"), isGeometric ? { title: _("Workers (geometric mean)"), type: "log" } : { title: _("Workers (mean)") }, "A"),
    figure("points", _("The users’ points together"), { title: _("Points in a group") }, "ink"),
    figure("wasted_cores", _("Cores idle or wasted"), { title: _("Cores") }, "ink"),
  ];
}
