// While A decides, B can set a reply to each move that A may make.
import { fill, h } from "../dom.js";
import { moveInWords, workers } from "../game/wording.js";
import { _ } from "../words.js";

const key = (choice) => JSON.stringify([choice.action, choice.workers, choice.nice, choice.asks, choice.lever]);

export function planForm({ moves, replies, plan }, send, hasJob) {
  const planned = new Map((plan?.replies ?? []).map(({ to, play }) => [key(to), key(play)]));
  const byWorkers = [...new Set(moves.map((move) => move.workers))].map((count) =>
    moves.filter((move) => move.workers === count),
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
    const option = (reply) => h("option", { value: key(reply), selected: key(reply) === replyTo(group) }, moveInWords(reply));
    return h("select", { onchange }, h("option", { value: "" }, replyTo(group) === null ? _("It depends") : _("Ask me")), replies.map(option));
  };
  const row = (group) => h("label.plan-row", group.length > 1 ? workers(group[0].workers) : moveInWords(group[0]), select(group, showAlways));

  const always = h("label.plan-always");
  const rows = h("div.stack.snug");
  const showAlways = () => fill(always, _("Whatever A does"), select(moves, showRows));
  const showRows = () => fill(rows, (separately.checked ? moves.map((move) => [move]) : byWorkers).map(row));
  const differsWithin = byWorkers.some((group) => replyTo(group) === null);
  const separately = h("input", { type: "checkbox", checked: differsWithin, onchange: showRows });
  showAlways();
  showRows();
  const away = !hasJob && replies.find((reply) => reply.action === "run" && !reply.workers && !reply.lever);
  const stayAway = ({ target }) => {
    Object.assign(always.querySelector("select"), { value: key(away) }).dispatchEvent(new Event("change"));
    target.disabled = true;
  };
  return [
    away && !planned.size && h("button.button.primary.large", { onclick: stayAway }, _("Stay away")),
    h("p.hint", _("You can reply in advance. It is played the moment A moves.")),
    always,
    h(
      "details.minor",
      { open: replyTo(moves) === null },
      h("summary", _("Set your reply to each move")),
      h(
        "div.stack.snug",
        h("p.plan-row", h("strong", _("If A starts")), h("strong", _("You play"))),
        rows,
        byWorkers.length < moves.length && h("label.hint", separately, _("Reply to each of A’s moves separately")),
      ),
    ),
  ];
}
