// What everyone on a server can see: who runs what, the rules, and the news.
import { badge, meter, roleOf } from "../components.js";
import { h } from "../dom.js";
import { briefing, pointsInWords, running } from "../game/wording.js";
import { coresInWords } from "../picture/picture.js";
import { _, listOf, number, percent, points } from "../words.js";
import { clockOf, jobOf, seatOf, secondsOf, ticksLeft } from "./feed.js";

const NEWS_SHOWN = 4;

const userBadge = (name) => Object.assign(badge(seatOf(name)), { textContent: name });

export function topTable({ top, points: scores, crowd }, own) {
  const row = (job) => {
    const where = job.isOnDemand ? _("on demand") : job.bought ? _("+%(cores)s bought", { cores: number(job.bought) }) : job.cap !== null && job.cap < job.workers && _("cap %(cores)s", { cores: number(job.cap) });
    const cells = job.isRunning && !job.isInLine
      ? [h("td.numeric", number(job.workers)), h("td.numeric", String(job.nice)), h("td.numeric", number(job.cores), where && h("span.hint", where)), h("td.numeric", number(job.memory)), h("td", meter(job.done / 100, roleOf(seatOf(job.name))))]
      : [h("td.muted", { colspan: 5 }, job.isInLine ? _("Waiting in line") : _("Nothing running"))];
    return h(job.name === own ? "tr.own" : "tr", { "data-user": job.name }, h("th", { scope: "row" }, userBadge(job.name)), cells, !crowd && h("td.numeric", points(scores[job.name])));
  };
  const headings = [_("Workers"), _("Nice"), _("Cores"), "GB"].map((heading) => h("th.numeric", heading));
  return [
    h(crowd ? "table.top.crowded" : "table.top", h("thead", h("tr", h("th", h("span.hidden-label", _("User"))), headings, h("th", _("Done")), !crowd && h("th.numeric", _("Points")))), h("tbody", top.map(jobOf).map(row))),
    crowd && h("p.hint", _("Jobs running: %(running)s, the largest first. %(all)s users share the server.", { running: number(crowd[0]), all: number(crowd[1]) })),
  ];
}

export function doingOf(top, name) {
  const job = top.map(jobOf).find((each) => each.name === name);
  if (!job) return "";
  return job.isOnDemand ? _("Running on demand") : job.isRunning ? running(job) : _("Nothing running");
}

export const rulesInForce = (levers) =>
  levers.length ? _("Rules: %(rules)s", { rules: listOf(levers.map((key) => briefing.levers[key].name)) }) : _("No rules");

/** What stops or slows everyone, if anything does. */
export function trouble({ tick, down_until: downUntil, speed, over }) {
  if (over) return "";
  if (tick < downUntil) return _("The server is shut down for %(seconds)s s more.", { seconds: Math.ceil(secondsOf(downUntil - tick)) });
  return speed < 0.995 && tick > downUntil ? _("Everything runs at %(speed)s speed.", { speed: percent(speed) }) : "";
}

export function inWords([, kind, user, about]) {
  const values = { user, about: typeof about === "number" ? number(about) : about, rule: briefing.levers[about]?.name };
  return {
    started: () => _("%(user)s starts %(job)s.", { user, job: running({ workers: about }) }),
    finished: () => _("%(user)s finishes, and gets %(points)s.", { user, points: pointsInWords(about) }),
    drafted: () => _("%(user)s hands in a draft, and gets %(points)s.", { user, points: pointsInWords(about) }),
    missed: () => _("%(user)s misses a deadline.", values),
    killed: () => _("%(user)s stops its job.", values),
    out_of_memory: () => _("The job of %(user)s is killed for lack of memory.", values),
    on_demand: () => _("%(user)s goes on demand, and LA pays %(about)s.", values),
    shut_down: () => _("%(user)s shuts the server down!", values),
    penalised: () => _("A penalty holds %(role)s to %(cores)s.", { role: user, cores: coresInWords(about) }),
    asked: () => _("%(user)s asks for the cap to be lifted.", values),
    grant: () => _("LA lifts the cap for %(about)s.", values),
    refuse: () => _("LA refuses %(about)s.", values),
    switch_on: () => _("LA switches on: %(rule)s.", values),
    switch_off: () => _("LA switches off: %(rule)s.", values),
  }[kind]();
}

/** Each is stamped with what the page's clock showed. */
export const newsList = (news, stamp = ticksLeft) =>
  h("ul.news", news.slice(-NEWS_SHOWN).reverse().map((each) => h("li", h("span.muted", clockOf(stamp(each[0]))), " ", inWords(each))));
