// Who is on now: the game's picture, and a row for each user.
import { table } from "../components.js";
import { byId, fillIfChanged, h } from "../dom.js";
import { Picture } from "../picture/picture.js";
import { _, dateAndTime, decimals, number, percent } from "../words.js";
import { OTHERS, tokenOf } from "./colours.js";

// The picture's seats. The last is for all the others, if there are more users than seats.
const SEATS = ["A", "B", "B2", "B3"].slice(0, innerWidth < 500 ? 3 : 4);
const LEAST_WORKERS = 0.25;
const LEAST_SHARE_OF_MEMORY = 0.05;
const MOST_ROWS = 8;

const picture = new Picture();
byId("picture").append(picture.element);
let showsAll = false;

const isActive = (user, load) => user.workers >= LEAST_WORKERS || user.memory_gb >= LEAST_SHARE_OF_MEMORY * load.memory_gb;

/** The users who have a face of their own. */
export function namedIn(load) {
  const active = load?.users.filter((user) => isActive(user, load)) ?? [];
  return active.length > SEATS.length ? active.slice(0, SEATS.length - 1) : active;
}

function showStatus(label, status, headline, hasLoad) {
  Object.assign(byId("status"), { hidden: false, textContent: label }).dataset.status = status;
  Object.assign(byId("headline"), { textContent: headline, className: hasLoad ? "" : "callout warning" });
  byId("load").hidden = byId("advice").hidden = !hasLoad;
  byId("no-advice").hidden = hasLoad;
  if (!hasLoad) byId("answer")?.remove();
  byId("no-load")?.toggleAttribute("hidden", hasLoad || status === "failed");
}

export const showLost = () => showStatus(_("No connection"), "failed", _("This page gets no news from the site, so the machine’s load is not known."), false);

export function showNow({ status, load, sampled_until: heardAt }) {
  if (status === "new") return showStatus(_("No samples yet"), "paused", _("No sample has come from this machine yet."), false);
  if (status === "silent") {
    const values = { time: dateAndTime(new Date(1000 * heardAt)) };
    return showStatus(_("Silent"), "paused", _("No sample has come since %(time)s. The machine, its monitor or the network may be down, so its load is not known.", values), false);
  }
  showStatus(byId("generated") ? _("Generated") : _("Live"), "running", load.headline, true);
  drawPicture(load);
  drawTable(load);
  byId("notes").textContent = load.notes.join(" ");
  return undefined;
}

function drawPicture(load) {
  const named = namedIn(load);
  const rest = load.users.filter((user) => !named.includes(user) && isActive(user, load));
  const sum = (key) => rest.reduce((total, user) => total + user[key], 0);
  const others = { name: _("%(count)s others", { count: rest.length }), token: OTHERS, workers: sum("workers"), cores_used: sum("cores_used"), memory_gb: sum("memory_gb") };
  const users = [...named.map((user) => ({ ...user, token: tokenOf(user.name) })), ...(rest.length ? [others] : [])];
  // The seats' colours are set outside the picture, since a seat's name can be a token too.
  byId("picture").style.cssText = users.map((user, at) => `--seat-${SEATS[at]}: var(--${user.token})`).join(";");
  const job = ({ name, workers, cores_used: cores, memory_gb: memory }, at) => {
    const speed = workers >= LEAST_WORKERS ? cores / workers : 1;
    return { seat: SEATS[at], name, workers: Math.round(workers), cores, memory, mood: speed < 0.5 ? "sad" : speed < 0.85 ? "worried" : "happy" };
  };
  picture.show({ cores: load.cores, memory: load.memory_gb, jobs: users.map(job) });
}

function drawTable(load) {
  const { users, gpus } = load;
  const row = (user) => [
    h("span.row.tight.legend", h("i", { style: `background: var(--${tokenOf(user.name)})` }), h("bdi.clipped", { title: user.name }, user.name)),
    decimals(user.cores_used, 1),
    number(user.workers, 0),
    number(user.nice),
    `${user.memory_is_exact ? "" : "~"}${number(user.memory_gb, user.memory_gb < 10 ? 1 : 0)}`,
    ...(gpus ? [number(user.gpus), number(user.gpu_memory_gb)] : []),
    h(user.slows_others >= 0.25 ? "span.over-limit" : "span", percent(user.slows_others)),
  ];
  const headings = [_("Cores"), _("Workers"), _("Nice"), "GB", ...(gpus ? [_("GPUs"), _("GB on GPUs")] : []), _("Slows others by")];
  const shown = showsAll ? users : users.slice(0, MOST_ROWS);
  const showAll = () => {
    showsAll = true;
    drawTable(load);
  };
  const scrolled = byId("users").firstElementChild ?? {};
  const { scrollTop: top, scrollLeft: left } = scrolled;
  fillIfChanged(byId("users"), [shown, shown.map((user) => tokenOf(user.name)), users.length], () => [
    users.length ? table([[_("User")], ...headings.map((heading) => [heading, true])], shown.map(row)) : h("p.muted", _("Nobody is computing.")),
    shown.length < users.length && h("button.link", { onclick: showAll }, _("Show all %(count)s users", { count: number(users.length) })),
  ]);
  byId("users").firstElementChild.scrollTo({ top, left });
}
