import { byId, fill, h, pageData } from "../../dom.js";
import { watchRun } from "../../runs/watch.js";
import { adviceView } from "./advice.js";
import { rationalityView } from "./rationality.js";
import { solutionView } from "./solution.js";
import { triggerView } from "./stability.js";
import { tournamentView } from "./tournament.js";

const VIEWS = { solution: solutionView, trigger: triggerView, advice: adviceView, tournament: tournamentView, rationality: rationalityView };

const about = pageData("answer");
watchRun(({ display }) => fill(byId("results"), h("div.stack", VIEWS[about.kind](display, about))));
