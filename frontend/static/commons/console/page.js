import { Connection } from "../connection.js";
import { byId, fill, fillIfChanged, h, showStatus } from "../dom.js";
import { showMessages, showNames } from "../game/messages.js";
import { seatList } from "../game/seats.js";
import { briefing, roundOf, rulesInForce, useBriefing } from "../game/wording.js";
import { doingOf, rulesInForce as liveRules } from "../live/board.js";
import { Wall } from "../live/wall.js";
import { timer } from "../timer.js";
import { _, ngettext } from "../words.js";
import { editStudent, showSettings, wireUp, words } from "./actions.js";
import { showQuestions } from "./questions.js";
import { onTurn, remote } from "./remote.js";

const LAST = 1e6;
const SYNC_DELAY_MILLISECONDS = 300;
const SYNC_MILLISECONDS_FOR_EACH_PLAYER = 2;

// Going offline sends no message, so the ping asks for all that is new.
const connection = new Connection(receive, asking);
const cards = new Map();
const chatLog = byId("chat").querySelector(".messages");

let room;
let offline = new Set();
let syncing;
let tallying;
let wall;

wireUp(() => connection.send(asking()));
onTurn((by) => remote.postMessage(by));
byId("revealing").addEventListener("change", () => cards.forEach((card) => showGroup(card.state)));

function asking() {
  return { type: "sync", has: [...cards].map(([number, card]) => [number, card.state.sequence]) };
}

function receive(message) {
  if (message.type === "room") {
    if (room?.part !== message.part || message.isFirst) forgetGroups();
    const [before, statusBefore] = [offline, room?.status];
    room = message;
    room.players.sort((one, other) => one.name.localeCompare(other.name, document.documentElement.lang, { numeric: true }));
    offline = new Set(room.players.filter((player) => !player.online).map((player) => player.id));
    for (const group of room.groups) showGroup({ ...group, receivedAt: message.receivedAt });
    const hasComeOrGone = ({ player }) => before.has(player) !== offline.has(player);
    for (const { state } of cards.values()) if (room.status !== statusBefore || Object.values(state.seats).some(hasComeOrGone)) showGroup(state);
    showRoom();
    // The chat has been deleted, or two entries have been merged.
    const ids = new Set([...room.players, ...room.removed].map(({ id }) => String(id)));
    if (!room.chat.length || [...chatLog.children].some(({ dataset }) => !ids.has(dataset.player))) fill(chatLog);
    showChat(room.chat);
    showNames(chatLog, [...room.players, ...room.removed].map(({ id, name }) => [id, name]));
  } else if (message.type === "group" && message.part === room?.part) {
    showGroup(message);
    // Once for all the groups that came together.
    clearTimeout(tallying);
    tallying = setTimeout(showTally);
  } else if (message.type === "live" && message.part === room?.part) {
    showLive(message);
  } else if (message.type === "said") {
    showChat([message.message]);
  } else if (message.type === "stale") {
    // A class joining at once would otherwise ask for one snapshot for each student.
    // A snapshot lists every player, so a larger class asks less often.
    syncing ??= setTimeout(() => {
      syncing = undefined;
      connection.send(asking());
    }, Math.max(SYNC_DELAY_MILLISECONDS, SYNC_MILLISECONDS_FOR_EACH_PLAYER * (room?.players.length ?? 0)));
  }
}

function showLive(frame) {
  useBriefing(room.briefings[0]);
  wall ??= new Wall({ sendAction: (action) => connection.send({ type: "action", action }) });
  if (!wall.element.isConnected) fill(byId("live-wall"), wall.element);
  byId("live-wall").hidden = !isInPlay();
  const before = wall.feed.seen?.groups ?? {};
  wall.show(frame);
  for (const [number, now] of Object.entries(frame.changes.groups ?? {})) {
    const card = cards.get(Number(number));
    if (card && JSON.stringify(now) !== JSON.stringify(before[number])) showGroup(card.state);
  }
}

function forgetGroups() {
  wall?.close();
  wall = undefined;
  byId("live-wall").hidden = true;
  cards.clear();
  fill(byId("groups"));
  fill(chatLog);
}

