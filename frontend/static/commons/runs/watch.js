// What every run's page has: its status and progress, live.
import { Connection } from "../connection.js";
import { byId, pageData, showStatus } from "../dom.js";
import { _, percent } from "../words.js";

/** Calls `onDisplay(run)` whenever the run has something new to show. */
export function watchRun(onDisplay) {
  const words = pageData("words");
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
    if (run.display) onDisplay(run);
  }

  if (byId("snapshot")) show(pageData("snapshot"));
  else new Connection(show);
}

function partsInWords({ parts, progress }) {
  const all = Object.values(parts).reduce((sum, count) => sum + count, 0);
  const values = { share: percent(progress), done: parts.done ?? 0, running: parts.running ?? 0, all };
  return all ? _("%(share)s · %(done)s of %(all)s parts done, and %(running)s with a worker", values) : "";
}
