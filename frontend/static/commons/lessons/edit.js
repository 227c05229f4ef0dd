// A teacher's own lesson, in forms.
import { call, latestOnly } from "../api.js";
import { byId, fill, h } from "../dom.js";
import { fields, forms } from "../editor/fields.js";
import { card, drop, part, policyFields, policyOffers } from "../editor/parts.js";
import { showProblems } from "../editor/problems.js";
import { saveOnSubmit, withinSpec } from "../editor/saving.js";
import { howToPlay } from "../game/instructions.js";
import { useBriefing } from "../game/wording.js";
import { _ } from "../words.js";
import { tablePart } from "./table.js";
import { given, original, translated } from "./texts.js";

const RULES = "spec.rules";
const JOB = ["work", "worker_memory_gb", "product_memory_gb"];
const MORE_OF_A_JOB = ["workers", "nice", "start", "serial_fraction", "overhead"];
const OF_ANOTHER_JOB = ["work", "workers", "requested_time", "start"];
const MOST_OTHER_JOBS = 3;
const NEW_TABLE = { rows: [1, 2], columns: [1, 2], heavy: [[2, 0], [3, 1]], light: [[2, 3], [0, 1]] };

const form = byId("entry-form");
const entry = { name: given.name };
const spec = { ...given.spec, story: translated(given.spec.story), questions: given.spec.questions.map(translated).join("\n") };
const { rules } = spec;
for (const lever of rules.levers) lever.name = translated(lever.name);

function lesson() {
  const levers = rules.levers.map((lever) => ({ ...lever, name: original(lever.name) }));
  const questions = (spec.questions ?? "").split("\n").filter((line) => line.trim()).map(original);
  return { ...spec, name: entry.name, story: original(spec.story), questions, rules: { ...rules, levers } };
}

const section = (title, content, open = false) => h("details.card", { open }, h("summary", title), h("div.stack.snug", content));
const ofRules = (...keys) => fields(forms.rules, rules, RULES, keys);
const simulatedOnly = (element) => Object.assign(element, { className: `${element.className} simulated` });

function jobSection(title, job, more) {
  const path = `${RULES}.${job}`;
  const menu = h("div.stack.snug", { "data-path": `${path}_menu` }, h("div.problems"), fields(forms.menu, rules[`${job}_menu`], `${path}_menu`, rules.live ? ["workers", "nice"] : undefined));
  const rest = h("details.minor", h("summary", _("Its usual move, start and speed-up")), h("div.stack.snug", fields(forms.actor, rules[job], path, rules.live ? ["workers", "work_spread"] : MORE_OF_A_JOB)));
  return simulatedOnly(section(title, [menu, fields(forms.actor, rules[job], path, JOB), more, rest]));
}

function regimesPart() {
  const { regimes } = rules;
  return part(`${RULES}.regimes`, (redraw) => {
    const one = (regime, at) => {
      const path = `${RULES}.regimes[${at}]`;
      const title = h("h3.grow", _("Conditions %(number)s", { number: at + 1 }));
      return card(path, title, regimes.length > 1 && (() => drop(regimes, at, redraw)), fields(forms.regime, regime, path));
    };
    const onclick = () => regimes.push({ ...regimes.at(-1) }) && redraw(".part");
    return [regimes.map(one), h("button.button.small.wide", { type: "button", onclick }, _("Add other conditions"))];
  });
}

function otherJobsPart() {
  const jobs = (rules.other_jobs ??= []);
  return part(`${RULES}.other_jobs`, (redraw) => {
    const one = (job, at) => {
      const path = `${RULES}.other_jobs[${at}]`;
      return card(path, h("div.grow", fields(forms.actor, job, path, ["name"])), () => drop(jobs, at, redraw), fields(forms.actor, job, path, OF_ANOTHER_JOB));
    };
    const name = () => [..."CDEF"].find((each) => !jobs.some((job) => job.name === each));
    const onclick = () => jobs.push({ name: name(), work: rules.light.work, workers: rules.light.workers }) && redraw(".part");
    const hint = h("p.hint", _("Nobody plays these. They join the line after A and before B, and need a batch queue that is always on."));
    return [hint, jobs.map(one), jobs.length < MOST_OTHER_JOBS && h("button.button.small.wide", { type: "button", onclick }, _("Add a job"))];
  });
}

