// The card that says what this player should do now.
import { byId, h } from "../dom.js";
import { payoffTable } from "../game/payoffs.js";
import { scoreList } from "../game/scores.js";
import { madeMove } from "../game/seats.js";
import { briefing, PRACTICE, roundOf, scoresTitle, waitingFor, why } from "../game/wording.js";
import { _, points } from "../words.js";
import { moveForm } from "./move.js";
import { planForm } from "./plan.js";
import { asked, heavyMove, secret, secretInWords } from "./question.js";

const message = (heading, text) => [h("h2", heading), h("p.muted", text)];

export function unseatedStage({ type, status, is_closed: isClosed, name }) {
  if (type === "removed") {
    const again = h("a.button", { href: location.href }, _("Join again"));
    return [message(_("You are out of this room"), _("The teacher has removed you.")), again];
  }
  if (isClosed) return message(_("This game has ended"), _("Ask your teacher for a new code."));
  if (status === "ended") return message(_("You are in, %(name)s", { name }), _("The lesson has ended. Keep this page open, and you play in the next one."));
  return [h("h2.waiting", _("You are in, %(name)s", { name })), h("p.muted", _("You get a group and a role when the teacher starts the game."))];
}

/** Returns what the card depends on, how to draw it, and what a screen reader is told. */
export function stage(state, { isPlayingOut, setbacks }, send) {
  const { round, role } = state;
  const drawn = (name, dependsOn, says, draw) => ({ key: [name, state.part, role, round.number, dependsOn], says: says.filter(Boolean).join(" "), draw });
  const scored = () => [_("You scored %(points)s.", { points: points(round.scores[role]) }), why(round, role)];
  if (isPlayingOut) return drawn("playing out", null, [], () => h("h2.waiting", _("The round is running")));
  if (state.over) return drawn("over", [round.scores, state.status], [`${endTitle(state)}.`, total(state)], () => gameOver(state));
  if (round.trial) {
    const waiting = state.has_left_result && waitingAfter(state);
    return drawn("result", waiting, waiting ? [waiting] : scored(), () => result(state, waiting, send));
  }
  const opening = `${roundOf(round)}.`;
  if (state.turn) {
    const known = [...secretInWords(state), state.turn.startsWith("B") && heavyMove(state)];
    return drawn("move", state.turn, [opening, _("Your turn."), ...known, asked(state)], () => moveForm(state, send));
  }
  if (state.planning) {
    const waiting = waitingFor({ ...state, waiting_for: [round.moves.A ? "LA" : "A"] });
    // A reply that the server did not take must not stay on show.
    return drawn("plan", [waiting, setbacks], [opening, waiting], () => [
      h("h2.waiting", waiting),
      secret(state),
      briefing.table && payoffTable({ need: round.need }),
      planForm(state.planning, send, round),
    ]);
  }
  const waiting = state.waiting_for.length ? waitingFor(state) : _("Waiting for the teacher");
  return drawn("waiting", waiting, [waiting], () => [h("h2.waiting", waiting), h("p.muted", idleBecause(state))]);
}

function waitingAfter(state) {
  if (state.waits_for_the_class) return _("Waiting for the other groups");
  return state.waiting_for.length > 0 && waitingFor(state);
}

function idleBecause({ round, role }) {
  if (round.made_by[role] === "bot") return _("A bot moved for this seat before you came. You play from the next round.");
  if (round.moves[role]) return _("Your move: %(move)s.", { move: madeMove(round, role) });
  return role === "LA"
    ? _("There is no rule for you to change in this round.")
    : _("B has shut the server down for this round.");
}

function result({ round, role }, waiting, send) {
  const onclick = ({ target }) => send({ type: "next" }, target);
  const label = round.number === PRACTICE ? _("Start for real") : _("Next round");
  return [h("h2", scoresTitle(round)), scoreList(round, role), waiting ? h("p.muted.waiting", waiting) : h("button.button.primary.large", { onclick }, label)];
}

const endTitle = ({ finished }) => (finished ? _("The game is over") : _("The teacher has ended the game"));

const total = ({ seats, role }) => _("Your seat scored %(points)s points in all.", { points: points(seats[role].total) });

function gameOver(state) {
  const { round, role, status } = state;
  const next = status === "between" ? _("Keep this page open. The next lesson starts here.") : _("Your summary comes when all groups are done.");
  return [
    h("h2", endTitle(state)),
    h("p", total(state)),
    status !== "ended" && h("p.callout.waiting", next),
    round.trial && [h("h3", scoresTitle(round)), scoreList(round, role)],
    byId("after-the-game").content.cloneNode(true),
  ];
}
