import { byId, fill, h, pageData } from "../dom.js";
import { PlayedRounds } from "../game/rounds.js";
import { scoreList } from "../game/scores.js";
import { seatList } from "../game/seats.js";
import { _ } from "../words.js";

const group = pageData("group");

const showScores = (round) =>
  fill(byId("stage"), h("h2", _("Scores for round %(number)s", { number: round.number })), scoreList(round));

fill(byId("seats"), h("h2", _("Totals")), seatList(group));
new PlayedRounds(showScores).update(group.history);