const isInPlay = () => ["playing", "paused"].includes(room.status);

function showRoom() {
  showStatus(byId("room-status"), room.status, words.statuses[room.status]);
  showSettings(room);
  for (const warning of document.querySelectorAll("[data-disk]")) warning.hidden = warning.dataset.disk !== room.disk;
  document.body.classList.toggle("in-real-time", Boolean(room.briefings[0].live));
  if (!isInPlay()) byId("live-wall").hidden = true;
  byId("invitation").hidden = byId("more").hidden = room.is_closed;
  byId("invitation").classList.toggle("compact", room.status !== "lobby");
  // Once they play, the groups matter more than the code, which the projector still shows.
  const [above, below] = [byId("above-the-groups"), byId("below-the-groups")];
  const [place, other] = room.status === "lobby" ? [above, below] : [below, above];
  if (place.hidden) place.append(byId("invitation"));
  [place.hidden, other.hidden] = [false, true];
  const minutes = Math.floor(room.parts[0].seconds_ago / 60);
  byId("elapsed").textContent = room.parts[0].has_begun && room.status !== "ended" ? `· ${_("%(minutes)s min since the start", { minutes })}` : "";
  byId("add-program").hidden = room.is_closed;
  byId("nobody").hidden = room.players.length + room.removed.length > 0;

  showRandomLength(room.random_length);

  const next = room.parts.find((part) => !part.has_begun);
  const isAfter = ["between", "ended"].includes(room.status);
  byId("next-lesson").hidden = !(isAfter && next);
  byId("next-lesson").textContent = next ? _("Next: %(lesson)s", { lesson: next.name }) : "";
  byId("to-debrief").hidden = !(isAfter && room.parts[0].has_begun);
  const isAsking = showQuestions(room);
  for (const id of ["start", "next-lesson"]) byId(id).classList.toggle("primary", !isAsking);
  byId("to-debrief").classList.toggle("primary", !next && !isAsking);
  byId("slide-turning").hidden = !(isAfter || room.questions.shown);
  const noted = room.parts.filter((part) => part.note && (part.number === room.part || (isAfter && part === next)));
  fillIfChanged(byId("notes"), noted, () => noted.map(({ name, note }) => h("p.prose", h("strong", `${name}. `), note)));
  fillIfChanged(byId("parts"), [room.parts, room.part, room.status], () => room.parts.map(step));
  showTally();
}

/** It is folded, since the console may be on the wall and the students must not know. */
function showRandomLength(length) {
  byId("random-length").hidden = !length;
  if (!length) return;
  const values = { ...length, rounds: ngettext("%(count)s round", "%(count)s rounds", length.rounds) };
  fillIfChanged(byId("random-length").firstElementChild, length.lesson, () => _("“%(lesson)s” has a random length. See how long it will be", length));
  fillIfChanged(byId("drawn-length"), values, () => _("It will last %(rounds)s, about %(minutes)s min. Keep that from the students.", values));
}

function step({ number, name, has_begun: hasBegun }) {
  const current = { "aria-current": number === room.part && room.status !== "ended" ? "step" : null };
  return h("li.pill", current, `${number}. ${name}`, hasBegun && h("a", { href: `debrief/?part=${number}`, target: "_blank" }, _("debrief")));
}

