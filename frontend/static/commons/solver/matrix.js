// A game's table of payoffs.
import { h } from "../dom.js";
import { shown } from "./exact.js";

export const roleOf = (player, players) => (players[player] === "LA" ? "LA" : (["A", "B"][player] ?? ""));

export const named = (players, player) => h("bdi.player", { "data-role": roleOf(player, players) }, players[player]);

/** Each cell as its players' moves, in the order of the game's payoffs. */
export const cellsOf = (game) => game.moves.reduce((cells, own) => cells.flatMap((cell) => own.map((_label, at) => [...cell, at])), [[]]);

/** The last player has the columns. `marks(index)` may give `best`, `notes` and `kinds` of a cell. */
export function matrix(game, marks = () => ({})) {
  const columns = game.moves.at(-1);
  const last = game.players.length - 1;
  const cell = (index) => {
    const { best = [], kinds = [], notes = [] } = marks(index);
    const payoff = (own, player) => h(best[player] ? "u" : "span", { "data-role": roleOf(player, game.players) }, shown(own));
    const payoffs = game.payoffs[index].map((own, player) => [player > 0 && h("i", ", "), payoff(own, player)]);
    return h(["td", ...kinds].join("."), { title: notes.join(", ") || null }, payoffs, notes.length > 0 && h("span.hidden-label", notes.join(", ")));
  };
  const heading = (scope, player, label) => h("th", { scope, "data-role": roleOf(player, game.players) }, h("bdi", label));
  const row = (moves, at) =>
    h(
      "tr",
      heading("row", 0, moves.map((move, player) => game.moves[player][move]).join(" · ")),
      columns.map((_label, column) => cell(at * columns.length + column)),
    );
  const corner = h("td.hint", `${game.players.slice(0, last).join(" · ")} ↓ ${game.players[last]} →`);
  return h(
    "div.scrolls",
    { tabindex: 0 },
    h(
      "table.matrix",
      h("thead", h("tr", corner, columns.map((label) => heading("col", last, label)))),
      h("tbody", cellsOf({ moves: game.moves.slice(0, last) }).map(row)),
    ),
  );
}
