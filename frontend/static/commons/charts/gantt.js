// The jobs of a batch queue, a row for each: when it waited, when it ran, and what it had requested.
import { table } from "../components.js";
import { _, figure } from "../words.js";
import { asText, colour, layout, shortened, swatch, wash } from "./plotly.js";

const REM_A_ROW = 1.35;
const MOST_ROWS_BESIDE_OTHERS = 8;

/** A job that is still waiting or running when the chart ends is drawn up to `end`. */
export function gantt({ jobs, end, top, colourOf, ...naming }) {
  const isTurnedAway = (job) => job.started_at === null && job.status !== "out_of_time";
  const waitEnds = (job) => job.started_at ?? (isTurnedAway(job) ? job.start : end);
  const runEnds = (job) => job.finished_at ?? end;
  const trace = (name, spanOf, marker) => {
    const spans = jobs.map(spanOf).map(([from, to]) => [from, Math.max(0, to - from)]);
    const [base, x] = [0, 1].map((at) => spans.map((span) => (span[1] ? span[at] : null)));
    return { type: "bar", orientation: "h", name, y: jobs.map((_job, row) => row), base, x, width: 0.7, marker, hoverinfo: "skip" };
  };
  const started = (spanOf) => (job) => (job.started_at === null ? [0, 0] : spanOf(job));
  const traces = () => [
    trace("waiting", (job) => [job.start, waitEnds(job)], { color: "rgba(0,0,0,0)", pattern: { shape: "/", fgcolor: colour("muted"), size: 5, solidity: 0.25 } }),
    trace("running", started((job) => [job.started_at, runEnds(job)]), { color: jobs.map((job) => wash(colourOf(job))) }),
    trace("requested", (job) => (job.finished_at === null ? [0, 0] : [job.finished_at, job.started_at + job.requested_time]), { color: "rgba(0,0,0,0)", line: { color: colour("muted"), width: 1 } }),
  ];
  const note = (job, row) => isTurnedAway(job) && { x: 0, xref: "paper", y: row, xanchor: "left", showarrow: false, text: asText(_("can never start")), font: { color: colour("bad") } };
  // A request may be far longer than the whole run.
  top ??= Math.min(1.5 * end, Math.max(end, ...jobs.map((job) => (job.finished_at === null ? 0 : job.started_at + job.requested_time))));
  const x = { title: _("Time (ticks)"), range: [0, top * 1.02], showgrid: true };
  const y = {
    title: _("Job (cores)"),
    range: [jobs.length - 0.5, -0.5],
    tickvals: jobs.map((_job, row) => row),
    ticktext: jobs.map((job) => asText(`${shortened(job.name)} (${job.workers})`)),
    showgrid: false,
  };
  const headings = [[_("Job")], ...[_("Arrived"), _("Started"), _("Finished at"), _("Requested")].map((title) => [title, true])];
  return {
    ...naming,
    top,
    isWide: jobs.length > MOST_ROWS_BESIDE_OTHERS,
    height: `${Math.max(12.5, 3 + REM_A_ROW * jobs.length)}rem`,
    legend: [swatch(_("Waiting"), "muted", true), { name: _("Requested, but not needed"), style: "border: 1px solid var(--muted)" }],
    plot: () => ({ traces: traces(), layout: { ...layout(x, y), barmode: "overlay", annotations: jobs.map(note).filter(Boolean) } }),
    numbers: () => table(headings, jobs.map((job) => [job.name, ...[job.start, job.started_at, job.finished_at, job.requested_time].map((value) => figure(value))])),
  };
}
