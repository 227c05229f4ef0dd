// A student's page in a live lesson.
import { roleOf } from "../components.js";
import { byId, fill, fillIfChanged, h } from "../dom.js";
import { pointsInWords } from "../game/wording.js";
import { Picture } from "../picture/picture.js";
import { reportsFinished } from "../play/outcome.js";
import { predictionScore } from "../play/predictions.js";
import { ending, endTitle } from "../play/stage.js";
import { whoYouAre } from "../play/status.js";
import { _, ngettext } from "../words.js";
import { inWords, newsList, rulesInForce, topTable, trouble } from "./board.js";
import { clockOf, Feed, seatOf, secondsOf, ticksLeft } from "./feed.js";
import { jobInWords, jobPanel } from "./job.js";
import { leverPanel } from "./levers.js";
import { LivePlots } from "./plots.js";
import { liveScene } from "./scene.js";

const WORTH_SAYING = ["shut_down", "penalised", "asked", "grant", "refuse", "switch_on", "switch_off", "missed", "drafted"];
const SECONDS_IN_THE_HEADLINE = 6;

/** The latest news that this player should not miss. */
const notable = ({ news, crowd, user: own }) => news.findLast(([, kind, user]) => WORTH_SAYING.includes(kind) && (!crowd || [own, "LA"].includes(user)));

const stylesheet = h("link", { rel: "stylesheet", href: byId("live").dataset.styles });
const plots = new LivePlots();

export class LivePage {
  #feed = new Feed();
  #state;
  #panel;
  #picture = new Picture();
  #isDue = false;
  #said;
  #parts = {
    clock: h("span.clock"),
    score: h("span"),
    notice: h("div.stack.snug"),
    end: h("section.stack.ending", { hidden: true }),
    trouble: h("p.trouble"),
    rules: h("p.hint"),
    top: h("div.stack.snug"),
    news: h("div"),
  };

  constructor(state, send, announce) {
    Object.assign(this, { send, announce });
    const sendAction = (action) => send({ type: "action", action });
    const parts = this.#parts;
    this.#panel = state.role === "LA" ? leverPanel(sendAction) : jobPanel(sendAction, state.hints);
    this.controls = h("section", { id: "controls", hidden: true }, this.#panel.element);
    this.pause = byId("live").dataset.isSolo && h("button.button.small.wide", { onclick: () => this.#togglePause() });
    this.screen = h("div.screen", this.#picture.element, parts.trouble, parts.notice, this.controls);
    document.head.append(stylesheet);
    fill(byId("status"), whoYouAre(state.role, parts.score), this.pause, parts.clock);
    fill(
      byId("live"),
      h("div.column", parts.end, this.screen),
      h("div.column",
        h("section.card.stack.snug.scrolling", { "aria-label": _("The server") }, plots.element),
        h("section.card.stack.snug.board", { "aria-label": _("Who runs what") }, parts.top, parts.rules, parts.news)),
    );
    byId("live").dataset.role = roleOf(state.role);
    this.showState(state);
  }

  showState(state) {
    this.#state = state;
    if (this.pause) Object.assign(this.pause, { textContent: _("Pause"), hidden: state.status !== "playing" });
    this.#drawSoon();
  }

  /** False if a frame has been missed. */
  showFrame(frame) {
    if (!this.#feed.take(frame)) return false;
    this.#drawSoon();
    return true;
  }

  close() {
    this.#feed.forget();
    plots.close();
  }

  #togglePause() {
    this.send({ type: "pause", is_wanted: this.#state.status !== "paused" });
  }

  // Frames that come faster than they can be drawn are drawn as one.
  #drawSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.#feed.seen) this.#draw(this.#feed.seen);
    });
  }

  #draw(seen) {
    const [parts, state] = [this.#parts, this.#state];
    const score = seen.tally?.[0] ?? seen.points.LA;
    parts.clock.textContent = clockOf(ticksLeft(seen.tick));
    parts.score.textContent = pointsInWords(score);
    if (!seen.over) this.#picture.show(liveScene(seen), { isRunning: state.status === "playing" && seen.tick > 0 });
    const latest = notable(seen);
    const isFresh = latest && !(seen.user === "LA" && latest[2] === "LA") && !seen.over && secondsOf(seen.tick - latest[0]) < SECONDS_IN_THE_HEADLINE;
    parts.trouble.textContent = trouble(seen) || (isFresh ? inWords(latest) : "");
    parts.trouble.classList.toggle("mild", !trouble(seen));
    parts.rules.textContent = rulesInForce(seen.levers);
    fillIfChanged(parts.top, [seen.top, seen.points, seen.crowd], () => topTable(seen, seen.user));
    fillIfChanged(parts.news, seen.news, () => newsList(seen.news));
    const isNew = seen.tick === 0 && !seen.over;
    fillIfChanged(parts.notice, [isNew, seen.countdown, state.status, seen.over], () => this.#notice(seen, isNew));
    this.controls.hidden = seen.over || !(seen.own || seen.user === "LA");
    if (!this.controls.hidden) this.#panel.update(seen);
    parts.end.hidden = !seen.over;
    this.screen.hidden = seen.over;
    fillIfChanged(parts.end, seen.over && [score, state.status], () => seen.over && ending(state, !ticksLeft(seen.tick), whatHappened(seen, score)));
    plots.show(seen, this.#feed.samples);
    this.#speak(seen, score);
  }

  #notice({ countdown, over }, isNew) {
    const isPaused = this.#state.status === "paused" && !over;
    const start = this.pause && isPaused && h("button.button.primary.large", { onclick: () => this.#togglePause() }, isNew ? _("Start the clock") : _("Play"));
    return [
      countdown > 0 && h("p.callout.warning.countdown", _("The clock starts in %(seconds)s s.", { seconds: countdown })),
      start || (isPaused && h("p.callout.warning", _("The teacher has paused the game."))),
    ];
  }

  #speak(seen, score) {
    const latest = notable(seen);
    const isWaiting = seen.task && seen.own.length === 1;
    const now = { over: seen.over, job: isWaiting && seen.task[0], news: JSON.stringify(latest) };
    const before = this.#said ?? {};
    this.#said = now;
    if (now.over) return void (before.over || this.announce([`${endTitle(!ticksLeft(seen.tick))}.`, ...whatHappened(seen, score)].filter(Boolean).join(" ")));
    if (now.job && now.job !== before.job) {
      this.announce(jobInWords(seen));
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(80);
    } else if (latest && now.news !== before.news) this.announce(inWords(latest));
  }
}

function whatHappened({ user, tally, bill, predicting }, score) {
  const [, finished, missed] = tally ?? [];
  const own = {
    A: () => ngettext("You finished %(count)s job.", "You finished %(count)s jobs.", finished),
    B: () => reportsFinished(finished, finished + missed, true),
    LA: () => _("The rules cost %(points)s.", { points: pointsInWords(bill) }),
  };
  const hasPlayed = tally || user === "LA";
  return [hasPlayed && own[roleOf(seatOf(user))](), _("You scored %(points)s.", { points: pointsInWords(score) }), predicting && predictionScore(...predicting.score)];
}