function showTally() {
  const groups = [...cards.values()].map((card) => card.state);
  const undecided = new Set(groups.flatMap((group) => (group.round.trial ? [] : group.waiting_for.map((seat) => group.seats[seat].player))));
  const students = room.players.filter((player) => !player.is_program);
  const [here, programs] = [students.filter((player) => player.online).length, room.players.length - students.length];
  const finished = groups.filter((group) => group.over).length;
  const parts =
    room.is_closed
      ? [ngettext("%(count)s student", "%(count)s students", students.length)]
      : [ngettext("%(count)s student here", "%(count)s students here", here)];
  if (!room.is_closed && here < students.length) parts.push(_("%(count)s offline", { count: students.length - here }));
  if (programs) parts.push(ngettext("%(count)s program", "%(count)s programs", programs));
  if (undecided.size) parts.push(_("%(count)s undecided", { count: undecided.size }));
  if (groups.length) parts.push(ngettext("%(count)s group", "%(count)s groups", groups.length));
  if (finished && isInPlay()) parts.push(ngettext("%(count)s group finished", "%(count)s groups finished", finished));
  const [last, next] = groups.filter((group) => !group.over).sort((one, other) => one.round.number - other.round.number);
  const isBehind = last && (next ? next.round.number > last.round.number + 1 : finished > 0);
  if (isBehind && isInPlay() && !briefing.live) parts.push(_("group %(number)s is last", { number: last.group }));
  byId("tally").textContent = parts.join(" · ");
  byId("close-round").dataset.action = undecided.size ? "close-round" : "next-round";
  byId("close-round").textContent = undecided.size ? _("Close the round") : _("Go to the next round");
  const listed = [...room.players, ...room.removed.map((player) => ({ ...player, isRemoved: true }))];
  const key = listed.map(({ id, name, time_factor: factor, isRemoved }) => [id, name, factor, isRemoved]);
  fillIfChanged(byId("players"), key, () => listed.map((player) => person(player, listed)));
  for (const [at, { id, online }] of room.players.entries()) {
    const mark = room.is_closed ? "" : !online ? _("(offline)") : undecided.has(id) ? _("(undecided)") : "";
    const element = byId("players").children[at].querySelector(".mark");
    if (element.textContent !== mark) element.textContent = mark;
  }
}

function person(player, everyone) {
  const time = player.time_factor !== 1 && h("span.muted", player.time_factor ? `×${player.time_factor}` : "∞");
  return h("li", h("button.pill.person", { onclick: () => editStudent(player, everyone) }, h("bdi.clipped", player.name), player.is_program && h("span.muted", _("(program)")), time, h("span.muted.mark", player.isRemoved && _("(removed)"))));
}

function showChat(messages) {
  byId("chat").hidden = !(messages.length || chatLog.children.length);
  showMessages(chatLog, messages, ({ group }) => h("span.muted", _("Group %(number)s", { number: group }), " · "));
}

function showGroup(state) {
  if (!cards.has(state.group)) cards.set(state.group, newCard(state.group));
  const card = cards.get(state.group);
  if (state.sequence < card.state?.sequence) return;
  card.state = state;
  // In a hall, the groups that are still playing come first.
  card.element.style.order = state.group + (state.over && isInPlay()) * LAST;
  useBriefing(room.briefings[state.treatment - 1]);
  const left = Object.values(state.seconds_left);
  const isOffline = (id) => !state.over && offline.has(id);
  const isDiscreet = isInPlay() && !byId("revealing").checked;
  if (briefing.live) {
    const now = wall?.feed.seen?.groups?.[state.group];
    const seats = Object.fromEntries(Object.entries(state.seats).map(([role, seat]) => [role, { ...seat, total: now?.points[role] ?? seat.total }]));
    fill(card.progress, state.over && _("Finished"));
    const shown = { isOffline, isDiscreet: isDiscreet || !(now || state.finished), doing: (role) => (now?.top && !state.over ? doingOf(now.top, role) : "") };
    return void fill(card.body, seatList({ ...state, seats }, shown), h("p.hint", room.briefings.length > 1 ? briefing.name : now?.levers && liveRules(now.levers)));
  }
  const round = roundOf(state.round, isDiscreet ? briefing.rounds : room.lengths[state.treatment - 1]);
  fill(card.progress, state.over ? _("Finished") : round, left.length > 0 && [" · ", timer(state, Math.min(...left))]);
  const footnote = room.briefings.length > 1 ? briefing.name : rulesInForce(state.round);
  fill(card.body, seatList(state, { isOffline, isDiscreet }), h("p.hint", footnote));
}

function newCard(number) {
  const card = { progress: h("p.hint"), body: h("div.stack.snug") };
  const title = h("h2", h("a", { href: `review/?part=${room.part}&group=${number}` }, _("Group %(number)s", { number })));
  card.element = h("article.card.stack.snug", { "data-group": number }, h("div.row.spread", title, card.progress), card.body);
  byId("groups").append(card.element);
  return card;
}
