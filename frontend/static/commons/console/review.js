import { byId, fill, h, pageData } from "../dom.js";
import { showMessages } from "../game/messages.js";
import { PlayedRounds } from "../game/rounds.js";
import { scoreList } from "../game/scores.js";
import { seatList } from "../game/seats.js";
import { roundOf, scoresTitle, useBriefing } from "../game/wording.js";
import { Picture } from "../picture/picture.js";
import { _ } from "../words.js";

const MILLISECONDS_A_ROUND = 4500;

const group = pageData("group");
useBriefing(group.briefing);

const picture = new Picture();
const rounds = new PlayedRounds((round) => {
  fill(byId("stage"), h("h2", scoresTitle(round)), picture.element, scoreList(round));
  rounds.playOut(picture, round, null, 0);
});
rounds.update(group.history);
fill(byId("seats"), h("h2", _("Totals")), seatList(group));
byId("chat").hidden = !group.chat.length;
showMessages(byId("chat").querySelector(".messages"), group.chat, ({ round }) => h("span.muted", roundOf({ number: round }, null), " · "));

const button = byId("replay");
const label = button?.textContent;
let replaying;

function replayFrom(at) {
  const isOver = at === group.history.length;
  clearTimeout(replaying);
  button.textContent = isOver ? label : _("Stop");
  replaying = isOver ? undefined : setTimeout(() => replayFrom(at + 1), MILLISECONDS_A_ROUND);
  if (isOver) return;
  rounds.pick(group.history[at]);
  rounds.playOut(picture, group.history[at]);
}

button?.addEventListener("click", () => replayFrom(replaying ? group.history.length : 0));
