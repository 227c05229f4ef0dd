import { loadPlotly } from "../charts/plotly.js";
import { roleOf } from "../components.js";
import { Connection } from "../connection.js";
import { byId, fill, fillIfChanged, h, loadScript } from "../dom.js";
import { howToPlay } from "../game/instructions.js";
import { PlayedRounds } from "../game/rounds.js";
import { seatList } from "../game/seats.js";
import { briefing, roleTitle, useBriefing } from "../game/wording.js";
import { playOutMilliseconds } from "../picture/film.js";
import { Picture } from "../picture/picture.js";
import { _ } from "../words.js";
import { briefingCards } from "./briefing.js";
import { Chat } from "./chat.js";
import { stage, unseatedStage } from "./stage.js";
import { statusBar } from "./status.js";
import { showSummary } from "./summary.js";

const MILLISECONDS_FOR_AN_ANSWER = 3000;
const MILLISECONDS_FOR_FORECASTS = 8000;

const playedRounds = new PlayedRounds();
const picture = new Picture();
const connection = new Connection(receive);
const chat = new Chat((text) => connection.send({ type: "say", text }));
const moreTime = byId("more-time").querySelector("input");

let state;
let history = [];
// With no seat, what the server's pong is compared with in place of the group's sequence.
let standing;
// They follow a move form that lacks them, and may overtake it.
let forecasts;
let playingOut;
// The round whose move the picture previews.
let previewed;
// A game that ends before this page's eyes shows its last round first.
let lingers = false;
// The seat whose briefing has been read here. The server may not have heard yet.
let briefedFor;
// The request that has no answer yet, and the button that made it.
let pending;
let setbacks = 0;
// A lesson in real time draws itself. Its code is fetched only when one begins.
let livePage;
// So is the code for the teacher's questions.
let questions;

const page = {
  send,
  tell: (request) => connection.send({ ...request, round: state.round.number }),
  show(scene) {
    previewed = state.turn ? state.round.number : undefined;
    picture.film = undefined;
    picture.show(scene);
  },
  hasPreview: () => previewed === state.round.number,
  toTheEnding() {
    lingers = false;
    draw();
    scrollTo({ top: 0 });
  },
};

byId("picture").append(picture.element);
const sync = () => connection.send({ type: "sync" });
// The server knows what became of the seat, so the page is fetched again. One that never got in would loop.
const explainLoss = connection.onShutOut;
connection.onShutOut = () => (state || standing ? location.replace("?lost") : explainLoss());
if (location.search) window.history.replaceState(null, "", location.pathname);
moreTime.addEventListener("change", () => connection.send({ type: "time", is_wanted: moreTime.checked }));
byId("status").addEventListener("urgent", () => state?.turn && announce(_("Ten seconds left.")));

function receive(message) {
  if (message.type === "stale" || (message.type === "pong" && hasMissedSomething(message))) sync();
  if (message.type === "forecasts") showForecasts(message);
  if (message.type === "lobby" || message.type === "removed") showUnseated(message);
  if (message.type === "state") update(message);
  if (["lobby", "removed", "state"].includes(message.type)) followQuestions((state ?? message).asking ?? "");
  if (message.type === "live" && message.part === state?.part) livePage?.then((page) => page.showFrame(message) || sync());
  if (message.type === "live" && (message.changes.countdown === 1 || message.changes.tick > 0) && isReading()) finishBriefing();
  if (message.type === "state" && message.history && state?.reading_briefing.includes(state.role) && briefedFor === seatKey()) page.tell({ type: "briefed" });
  if (message.type === "said") hear(message);
  if (message.type === "accepted" && message.request === pending?.request.type) pending = undefined;
  if (message.type === "refused") message.request === "say" ? chat.giveBack() : message.request === "predict" || setBack();
  if (pending && (message.isFirst || (message.history && isOverdue(pending)))) sendAgain();
}

function followQuestions(asking) {
  if (asking) questions ??= import("./questions.js");
  questions?.then(({ showQuestions }) => showQuestions(asking), () => location.reload());
}

const isOverdue = ({ sentAt }) => performance.now() - sentAt > MILLISECONDS_FOR_AN_ANSWER;

/** The server answers in order, so whatever was due before this pong is lost. */
function hasMissedSomething({ mark, receivedAt }) {
  const lacksForecasts = state?.awaits && receivedAt - state.receivedAt > MILLISECONDS_FOR_FORECASTS;
  return mark !== (state?.sequence ?? standing) || lacksForecasts || (pending && isOverdue(pending));
}

