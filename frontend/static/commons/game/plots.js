// A round's plots. They are fetched with the first result, so that the move form need not wait for them.
import { Charts } from "../charts/chart.js";
import { roundFigures } from "../charts/timeline.js";
import { briefing } from "./wording.js";

export const charts = new Charts();

export const plot = (chart) => charts.show(roundFigures(chart, briefing.has_memory));
