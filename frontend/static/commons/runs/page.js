import { ServerPlots } from "../charts/server.js";
import { table } from "../components.js";
import { Connection } from "../connection.js";
import { byId, fill, h, pageData, showStatus } from "../dom.js";
import { _, number, percent } from "../words.js";

const words = pageData("words");
const plots = new ServerPlots();
plots.element.className = "";
byId("plots").append(plots.element);

let revision;

new Connection((run) => {
  if (run.type !== "run" || run.revision === revision) return;
  revision = run.revision;
  showStatus(byId("run-status"), run.status, words.run[run.status]);
  if (run.progress) byId("progress").value = run.progress;
  byId("error").textContent = run.error;
  if (!run.display) return;
  byId("plots").hidden = false;
  plots.show(run.display.chart);
  if (run.display.summary) showSummary(run.display.summary);
});

function showSummary(summary) {
  const figure = (title, value) => h("div.card", h("dt.hint", title), h("dd.points", value));
  fill(
    byId("figures"),
    figure(_("Ticks"), number(summary.duration)),
    figure(_("Cores in use"), percent(summary.utilisation)),
    figure(_("Idle but wanted (core-ticks)"), number(summary.idle_while_wanted, 0)),
    figure(_("Peak memory (GB)"), number(summary.peak_memory_gb)),
    figure(_("Fairness (Jain’s index)"), number(summary.jain_index, 2)),
    figure(_("Cost"), number(summary.cost, 2)),
  );
  const counts = { shown: summary.actors.length, all: number(summary.actor_count), unfinished: number(summary.unfinished_count) };
  const orDash = (value) => (value === null ? "–" : number(value, 2));
  fill(
    byId("jobs"),
    h("h2", _("Jobs")),
    h("p.hint", _("Slowdown is how many times longer a job took than with a core for each worker.")),
    summary.unfinished_count > 0 && h("p.callout.warning", _("%(unfinished)s of %(all)s did not finish.", counts)),
    table(
      [[_("Job")], [_("Finished at"), true], [_("Slowdown"), true], [_("Done"), true], [_("Outcome")]],
      summary.actors.map((job) => [job.name, orDash(job.finished_at), orDash(job.slowdown), percent(job.fraction_done), words.job[job.status]]),
    ),
    summary.actor_count > counts.shown && h("p.hint", _("These are the first %(shown)s of %(all)s. The CSV has them all.", counts)),
  );
}
