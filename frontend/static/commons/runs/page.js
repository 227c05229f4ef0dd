import { byId, fill, pageData } from "../dom.js";
import { openInSandbox } from "../sandbox/bench.js";
import { Simulations } from "./simulation.js";
import { sweepView } from "./sweep.js";
import { watchRun } from "./watch.js";

const scenario = pageData("scenario");
const simulations = new Simulations();
byId("results").append(simulations.element);

watchRun((run) => (run.display.chart ? simulations.show([run]) : fill(byId("results"), sweepView(run.display, scenario))));

byId("to-sandbox")?.addEventListener("click", (event) => {
  if (!openInSandbox({ ...scenario, name: event.currentTarget.dataset.name })) event.preventDefault();
});
