import { call } from "../api.js";
import { toast } from "../components.js";
import { Connection } from "../connection.js";
import { byId, fill, fillIfChanged, h, pageData, showStatus } from "../dom.js";
import { seatList } from "../game/seats.js";
import { roundOf, rulesInForce } from "../game/wording.js";
import { timer } from "../timer.js";
import { _, ngettext } from "../words.js";

const SYNC_DELAY_MILLISECONDS = 300;

const statuses = pageData("statuses");
// Going offline sends no message, so the ping asks for everything.
const connection = new Connection(receive, () => ({ type: "sync" }));
const cards = new Map();

let room;
let syncing;

function receive(message) {
  if (message.type === "room") {
    room = message;
    for (const group of room.groups) showGroup({ ...group, receivedAt: message.receivedAt });
    showRoom();
  } else if (message.type === "group" && room) {
    showGroup(message);
    showTally();
  } else if (message.type === "stale") {
    // A class joining at once would otherwise ask for one snapshot for each student.
    syncing ??= setTimeout(() => {
      syncing = undefined;
      connection.send({ type: "sync" });
    }, SYNC_DELAY_MILLISECONDS);
  }
}

function showRoom() {
  showStatus(byId("room-status"), room.status, statuses[room.status]);
  byId("invitation").classList.toggle("compact", room.status !== "lobby");
  byId("nobody").hidden = room.players.length > 0;
  fillIfChanged(byId("players"), [room.players, room.status], () => room.players.map(person));
  showTally();
}

function showTally() {
  const groups = [...cards.values()].map((card) => card.state);
  const here = room.players.filter((player) => player.online).length;
  const finished = groups.filter((group) => group.over).length;
  const parts =
    room.status === "ended"
      ? [ngettext("%(count)s student", "%(count)s students", room.players.length)]
      : [ngettext("%(count)s student here", "%(count)s students here", here)];
  if (groups.length) parts.push(ngettext("%(count)s group", "%(count)s groups", groups.length));
  if (finished && room.status !== "ended") parts.push(_("%(count)s finished", { count: finished }));
  byId("tally").textContent = parts.join(" · ");
}

function person({ id, name, online }) {
  const isOpen = room.status !== "ended";
  const question = _("Remove %(name)s? A bot takes over the seat.", { name });
  const onclick = () => confirm(question) && act("DELETE", `players/${id}`);
  return h(
    online || !isOpen ? "li.pill.person" : "li.pill.person.offline",
    h("bdi.clipped", name),
    isOpen && !online && _("(offline)"),
    isOpen && h("button", { onclick, "aria-label": _("Remove %(name)s", { name }) }, "×"),
  );
}

function showGroup(state) {
  if (!cards.has(state.group)) cards.set(state.group, newCard(state.group));
  const card = cards.get(state.group);
  if (state.sequence < card.state?.sequence) return;
  card.state = state;
  const left = Object.values(state.seconds_left);
  const isOffline = (id) => !state.over && room.players.some((player) => player.id === id && !player.online);
  fill(card.progress, state.over ? _("Finished") : roundOf(state.round), left.length > 0 && [" · ", timer(state, Math.min(...left))]);
  const isDiscreet = room.status !== "ended" && !byId("revealing").checked;
  fill(card.body, seatList(state, { isOffline, isDiscreet }), h("p.hint", rulesInForce(state.round)));
}

function newCard(number) {
  const card = { progress: h("p.hint"), body: h("div.stack.snug") };
  const title = h("h2", h("a", { href: `review/?group=${number}` }, _("Group %(number)s", { number })));
  const attributes = { style: `order: ${number}`, "data-group": number };
  byId("groups").append(h("article.card.stack.snug", attributes, h("div.row.spread", title, card.progress), card.body));
  return card;
}

async function act(method, path) {
  const { problems } = await call(method, `rooms/${byId("groups").dataset.room}/${path}`);
  if (problems) toast(problems[0].message);
  connection.send({ type: "sync" });
}

byId("revealing").addEventListener("change", () => cards.forEach((card) => showGroup(card.state)));

for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", async () => {
    if (button.dataset.confirm && !confirm(button.dataset.confirm)) return;
    button.disabled = true;
    await act("POST", `controls/${button.dataset.action}`);
    button.disabled = false;
  });
}