const withForecasts = (given) => (given.awaits && given.awaits === forecasts?.about ? { ...given, options: forecasts.options, awaits: null } : given);

function showForecasts(message) {
  forecasts = message;
  if (state?.awaits !== message.about) return;
  state = withForecasts(state);
  byId("stage").querySelector("form.move")?.update(state);
}

function announce(text) {
  byId("announcer").textContent = text;
}

function hear({ sequence, message }) {
  if (sequence <= state?.sequence) return;
  if (sequence !== state?.sequence + 1) return void sync();
  state.sequence = sequence;
  chat.show(message);
}

function setBack() {
  if (pending?.button) Object.assign(pending.button, { disabled: false, isSent: false });
  pending = undefined;
  setbacks += 1;
  draw();
}

function send(request, button) {
  pending = { request: { ...request, round: state.round.number }, button, part: state.part, turn: state.turn, sentAt: performance.now() };
  if (button) Object.assign(button, { disabled: true, isSent: true });
  connection.send(pending.request);
}

/** The old connection may or may not have delivered it, and the new snapshot tells which. */
function sendAgain() {
  const { request, part, turn } = pending;
  const isOpen = state?.part === part && state.round.number === request.round && !state.over;
  const isWanted = isOpen && { move: state.turn === turn, plan: state.planning, next: !state.has_left_result }[request.type];
  pending = isWanted ? { ...pending, sentAt: performance.now() } : undefined;
  if (isWanted) connection.send(request);
}

function update(next) {
  const before = state?.part === next.part ? state : undefined;
  // A new connection is believed, since a restored backup takes the game back.
  if (state && next.sequence < state.sequence + !next.history && !(next.isFirst && next.history)) return;
  // Only a whole snapshot brings a lesson's briefing.
  if (!next.history && !before) return void sync();
  const revealsSecrets = next.over && history.some((past) => Object.values(past.needs).includes(null) || past.urgency === null);
  if (!next.history && (next.follows > before.sequence || revealsSecrets)) sync();
  if (!before) beginLesson({ ...next.briefing, recorded: Object.keys(next.seats).filter((seat) => next.seats[seat].is_recorded) });
  document.body.classList.add("seated");
  byId("group-number").textContent = _("Number %(number)s", { number: next.group });
  if (briefing.live) return void updateLive(next, !before);
  if (before?.status === "paused" && next.status !== "paused") connection.dismissRefusal?.();
  state = withForecasts(next);
  history = next.history ?? history;
  const { round } = next;
  if (round.trial && history.at(-1)?.number !== round.number) history = [...history, { ...round, chart: next.chart }];

  const justScored = round.trial && before && !(before.round.trial && before.round.number === round.number);
  if (justScored) lingers = next.over && next.finished;
  if (justScored && !isReading()) playOut(history.at(-1));
  if (!round.trial) playingOut = undefined;
  const isTyping = byId("chat").contains(document.activeElement);
  if (!isTyping && (justScored || before?.round.number !== round.number)) scrollTo({ top: 0 });
  draw();
  chat.add(next.chat ?? [], next.seats);
  if (before && (before.status === "paused") !== (next.status === "paused")) announce(next.status === "paused" ? byId("paused").textContent : _("The game goes on."));
}

function updateLive(next, isNewLesson) {
  state = next;
  if (isNewLesson) livePage = loadScript(byId("live").dataset.words).then(() => import("../live/play.js")).then(({ LivePage }) => new LivePage(next, (request) => connection.send(request), announce));
  livePage.then((page) => page.showState(next), () => location.reload());
  byId("game").dataset.phase = isReading() ? "briefing" : "live";
  byId("game").dataset.role = byId("status").dataset.role = roleOf(next.role);
  for (const id of ["untitled", "paused", "more-time"]) byId(id).hidden = true;
  for (const id of ["status", "seats"]) byId(id).hidden = false;
  byId("live").hidden = isReading();
  if (isReading()) showBriefing();
  byId("chat").hidden = !next.has_chat || next.over;
  showSummary(["between", "ended"].includes(next.status) && next.part);
  fill(byId("seat-list"), seatList(next, { isDiscreet: true }));
  chat.add(next.chat ?? [], next.seats);
}

