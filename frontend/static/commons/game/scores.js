import { badge } from "../components.js";
import { h } from "../dom.js";
import { points } from "../words.js";
import { madeMove } from "./seats.js";
import { ROLES, why } from "./wording.js";

/** A scored round: each role's move, points and the reason for them, with `ownRole` first. */
export function scoreList(round, ownRole) {
  const roles = [...ROLES].sort((one, other) => (other === ownRole) - (one === ownRole));
  return h(
    "ul.list",
    roles.map((role) =>
      h(
        "li",
        { "data-score": role },
        badge(role),
        h("div.grow", round.moves[role] && h("strong", madeMove(round, role)), h("p.hint", why(round, role))),
        h("span.points", points(round.scores[role])),
      ),
    ),
  );
}
