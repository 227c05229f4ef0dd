// The card that says what this player should do now.
import { byId, h } from "../dom.js";
import { scoreList } from "../game/scores.js";
import { madeMove } from "../game/seats.js";
import { waitingFor } from "../game/wording.js";
import { _, points } from "../words.js";
import { moveForm, secret } from "./move.js";
import { planForm } from "./plan.js";

const message = (heading, text) => [h("h2", heading), h("p.muted", text)];

export function unseatedStage({ type, status, name }) {
  if (type === "removed") {
    const again = h("a.button", { href: location.href }, _("Join again"));
    return [message(_("You are out of this room"), _("The teacher has removed you.")), again];
  }
  if (status === "ended") return message(_("This game has ended"), _("Ask your teacher for a new code."));
  return [h("h2.waiting", _("You are in, %(name)s", { name })), h("p.muted", _("You get a group and a role when the teacher starts the game."))];
}

/** Returns what the card depends on, and how to draw it. */
export function stage(state, { isPlayingOut, setbacks }, send) {
  const { round, role } = state;
  const drawn = (name, dependsOn, draw) => ({ key: [name, role, round.number, dependsOn], draw });
  if (isPlayingOut) return drawn("playing out", null, () => h("h2.waiting", _("The round is running")));
  if (state.over) return drawn("over", round.scores, () => gameOver(state));
  if (round.trial) {
    const hasLeft = state.has_left_result && state.waiting_for.length > 0;
    return drawn("result", hasLeft && state.waiting_for, () => result(state, hasLeft, send));
  }
  if (state.options.length) return drawn("move", null, () => moveForm(state, send));
  if (state.planning) {
    // A reply that the server did not take must not stay on show.
    return drawn("plan", [state.seats.A.name, setbacks], () => [
      h("h2.waiting", waitingFor({ ...state, waiting_for: ["A"] })),
      secret(state),
      planForm(state.planning, send),
    ]);
  }
  return drawn("waiting", state.waiting_for, () => [h("h2.waiting", waitingFor(state)), h("p.muted", idleBecause(state))]);
}

function idleBecause({ round, role }) {
  if (round.made_by[role] === "bot") return _("A bot moved for this seat before you came. You play from the next round.");
  if (round.moves[role]) return _("Your move: %(move)s.", { move: madeMove(round, role) });
  return role === "LA"
    ? _("There is no rule for you to change in this round.")
    : _("B has shut the server down for this round.");
}

function result(state, hasLeft, send) {
  const { round, role } = state;
  const onclick = ({ target }) => send({ type: "next" }, target);
  return [
    h("h2", _("Scores for round %(number)s", { number: round.number })),
    scoreList(round, role),
    hasLeft ? h("p.muted.waiting", waitingFor(state)) : h("button.button.primary.large", { onclick }, _("Next round")),
  ];
}

function gameOver({ round, role, seats, finished }) {
  const total = _("Your seat scored %(points)s points in all.", { points: points(seats[role].total) });
  return [
    h("h2", finished ? _("The game is over") : _("The teacher has ended the game")),
    h("p", total),
    round.trial && [h("h3", _("Scores for round %(number)s", { number: round.number })), scoreList(round, role)],
    byId("after-the-game").content.cloneNode(true),
  ];
}