function payoffsPart() {
  const { payoffs } = rules;
  const path = `${RULES}.payoffs`;
  let setAside = structuredClone(NEW_TABLE);
  return part(path, (redraw) => {
    if (rules.live) return fields(forms.payoffs, payoffs, path, ["full_points", "charge"]);
    form.classList.toggle("has-table", Boolean(payoffs.table));
    const onchange = () => {
      [payoffs.table, setAside] = payoffs.table ? [null, payoffs.table] : [setAside, setAside];
      redraw();
    };
    return [
      h("label", h("input", { type: "checkbox", checked: Boolean(payoffs.table), onchange }), _("Take the points from a table, not from the simulator")),
      payoffs.table ? tablePart(payoffs.table, `${path}.table`) : fields(forms.payoffs, payoffs, path, ["scored_on", "full_points", "heavy_power", "light_power", "overrun_chance"]),
      fields(forms.payoffs, payoffs, path, ["charge"]),
    ];
  });
}

function leversPart() {
  const { levers } = rules;
  return part(`${RULES}.levers`, (redraw) => {
    const add = ({ title, example }) => {
      const keys = Array.from({ length: levers.length + 1 }, (_none, at) => (at ? `${example.kind}-${at + 1}` : example.kind));
      const key = keys.find((each) => !levers.some((lever) => lever.key === each));
      levers.push({ key, name: title, policy: structuredClone(example), switched_by: rules.has_administrator || rules.live?.whole_class ? "la" : "nobody" });
      redraw(".part");
    };
    const one = (lever, at) => {
      const path = `${RULES}.levers[${at}]`;
      const own = (...keys) => fields(forms.lever, lever, path, keys);
      const when = h("details.minor", h("summary", _("Who switches it, and when")), h("div.stack.snug", own("switched_by", "starts_on", "family")));
      return card(path, h("h3.grow", forms.policies[lever.policy.kind].title), () => drop(levers, at, redraw), [own("name"), policyFields(lever.policy, `${path}.policy`), when]);
    };
    return [levers.map(one), policyOffers(_("Add a lever"), false, add)];
  });
}

const timing = () =>
  rules.live ? fields(forms.live, rules.live, `${RULES}.live`) : [ofRules("rounds", "continue_chance"), fields(forms.lesson, spec, "spec", ["move_seconds"])];

const bots = Object.entries(forms.bots).map(([key, choices]) => ({ key, label: key.toUpperCase(), type: "choice", choices }));
const questions = { key: "questions", label: _("Questions to discuss"), hint: _("One on each line.") };

fill(
  byId("settings"),
  section(_("Words"), [fields(forms.lesson, entry, "", ["name"]), fields([...forms.lesson, questions], spec, "spec", ["story", "questions", "claim"])], true),
  section(_("Seats and timing"), [ofRules("light_count", "has_administrator"), timing()]),
  section(_("The server"), [fields(forms.server, rules.server, `${RULES}.server`, ["cores"]), simulatedOnly(h("div.stack.snug", fields(forms.server, rules.server, `${RULES}.server`, ["scheduler", "memory_gb", "when_memory_is_full"]), ofRules("ticks")))]),
  jobSection(_("A’s job and menu"), "heavy", ofRules("par_work")),
  jobSection(_("B’s job and menu"), "light"),
  !rules.live && simulatedOnly(section(_("Other jobs in a batch queue"), otherJobsPart())),
  section(_("Payoffs"), payoffsPart()),
  section(_("Luck and information"), rules.live ? ofRules("urgent_chance", "urgency") : [regimesPart(), ofRules("shift_chance", "urgent_chance", "urgency", "secrets_last")]),
  section(_("Levers"), [leversPart(), ofRules("answers_requests")]),
  section(_("Bots for empty seats"), fields([...bots, ...forms.lineup], spec.bots, "spec.bots")),
);

const preview = latestOnly(async () => {
  const { data, problems } = await call("POST", "previews/lesson", lesson());
  showProblems(form, withinSpec(problems).map((each) => (each.path === "spec.name" ? { ...each, path: "name" } : each)));
  byId("how-to-play").classList.toggle("stale", !data);
  if (!data) return;
  useBriefing(data.briefing);
  fill(byId("how-to-play"), howToPlay());
  byId("length").textContent = rules.live ? "" : _("With a practice round, it takes about %(minutes)s minutes.", data);
}, form);
preview();
form.addEventListener("edit", preview);

saveOnSubmit(form, { kind: "lessons", id: given.id, revision: given.revision, body: () => ({ ...entry, spec: lesson() }) });
