// The controls of A or B: the job at hand, and what can be done with it.
import { meter, roleOf } from "../components.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { briefing, pointsInWords } from "../game/wording.js";
import { coresInWords, workersInWords } from "../picture/picture.js";
import { niceMeaning } from "../play/move.js";
import { _, number } from "../words.js";
import { jobOf, seatOf, secondsOf } from "./feed.js";

// A tap that comes so soon after the card has changed was meant for what stood there before.
const MILLISECONDS_TO_SEE = 400;
// Workers come first, and nice follows.
const NICE_FROM_JOB = 2;

export function jobPanel(send, hints) {
  let [seen, nice, isDraft, changedAt] = [undefined, undefined, false, 0];
  const [heading, facts, controls, extras] = [h("div.row.spread.tight"), h("div.stack.snug.facts"), h("div.stack.snug"), h("div.row.at-the-foot")];
  const act = (action) => () => performance.now() > changedAt + MILLISECONDS_TO_SEE && send({ number: seen.task?.[0], ...action() });
  const tile = (workers, action) => h("button.choice", { "data-workers": workers, "aria-label": workersInWords(workers), onclick: act(action) }, h("strong", number(workers)), h("span.hint"));

  function starts() {
    const [counts, nices] = [0, 1].map((at) => [...new Set(seen.options.map((option) => option[at]))]);
    [nice, isDraft] = [nice ?? nices[0], false];
    const pick = (value) => h("label.choice", h("input", { type: "radio", name: "nice", value, checked: value === nice, onchange: () => ((nice = value), update(seen)) }), h("span", niceMeaning(value)), h("span.hint", _("nice %(nice)s", { nice: value })));
    const draft = seen.draft && h("label.extra", h("input", { type: "checkbox", name: "draft", onchange: ({ target }) => ((isDraft = target.checked), update(seen)) }), _("Only a draft, for %(points)s", { points: pointsInWords(seen.draft[1]) }));
    return [
      h("p.question", _("How many workers do you start?")),
      h("div.choices.strip.starts", counts.map((workers) => tile(workers, () => ({ kind: isDraft ? "draft" : "start", workers, nice })))),
      nices.length > 1 && seen.task[0] >= NICE_FROM_JOB && h("div.choices.strip.slim", { role: "radiogroup", "aria-label": _("Nice") }, nices.map(pick)),
      draft,
    ];
  }

  function predictions({ answers, given, last }) {
    const seat = roleOf(seatOf(seen.user)) === "A" ? "B" : "A";
    const values = { seat, guess: number(last?.[0] ?? 0), move: workersInWords(last?.[1] ?? 0) };
    if (given !== null) return h("p.muted.waiting", _("You predict that %(seat)s starts %(workers)s next.", { seat, workers: workersInWords(given) }));
    return [
      last && (last[0] === last[1] ? h("p.verdict.right", _("You predicted %(seat)s’s move: %(move)s.", values)) : h("p.verdict.wrong", _("You predicted “%(guess)s”, but %(seat)s chose “%(move)s”.", values))),
      answers.length > 1 && [h("p.question", _("Predict: how many workers will %(seat)s start next?", { seat })), h("div.choices.strip.guesses", answers.map((workers) => tile(workers, () => ({ kind: "predict", number: 0, workers }))))],
    ];
  }

  const hasQueue = () => seen.levers.some((key) => briefing.levers[key].drawn.kind === "batch_queue");

  function showForecasts(task, work) {
    for (const each of controls.querySelectorAll(".starts > .choice")) {
      const [, , pace] = seen.options.find(([workers, own]) => workers === Number(each.dataset.workers) && own === nice);
      const isLate = hints === "points" && task.due !== null && pace >= 0 && Math.max(seen.tick, seen.down_until) + work / pace > task.due;
      each.classList.toggle("late", isLate);
      const forecast = { none: () => "", effects: () => coresInWords(pace), points: () => (isLate ? _("too slow") : inSeconds(work / pace)) }[hints];
      each.lastElementChild.textContent = pace < 0 ? _("not allowed") : pace === 0 && hasQueue() ? _("must wait") : forecast();
    }
  }

  function update(latest) {
    seen = latest;
    const [job, task] = [jobOf(seen.own), seen.task && taskOf(seen.task)];
    const { kinds, fee } = seen.rights;
    const isToStart = Boolean(task) && !job.isRunning;
    const hadFocus = [controls, extras].some((part) => part.contains(document.activeElement));
    if (fillIfChanged(controls, isToStart ? task.number : seen.predicting, () => (isToStart ? starts() : predictions(seen.predicting)))) changedAt = performance.now();
    const work = isToStart && isDraft ? seen.draft[0] : task?.work;
    fill(heading, headingOf(seen, task));
    fill(facts, task && factsOf(seen, { ...task, work }, job));
    if (isToStart) showForecasts(task, work);
    const button = (kind, label, style = "") => h(`button.button.small.wide${style}`, { "data-live-action": kind, onclick: act(() => ({ kind })) }, label);
    fillIfChanged(extras, [kinds, job.isRunning], () => [
      kinds.includes("on_demand") && button("on_demand", _("Go on demand")),
      kinds.includes("ask") && button("ask", fee ? _("Ask for more (−%(fee)s)", { fee: number(fee) }) : _("Ask for more")),
      kinds.includes("shut_down") && button("shut_down", _("Shut the server down"), ".danger"),
      job.isRunning && button("kill", _("Stop the job")),
    ]);
    if (hadFocus && document.activeElement === document.body) element.focus({ preventScroll: true });
  }

  const element = h("div.stack.snug.job", { tabindex: -1 }, heading, facts, controls, extras);
  return { element, update };
}

