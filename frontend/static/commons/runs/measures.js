import { _ } from "../words.js";

export const MEASURES = {
  worst_slowdown: _("Worst slowdown (times as long)"),
  mean_slowdown: _("Mean slowdown (times as long)"),
  duration: _("Length (ticks)"),
  cost: _("Cost (points)"),
  jain_index: _("Fairness (1 is even)"),
  utilisation: _("Share of cores in use"),
  idle_while_wanted: _("Idle but wanted (core-ticks)"),
  peak_memory_gb: _("Peak memory (GB)"),
  unfinished: _("Jobs that did not finish"),
};
