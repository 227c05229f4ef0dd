import { call, latestOnly } from "../api.js";
import { loadPlotly } from "../charts/plotly.js";
import { toast } from "../components.js";
import { byId, fill, h } from "../dom.js";
import { goToProblem, sentence } from "../editor/problems.js";
import { Simulations } from "../runs/simulation.js";
import { _ } from "../words.js";
import { benchWith, firstExample, MOST_SCENARIOS, store, storedBench } from "./bench.js";
import { Panel } from "./panel.js";
import { askForSweep } from "./sweeping.js";

let bench = storedBench() ?? benchWith(firstExample());
// For each scenario: the text last sent, what was found in it, and its last valid display.
const previews = new WeakMap();
const panel = new Panel(byId("settings"), byId("tabs"));
const results = new Simulations();
byId("results").append(results.element);

const active = () => bench.scenarios[bench.active];
const isTheExample = (scenario) => scenario === bench.scenarios[0] && JSON.stringify(scenario) === JSON.stringify(firstExample());
const givenName = (scenario) => scenario.name ?? (isTheExample(scenario) ? _("A long job and a short one") : undefined);
const nameOf = (scenario) => givenName(scenario) ?? _("Scenario %(number)s", { number: bench.scenarios.indexOf(scenario) + 1 });

async function preview(scenario) {
  const text = JSON.stringify(scenario);
  const earlier = previews.get(scenario);
  if (earlier?.text === text && !earlier.problems) return;
  const { data, problems } = await call("POST", "previews/scenario", scenario);
  previews.set(scenario, { text, problems, display: earlier?.display, ...data });
}

const refresh = latestOnly(async () => {
  const scenarios = [...bench.scenarios];
  await Promise.all(scenarios.map(preview));
  panel.report(previews.get(active()) ?? {});
  showStale(scenarios.find((each) => previews.get(each).problems));
  const runs = scenarios.map((each) => ({ name: nameOf(each), display: previews.get(each).display })).filter((run) => run.display);
  if (runs.length) await results.show(runs);
}, byId("results"));

function showStale(scenario) {
  byId("stale").hidden = !scenario;
  byId("results").classList.toggle("stale", Boolean(scenario));
  if (!scenario) return;
  const [{ path, message }] = previews.get(scenario).problems;
  const text = path ? _("A setting of “%(name)s” needs mending, so its plots stand still.", { name: nameOf(scenario) }) : message;
  fill(byId("stale"), h("p.grow", text), h("button.button.small.wide", { onclick: path ? () => mend(scenario) : refresh }, path ? _("Show it") : _("Try again")));
}

function mend(scenario) {
  turnTo(bench.scenarios.indexOf(scenario));
  panel.turnToProblem();
  goToProblem(panel.form);
}

function turnTo(index) {
  bench.active = index;
  panel.edit(active());
  panel.report(previews.get(active()) ?? {});
  update();
}

function update() {
  store(bench);
  const { scenarios } = bench;
  const chip = (scenario, index) =>
    h("button.button.small.wide", { "aria-pressed": String(index === bench.active), onclick: () => turnTo(index) }, h("bdi.clipped", nameOf(scenario)));
  fill(byId("scenarios"), (scenarios.length > 1 || active().name != null) && scenarios.map(chip));
  byId("compare").hidden = scenarios.length >= MOST_SCENARIOS;
  byId("drop").hidden = scenarios.length === 1;
  refresh();
}

/** The scenario being edited, or null after showing what is wrong with it. */
async function valid() {
  const scenario = active();
  await preview(scenario);
  const { problems } = previews.get(scenario);
  if (problems) mend(scenario);
  return problems ? null : scenario;
}

async function startRun(path, bodyOf) {
  if (!(await valid())) return;
  const { data, problems } = await call("POST", path, bodyOf(active()));
  if (data) location.assign(data.page);
  else toast(sentence(problems[0].message));
}

const ACTIONS = {
  compare() {
    turnTo(bench.scenarios.push({ ...structuredClone(active()), name: undefined }) - 1);
  },
  drop() {
    if (!confirm(_("Remove “%(name)s” from the sandbox?", { name: nameOf(active()) }))) return;
    bench.scenarios.splice(bench.active, 1);
    turnTo(bench.scenarios.length - 1);
  },
  reset() {
    if (!confirm(_("Empty the sandbox, and start again from the example?"))) return;
    bench = benchWith(firstExample());
    turnTo(0);
  },
  async sweep() {
    if (await valid()) askForSweep(active());
  },
  advise: () => startRun("advice", (scenario) => ({ commons: { scenario } })),
  keep: () => startRun("simulations", (scenario) => ({ ...scenario, name: givenName(scenario) })),
  async download() {
    if (!(await valid())) return;
    const file = new Blob([JSON.stringify({ version: 1, ...active() }, null, 2)], { type: "application/json" });
    h("a", { href: URL.createObjectURL(file), download: "scenario.json" }).click();
  },
};

for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).addEventListener("click", async ({ currentTarget: button }) => {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    await action();
    button.ariaBusy = null;
  });
}
panel.form.addEventListener("edit", update);
panel.form.addEventListener("submit", (event) => event.preventDefault());
loadPlotly().catch(() => {});
turnTo(bench.active);
