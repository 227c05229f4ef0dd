import { Connection } from "../connection.js";
import { byId, fill, pageData, showStatus } from "../dom.js";
import { openInSandbox } from "../sandbox/bench.js";
import { _, percent } from "../words.js";
import { Simulations } from "./simulation.js";
import { sweepView } from "./sweep.js";

const words = pageData("words");
const scenario = pageData("scenario");
const simulations = new Simulations();
byId("results").append(simulations.element);

let revision;

function show(run) {
  if (run.type !== "run" || run.revision === revision) return;
  revision = run.revision;
  showStatus(byId("run-status"), run.status, words.run[run.status]);
  if (run.progress) byId("progress").value = run.progress;
  byId("parts").textContent = partsInWords(run);
  byId("error").textContent = run.error;
  byId("identical").hidden = run.is_identical !== true;
  byId("different").hidden = run.is_identical !== false;
  if (run.display?.chart) simulations.show([run]);
  else if (run.display) fill(byId("results"), sweepView(run.display, scenario));
}

function partsInWords({ parts, progress }) {
  const all = Object.values(parts).reduce((sum, count) => sum + count, 0);
  const values = { share: percent(progress), done: parts.done ?? 0, running: parts.running ?? 0, all };
  return all ? _("%(share)s · %(done)s of %(all)s parts done, and %(running)s with a worker", values) : "";
}

if (byId("snapshot")) show(pageData("snapshot"));
else new Connection(show);

byId("to-sandbox")?.addEventListener("click", (event) => {
  if (!openInSandbox({ ...scenario, name: event.currentTarget.dataset.name })) event.preventDefault();
});
