// The bar at the top of a student's screen.
import { h } from "../dom.js";
import { pointsInWords, roundOf } from "../game/wording.js";
import { face } from "../picture/art.js";
import { timer } from "../timer.js";
import { _ } from "../words.js";

export const whoYouAre = (role, detail, total) => [face(role), h("div.grow", h("h1.role-title.clipped", _("You are %(role)s", { role }), total && h("span.hint", total)), h("p.hint.clipped", detail))];

/** The timer is that of whoever must move. It waits while they read the briefing. */
export function statusBar(state, { showsTotal, openChat }) {
  const { role, round, turn, seconds_left: left, waiting_for: waitingFor, seats } = state;
  const seconds = turn ? left[turn] : (left.result ?? left.answer ?? left[waitingFor[0]]);
  const isTimed = !state.reading_briefing.includes(turn ? role : waitingFor[0]) && Boolean(openChat);
  const total = showsTotal && Boolean(seats[role].total) && [" · ", pointsInWords(seats[role].total)];
  const toChat = state.has_chat && !state.over && openChat && h("button.button.small.wide.to-chat", { onclick: openChat }, _("Chat"));
  return [whoYouAre(role, roundOf(round), total), toChat, isTimed && timer(state, seconds)];
}
