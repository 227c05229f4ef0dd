// The card of A or B: the job at hand, and what can be done with it.
import { meter, roleOf } from "../components.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { briefing, running, workers as workersInWords } from "../game/wording.js";
import { _, number, percent } from "../words.js";
import { jobOf, seatOf, secondsOf } from "./feed.js";

// A tap that comes so soon after the card has changed was meant for what stood there before.
const MILLISECONDS_TO_SEE = 400;

export function jobPanel(send) {
  let [seen, nice, changedAt] = [undefined, undefined, 0];
  const [heading, facts, controls, extras] = [h("div.row.spread.tight"), h("div.stack.snug"), h("div.stack.snug"), h("div.row")];
  const act = (kind, more) => () => performance.now() > changedAt + MILLISECONDS_TO_SEE && send({ kind, number: seen.task[0], ...more?.() });

  function starts() {
    const [counts, nices] = [0, 1].map((at) => [...new Set(seen.options.map((option) => option[at]))]);
    nice ??= nices[0];
    const pick = (value) => h("label.choice", h("input", { type: "radio", name: "nice", value, checked: value === nice, onchange: () => ((nice = value), update(seen)) }), value > nices[0] ? _("Give way (nice %(nice)s)", { nice: value }) : _("Nice %(nice)s", { nice: value }));
    const tile = (workers) => h("button.choice.start", { "data-workers": workers, onclick: act("start", () => ({ workers, nice })) }, h("strong", number(workers)), h("span.hidden-label", workersInWords(workers)), h("span.hint"));
    return [
      h("p.hint"),
      h("div.starts", counts.map(tile)),
      nices.length > 1 && h("div.choices.pairs.nices", { role: "radiogroup", "aria-label": _("Nice") }, nices.map(pick)),
    ];
  }

  function update(latest) {
    seen = latest;
    const [job, task] = [jobOf(seen.own), seen.task && taskOf(seen.task)];
    const { kinds, extra_cores: extraCores, fee } = seen.rights;
    fill(heading, headingOf(seen, task, job));
    fill(facts, factsOf(seen, task, job));
    const hadFocus = [controls, extras].some((part) => part.contains(document.activeElement));
    if (fillIfChanged(controls, [task?.number, job.isRunning], () => task && !job.isRunning && starts())) changedAt = performance.now();
    for (const tile of controls.querySelectorAll(".start")) {
      const [, , pace] = seen.options.find(([workers, own]) => workers === Number(tile.dataset.workers) && own === nice);
      const isLate = task.due !== null && Math.max(seen.tick, seen.down_until) + task.work / pace > task.due;
      tile.classList.toggle("late", isLate);
      tile.lastElementChild.textContent = isLate ? _("too slow") : inSeconds(task.work / pace);
    }
    const isHopeless = controls.querySelector(".start") && !controls.querySelector(".start:not(.late)");
    const hope = seen.autopilot ? _("Too slow on its own, but LA’s autopilot may buy cores for your workers.") : _("Too slow, as things stand. LA learns of your job only if you start it.");
    if (controls.firstChild) controls.firstChild.textContent = isHopeless ? hope : _("How many workers? The times are for the server as it is now.");
    const button = (kind, label, style = "") => h(`button.button.small.wide${style}`, { "data-live-action": kind, onclick: act(kind) }, label);
    fillIfChanged(extras, [kinds, job.isRunning], () => [
      kinds.includes("on_demand") && button("on_demand", _("Go on demand: %(cores)s cores", { cores: extraCores })),
      kinds.includes("ask") && button("ask", fee ? _("Ask for more (−%(fee)s)", { fee: number(fee) }) : _("Ask for more")),
      kinds.includes("shut_down") && button("shut_down", _("Give up, and shut the server down"), ".danger"),
      job.isRunning && button("kill", _("Kill it, and lose its progress"), ".quiet"),
    ]);
    if (hadFocus && document.activeElement === document.body) element.focus({ preventScroll: true });
  }

  const element = h("div.stack.snug.job", { tabindex: -1 }, heading, facts, controls, extras);
  return { element, update };
}

const taskOf = ([at, work, worth, due]) => ({ number: at, work, worth, due });

const inSeconds = (ticks) => (Number.isFinite(ticks) && secondsOf(ticks) < 1000 ? _("%(seconds)s s", { seconds: Math.ceil(secondsOf(ticks)) }) : "∞");

function headingOf({ tick, last_end: last }, task, job) {
  if (!task) return h("h2.waiting", last?.[1] === "finished" ? _("Done in time! No job just now") : last ? _("That one is lost. No job just now") : _("No job just now"));
  const worth = { points: number(task.worth), job: job.isRunning && running(job) };
  const title = job.isOnDemand ? _("Running on demand") : job.isRunning ? _("Running on %(job)s", worth) : _("A job worth %(points)s points", worth);
  const left = task.due - tick;
  return [h("h2", title), task.due !== null && h(secondsOf(left) < 5 ? "span.points.over-limit" : "span.points", { title: _("Time to the deadline") }, inSeconds(left))];
}

function factsOf({ tick, user, queue, rights, requests }, task, job) {
  if (!task) return h("p.muted", _("The next comes without warning, and nobody else will know until you start it."));
  const takes = (task.work * (1 - job.done / 100)) / (job.cores + job.bought);
  const values = { done: percent(job.done / 100), cores: number(job.cores + job.bought), time: inSeconds(takes), points: number(task.worth) };
  const isLate = task.due !== null && tick + takes > task.due + briefing.live.ticks_per_second / 4;
  const lifted = rights.lifted_until > tick && _("Your cap is lifted for %(time)s.", { time: inSeconds(rights.lifted_until - tick) });
  const capped = job.isRunning && job.cap !== null && job.cap < job.workers && _("You are held to %(cores)s cores.", { cores: number(job.cap) });
  const helped = job.bought > 0 && _("LA’s autopilot buys %(cores)s of them.", { cores: number(job.bought) });
  const next = queue.length > 0 && _("Next in your queue: %(first)s and %(second)s points.", { first: number(queue[0][1]), second: number(queue[1][1]) });
  return [
    job.isRunning && [
      meter(job.done / 100, roleOf(seatOf(user))),
      h(isLate ? "p.over-limit" : "p", isLate ? _("On %(cores)s cores it needs %(time)s more. That is too slow.", values) : _("On %(cores)s cores, its %(points)s points are %(time)s away.", values)),
    ],
    h("p.hint", [helped, capped, lifted, requests.includes(user) && _("LA has your request."), next].filter(Boolean).join(" ")),
  ];
}
