import { table } from "../components.js";
import { _, figure } from "../words.js";
import { asText, dashed, dashedKey, layout, shortened, wash } from "./plotly.js";

/** One bar for each job, from `from` to `to`. A job with no `to` did not finish. */
export function bars({ x, jobs, marks = [], ...naming }) {
  const places = jobs.map((_job, place) => place);
  const trace = () => ({
    type: "bar",
    orientation: "h",
    name: naming.key,
    y: places,
    base: jobs.map((job) => job.from ?? 0),
    x: jobs.map((job) => (job.to === null ? 0 : job.to - (job.from ?? 0))),
    width: Math.min(0.7, jobs.length / 5),
    marker: { color: jobs.map((job) => wash(job.colour)) },
    text: jobs.map((job) => (job.to === null ? asText(_("did not finish")) : figure(job.to))),
    textposition: "outside",
    constraintext: "none",
    cliponaxis: false,
    hoverinfo: "skip",
  });
  const y = {
    title: _("Job"),
    range: [jobs.length - 0.5, -0.5],
    tickvals: places,
    ticktext: jobs.map((job) => asText(shortened(job.name))),
    showgrid: false,
  };
  return {
    ...naming,
    legend: marks.map(dashedKey),
    plot: () => ({ traces: [trace()], layout: { ...layout({ ...x, showgrid: true }, y), shapes: marks.map(dashed) } }),
    numbers: () => table([[_("Job")], [x.title, true]], jobs.map((job) => [job.name, figure(job.to)])),
  };
}
