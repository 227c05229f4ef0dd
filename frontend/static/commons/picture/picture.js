// The picture of a server that every part of the game shows. It draws a scene, and knows nothing else.
//
// A scene has the server's `cores` and `memory` (GB, or null), the cores `lost` to swapping, the
// `rules` in force, whether it `isDown`, and `jobs`. A job has its `seat`, and whatever is known of:
// `name`, `workers`, `waiting` (workers that do not run), `cores`, `memory`, `cap`, `isOnDemand`,
// `bought` (cores), `done` and `due` (shares of its work and of its time), `mood`, `note`, `points`,
// and `lines` of text in place of the usual ones.
// A scene with a `plan` is drawn as a batch queue's cores over time.
import { roleOf } from "../components.js";
import { fillIfChanged, h } from "../dom.js";
import { _, ngettext, number, percent } from "../words.js";
import { colourOf, face, sign } from "./art.js";
import { Machine } from "./machine.js";
import { drawPlan, planInWords } from "./plan.js";

const MOST_RULES_NAMED = 2;
const MILLISECONDS_A_HOP = 330;
const MILLISECONDS_A_DESCRIPTION = 1000;

export const workersInWords = (count) => ngettext("%(count)s worker", "%(count)s workers", count);

export const ticksInWords = (count) => ngettext("%(count)s tick", "%(count)s ticks", Math.round(count));

export const coresInWords = (count) => ngettext("%(count)s core", "%(count)s cores", Number(count.toFixed(count < 10 ? 1 : 0)));

const memoryInUse = (jobs) => jobs.reduce((sum, job) => sum + (job.isOnDemand ? 0 : (job.memory ?? 0)), 0);

class User {
  #face = h("span");
  #words = h("div.words");
  #bar = h("span");
  #clock = h("i.deadline");
  #share = new Text();
  #progress = h("div.progress", h("div.meter", this.#bar), h("small", this.#share), this.#clock);

  constructor(seat) {
    this.element = h("div.user", { "data-user": seat, "data-role": roleOf(seat), style: colourOf(seat) }, this.#face, this.#words, this.#progress);
  }

  show(job, isBrief, isRunning) {
    const { seat, name = seat, mood = "calm", points, done, due } = job;
    fillIfChanged(this.#face, mood, () => face(seat, mood));
    const lines = linesAbout(job, isBrief);
    fillIfChanged(this.#words, [name, lines, points], () => [h("p", h("strong", name), points != null && h("b.gain", points)), lines.map((line) => h("p", line))]);
    this.#progress.style.visibility = done == null ? "hidden" : "";
    this.#bar.style.transform = `scaleX(${done ?? 0})`;
    // Each new text costs a layout, so a running job counts in steps of five percent.
    const share = done == null ? "" : _("%(share)s done", { share: percent(Math.min(isRunning ? Math.floor(20 * done) / 20 : done, 1)) });
    if (this.#share.data !== share) this.#share.data = share;
    this.#clock.toggleAttribute("hidden", due == null);
    this.#clock.style.setProperty("--due", `${15 * Math.round(24 * (due ?? 0))}deg`);
  }
}

function linesAbout({ note, workers, waiting, cores, lines }, isBrief = false) {
  if (lines) return lines.filter(Boolean);
  const count = workers || waiting;
  const own = workers > 0 && cores != null && coresInWords(cores);
  return [count > 0 && workersInWords(count), note ?? (own && !isBrief ? _("on %(cores)s", { cores: own }) : own)].filter(Boolean);
}

export class Picture {
  #machine = new Machine();
  #users = new Map();
  #describedAt = -Infinity;
  #people = h("div.users");
  #caption = h("div.caption");
  #plan = h("div");
  element = h("div.picture", { role: "img" }, this.#people, this.#machine.element, this.#plan, this.#caption);

  /** While it `isRunning`, the workers move, and the text equivalent is renewed only now and then. */
  show(scene, { isRunning = false } = {}) {
    this.#machine.show(scene);
    this.#machine.element.style.display = scene.plan ? "none" : "";
    fillIfChanged(this.#plan, scene.plan ? [scene.plan, scene.cores] : null, () => scene.plan && drawPlan(scene.plan, scene.cores));
    const seats = scene.jobs.map((job) => job.seat);
    this.#people.classList.toggle("many", seats.length > 2);
    fillIfChanged(this.#people, seats, () => {
      this.#users = new Map(seats.map((seat) => [seat, new User(seat)]));
      return [...this.#users.values()].map((user) => user.element);
    });
    for (const job of scene.jobs) this.#users.get(job.seat).show(job, seats.length > 2, isRunning);
    this.#showCaption(scene);
    this.element.classList.toggle("running", isRunning);
    // A CSS animation would repaint every worker at every frame.
    this.element.classList.toggle("hopping", isRunning && Math.floor(performance.now() / MILLISECONDS_A_HOP) % 2 === 0);
    if (!isRunning || performance.now() > this.#describedAt + MILLISECONDS_A_DESCRIPTION) {
      this.element.setAttribute("aria-label", inWords(scene));
      this.#describedAt = performance.now();
    }
    return this;
  }

  #showCaption({ cores, memory, jobs, plan, rules = [] }) {
    const [used, each] = [Math.round(memoryInUse(jobs)), plan ? 1 : this.#machine.coresInATile];
    const rule = ({ kind, name, short = name }) => h("span.rule", { title: name }, sign(kind), rules.length <= MOST_RULES_NAMED && h("span.clipped", rules.length > 1 ? short : name));
    fillIfChanged(this.#caption, [cores, memory, used, rules], () => [
      h("span", each > 1 ? _("%(cores)s, %(each)s to a tile", { cores: coresInWords(cores), each }) : coresInWords(cores)),
      h("span.rules", rules.map(rule)),
      memory && (used > memory ? h("span.over-limit", _("Memory is full")) : h("span", _("Memory"))),
    ]);
  }
}

/** The text equivalent. */
export function inWords({ cores, memory, jobs, rules = [], lost, isDown, plan }) {
  const about = (job) => {
    const facts = [...linesAbout(job), job.workers > 0 && job.waiting > 0 && _("%(workers)s kept out", { workers: workersInWords(job.waiting) }), job.done != null && _("%(share)s done", { share: percent(Math.min(job.done, 1)) })];
    return `${job.name ?? job.seat}: ${facts.filter(Boolean).join(", ") || _("Nothing running")}.`;
  };
  const sentences = [
    _("A server with %(cores)s.", { cores: coresInWords(cores) }),
    isDown && _("It is shut down."),
    ...(plan ? planInWords(plan) : jobs.map(about)),
    memory && _("%(used)s of its %(size)s GB of memory are in use.", { used: number(memoryInUse(jobs), 0), size: number(memory) }),
    lost > 0.05 && _("Swapping wastes %(cores)s.", { cores: coresInWords(lost) }),
    rules.length > 0 && `${_("Rules: %(rules)s", { rules: rules.map((rule) => rule.name).join(", ") })}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
