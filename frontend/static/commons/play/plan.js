// While A decides, B can set a reply to each move that A may make.
import { fill, h } from "../dom.js";
import { amountInWords, amountOf, briefing, moveInWords } from "../game/wording.js";
import { _ } from "../words.js";

const key = (choice) => JSON.stringify([choice.action, choice.workers, choice.nice, choice.asks, choice.lever, choice.requested_time]);

export function planForm({ moves, replies, plan }, send, { levers }) {
  const isBooked = replies.some((reply) => levers.includes(reply.lever));
  const inWords = (reply) => (isBooked && !reply.lever ? _("%(move)s, and give up the booking", { move: moveInWords(reply) }) : moveInWords(reply));
  const planned = new Map((plan?.replies ?? []).map(({ to, play }) => [key(to), key(play)]));
  const byAmount = [...new Set(moves.map(amountOf))].map((count) =>
    moves.filter((move) => amountOf(move) === count),
  );
  const replyTo = (group) => {
    const set = new Set(group.map((move) => planned.get(key(move))));
    return set.size === 1 ? [...set][0] : null;
  };

  const select = (group, afterwards) => {
    const onchange = ({ target }) => {
      for (const move of group) planned.set(key(move), target.value || undefined);
      const pairs = moves.map((to) => ({ to, play: replies.find((reply) => key(reply) === planned.get(key(to))) }));
      send({ type: "plan", plan: { version: 1, replies: pairs.filter(({ play }) => play) } });
      afterwards();
    };
    const option = (reply) => h("option", { value: key(reply), selected: key(reply) === replyTo(group) }, inWords(reply));
    return h("select", { onchange }, h("option", { value: "" }, replyTo(group) === null ? _("It depends") : _("Ask me")), replies.map(option));
  };
  const row = (group) => h("label.plan-row", group.length > 1 ? amountInWords(amountOf(group[0])) : moveInWords(group[0]), select(group, showAlways));

  const always = h("label.plan-always");
  const rows = h("div.stack.snug");
  const showAlways = () => fill(always, _("Whatever A does"), select(moves, showRows));
  const showRows = () => fill(rows, (separately.checked ? moves.map((move) => [move]) : byAmount).map(row));
  const differsWithin = byAmount.some((group) => replyTo(group) === null);
  const separately = h("input", { type: "checkbox", checked: differsWithin, onchange: showRows });
  showAlways();
  showRows();
  return [
    h("p.hint", _("Your reply is played the moment A moves.")),
    always,
    h(
      "details.minor",
      { open: replyTo(moves) === null },
      h("summary", _("Set your reply to each move")),
      h(
        "div.stack.snug",
        h("p.plan-row", h("strong", briefing.asks_for_time ? _("If A requests") : _("If A starts")), h("strong", _("You play"))),
        rows,
        byAmount.length < moves.length && h("label.hint", separately, _("Reply to each of A’s moves separately")),
      ),
    ),
  ];
}
