import { badge } from "../components.js";
import { h } from "../dom.js";
import { _, points } from "../words.js";
import { answerInWords, madeMove } from "./seats.js";
import { briefing, why } from "./wording.js";

/** A scored round: each seat's move, points and the reason for them, with `ownSeat` first. */
export function scoreList(round, ownSeat) {
  const seats = [...briefing.seats].sort((one, other) => (other === ownSeat) - (one === ownSeat));
  // A user needs to know when LA's change holds, and not how LA is scored.
  const reason = (seat) => (seat !== "LA" || [undefined, "LA"].includes(ownSeat) ? why(round, seat) : round.moves.LA?.lever && _("The change holds from the next round."));
  return h(
    "ul.list",
    seats.map((seat) =>
      h(
        "li",
        { "data-score": seat },
        badge(seat),
        h("div.grow", seat === "LA" && round.moves.answer && h("p", h("strong", answerInWords(round))), round.moves[seat] && h("strong", madeMove(round, seat)), h("p.hint", reason(seat))),
        h("span.points", points(round.scores[seat])),
      ),
    ),
  );
}
