import { byId, pageData } from "../dom.js";
import { Simulations } from "./simulation.js";

const compared = pageData("compared");
const isRepeated = (name) => compared.filter((run) => run.name === name).length > 1;
const simulations = new Simulations();
byId("results").append(simulations.element);
simulations.show(compared.map((run, index) => (isRepeated(run.name) ? { ...run, name: `${index + 1}. ${run.name}` } : run)));