function beginLesson(given) {
  livePage?.then((page) => page.close());
  livePage = undefined;
  byId("live").hidden = true;
  delete byId("status").dataset.role;
  useBriefing(given);
  playingOut = previewed = undefined;
  lingers = false;
  playedRounds.update([]);
  chat.clear();
  Object.assign(byId("how-to-play"), { hidden: !given, open: false });
  fill(byId("how-to-play").lastElementChild, given && howToPlay());
  loadPlotly().catch(() => {});
}

/** Drawing the plots would make the film stutter, so those that are out of sight wait for its end. */
async function playOut(round) {
  if (!playOutMilliseconds() || !round.chart) return;
  const film = (playingOut = {});
  if (byId("how-to-play").parentElement.getBoundingClientRect().top < innerHeight / 2) playedRounds.update(history);
  await playedRounds.playOut(picture, round, state.role);
  if (playingOut !== film) return;
  playingOut = undefined;
  draw();
}

const seatKey = () => `${state.part} ${state.role}`;

function isReading() {
  if (!state?.reading_briefing.includes(state.role) || state.over) return false;
  return briefedFor !== seatKey();
}

function showBriefing() {
  if (!fillIfChanged(byId("stage"), ["briefing", seatKey()], () => briefingCards(state.role, finishBriefing, state.seats))) return;
  announce(`${briefing.name}. ${_("You are %(role)s, %(title)s", { role: state.role, title: roleTitle(state.role) })}.`);
}

function finishBriefing() {
  briefedFor = seatKey();
  page.tell({ type: "briefed" });
  scrollTo({ top: 0 });
  if (!briefing.live) return draw();
  if (byId("live").dataset.isSolo) connection.send({ type: "pause", is_wanted: false });
  return updateLive(state, false);
}

function draw() {
  if (!state || briefing.live) return;
  const { role } = state;
  const isAtTheEnding = state.over && !lingers && !playingOut;
  const current = stage(state, { history, isPlayingOut: Boolean(playingOut), isAtTheEnding, setbacks }, page);
  byId("game").dataset.role = roleOf(role);
  byId("game").dataset.phase = isReading() ? "briefing" : current.phase;
  byId("status").hidden = byId("seats").hidden = false;
  byId("untitled").hidden = true;
  byId("paused").hidden = state.status !== "paused" || state.over;
  byId("chat").hidden = !state.has_chat || state.over;
  byId("more-time").hidden = !state.has_timer || state.over || ![1, 2].includes(state.time_factor);
  moreTime.checked = state.time_factor === 2;
  fill(byId("status"), statusBar(state, { showsTotal: !playingOut, openChat: !isReading() && (() => chat.open()) }));
  if (isReading()) return showBriefing();
  showSummary(["between", "ended"].includes(state.status) && isAtTheEnding && state.part);
  if (!playingOut) playedRounds.update(history);
  if (current.phase === "result") playedRounds.playOut(picture, history.at(-1), role, 0);

  // A button that was disabled when pressed has dropped the focus to the body.
  const hadFocus = byId("stage").contains(document.activeElement) || document.activeElement === document.body;
  if (fillIfChanged(byId("stage"), current.key, current.draw)) {
    if (hadFocus) byId("stage").focus({ preventScroll: true });
    announce(current.says);
  } else {
    byId("stage").querySelector("form.move, .predicting")?.update(state);
    if (current.waiting) byId("stage").querySelector(".waiting").textContent = current.waiting;
  }
  if (!playingOut) fill(byId("seat-list"), away(), seatList(state));
}

function away() {
  if (!state.away || state.over) return null;
  return h("div.callout.warning.row", h("p.grow", _("You missed your turns, so the group waits only briefly for you.")), h("button.button", { onclick: sync }, _("I am back")));
}

function showUnseated(message) {
  state = pending = playingOut = undefined;
  standing = message.standing ?? message.type;
  history = [];
  document.body.classList.remove("seated");
  byId("game").dataset.phase = "lobby";
  byId("untitled").hidden = false;
  for (const id of ["status", "paused", "chat", "seats", "plots", "history"]) byId(id).hidden = true;
  // Its timer would otherwise run on, out of sight.
  fill(byId("status"));
  showSummary(["between", "ended"].includes(message.status) && message.part);
  const isNew = fillIfChanged(byId("stage"), [message.type, message.status, message.is_closed, message.name], () => unseatedStage(message));
  if (!isNew && !livePage) return;
  beginLesson(message.status === "lobby" ? message.briefing : null);
  announce(byId("stage").querySelector("h2").textContent);
}
