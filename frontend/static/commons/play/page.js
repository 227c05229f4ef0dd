import { loadPlotly } from "../charts/plotly.js";
import { badge } from "../components.js";
import { Connection } from "../connection.js";
import { byId, fill, fillIfChanged, h } from "../dom.js";
import { PlayedRounds } from "../game/rounds.js";
import { seatList } from "../game/seats.js";
import { goal, roleTitle, roundOf } from "../game/wording.js";
import { timer } from "../timer.js";
import { _ } from "../words.js";
import { stage, unseatedStage } from "./stage.js";

const PLAY_OUT_MILLISECONDS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 2200;

const playedRounds = new PlayedRounds();
const connection = new Connection(receive, () => ({ type: "ping", sequence: state?.sequence }));

let state;
let history = [];
let playingOut;
// The request that has no answer yet, and the button that made it.
let pending;
let setbacks = 0;

function receive(message) {
  if (message.type === "stale") connection.send({ type: "sync" });
  if (message.type === "lobby" || message.type === "removed") showUnseated(message);
  if (message.type === "state") update(message);
  if (message.type === "accepted" && message.request === pending?.request.type) pending = undefined;
  if (message.type === "refused") setBack();
  if (message.isFirst && pending) sendAgain();
}

function setBack() {
  if (pending?.button) pending.button.disabled = false;
  pending = undefined;
  setbacks += 1;
  draw();
}

function send(request, button) {
  pending = { request: { ...request, round: state.round.number }, button };
  if (button) button.disabled = true;
  connection.send(pending.request);
}

/** The old connection may or may not have delivered it, and the new snapshot tells which. */
function sendAgain() {
  const { request } = pending;
  const isOpen = state?.round.number === request.round && !state.over;
  const isWanted = isOpen && { move: state.options.length, plan: state.planning, next: !state.has_left_result }[request.type];
  if (isWanted) connection.send(request);
  else pending = undefined;
}

function update(next) {
  const before = state;
  if (!next.history) {
    if (before && next.sequence <= before.sequence) return;
    const missedSome = !before || next.sequence > before.sequence + 1;
    const revealsSecrets = next.over && history.some((past) => past.need === null || past.urgency === null);
    if (missedSome || revealsSecrets) connection.send({ type: "sync" });
  }
  if (before?.status === "paused" && next.status !== "paused") connection.dismissRefusal?.();
  state = next;
  history = next.history ?? history;
  const { round } = next;
  if (round.trial && history.at(-1)?.number !== round.number) history = [...history, { ...round, chart: next.chart }];

  const justScored = round.trial && before && !(before.round.trial && before.round.number === round.number);
  if (justScored && next.chart && PLAY_OUT_MILLISECONDS) playOut();
  if (!round.trial) playingOut = undefined;
  if (justScored || (before && before.round.number !== round.number)) scrollTo({ top: 0 });
  if (!before || (before.round.number === 1 && round.number > 1)) byId("how-to-play").open = round.number === 1;
  draw();
  if (!before) loadPlotly().catch(() => {});
}

function playOut() {
  clearTimeout(playingOut);
  playingOut = setTimeout(() => {
    playingOut = undefined;
    draw();
    // On a phone the scores are below the plots.
    byId("stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }, PLAY_OUT_MILLISECONDS);
}

function draw() {
  if (!state) return;
  const { role, round } = state;
  const game = byId("game");
  game.dataset.role = role;
  game.dataset.phase = round.trial ? "result" : "move";
  byId("status").hidden = byId("seats").hidden = false;
  byId("paused").hidden = state.status !== "paused" || state.over;
  fill(byId("status"), statusBar());
  playedRounds.update(history, playingOut ? PLAY_OUT_MILLISECONDS : 0);

  const current = stage(state, { isPlayingOut: Boolean(playingOut), setbacks }, send);
  // A button that was disabled when pressed has dropped the focus to the body.
  const hadFocus = byId("stage").contains(document.activeElement) || document.activeElement === document.body;
  const withGoal = () => [!round.trial && !state.over && h("p.eyebrow.goal", goal(role)), current.draw()];
  if (!fillIfChanged(byId("stage"), current.key, withGoal)) byId("stage").querySelector("form.move")?.showForecasts(state);
  else if (hadFocus) byId("stage").focus({ preventScroll: true });
  if (!playingOut) fill(byId("seats"), h("h2", _("Your group")), away(), seatList(state));
}

function statusBar() {
  const { role, round, seconds_left: left } = state;
  const seconds = left[role] ?? left.result ?? left[state.waiting_for[0]];
  return [
    badge(role),
    h("div.grow", h("h1.role-title", _("You are %(role)s, %(title)s", { role, title: roleTitle(role) })), h("p.hint", roundOf(round))),
    timer(state, seconds),
  ];
}

function away() {
  if (!state.away || state.over) return null;
  const onclick = () => connection.send({ type: "sync" });
  return h("div.callout.warning.row", h("p.grow", _("You missed your turns, so the group waits only briefly for you.")), h("button.button", { onclick }, _("I am back")));
}

function showUnseated(message) {
  state = undefined;
  history = [];
  byId("game").dataset.phase = "lobby";
  for (const id of ["status", "paused", "seats", "plots", "history"]) byId(id).hidden = true;
  if (!fillIfChanged(byId("stage"), [message.type, message.status], () => unseatedStage(message))) return;
  byId("how-to-play").open = message.status === "lobby";
  if (message.status === "lobby") loadPlotly().catch(() => {});
}