const taskOf = ([at, work, worth, due]) => ({ number: at, work, worth, due });

const inSeconds = (ticks) => (Number.isFinite(ticks) && secondsOf(ticks) < 1000 ? _("%(seconds)s s", { seconds: Math.ceil(secondsOf(ticks)) }) : "∞");

export function jobInWords({ task: [, , worth, due], is_a_draft: isDraft }) {
  const points = pointsInWords(worth);
  return isDraft ? _("A draft, worth %(points)s", { points }) : due === null ? _("A job worth %(points)s", { points }) : _("A report worth %(points)s", { points });
}

function headingOf(seen, task) {
  const after = { finished: _("Done in time!"), drafted: _("The draft is in.") }[seen.last_end?.[1]] ?? (seen.last_end ? _("That report is lost.") : _("No report is due yet."));
  if (!task) return h("h2", after);
  const left = task.due - seen.tick;
  return [h("h2", jobInWords(seen)), task.due !== null && h(secondsOf(left) < 5 ? "span.points.over-limit" : "span.points", { title: _("Time to the deadline") }, inSeconds(left))];
}

function factsOf({ tick, user, rights, requests, down_until: downUntil, crowd }, task, job) {
  if (!job.isRunning) {
    const left = task.due - Math.max(tick, downUntil);
    return task.due !== null && left > 0 && h("p", _("To be in time, it needs %(cores)s.", { cores: coresInWords(Math.ceil(task.work / left)) }));
  }
  if (job.isInLine && !job.bought) return h("p", _("Your job waits in line for free cores."));
  const takes = (task.work * (1 - job.done / 100)) / (job.cores + job.bought);
  const values = { cores: coresInWords(job.cores + job.bought), time: inSeconds(takes) };
  const isLate = task.due !== null && tick + takes > task.due + briefing.live.ticks_per_second / 4;
  const lifted = rights.lifted_until > tick && _("Your cap is lifted.");
  const more = lifted || (requests.includes(user) && _("LA has your request.")) || (job.bought > 0 && _("LA’s autopilot is buying cores."));
  return [
    crowd && meter(job.done / 100, roleOf(seatOf(user))),
    h(isLate ? "p.over-limit" : "p", isLate ? _("On %(cores)s, it will be late.", values) : _("On %(cores)s, it needs %(time)s more.", values), " ", more),
  ];
}
