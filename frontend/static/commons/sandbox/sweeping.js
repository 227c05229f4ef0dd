// The dialog that turns a scenario into a sweep.
import { call } from "../api.js";
import { byId, fill, h } from "../dom.js";
import { fields, forms } from "../editor/fields.js";
import { parametersOf } from "../editor/parameters.js";
import { goToProblem, showProblems } from "../editor/problems.js";
import { _ } from "../words.js";

export function askForSweep(scenario) {
  const parameters = parametersOf(scenario);
  const first = parameters.findLast(({ path }) => /^policies.*(cores|workers|nice|gb)$/.test(path)) ?? parameters.find(({ key }) => key === "workers");
  const plan = { axes: [usualRange(first), {}] };
  const form = byId("sweep-form");
  fill(
    byId("sweep-settings"),
    [_("Vary"), _("And against it")].map((label, index) => axisPart(plan, index, label, parameters)),
    fields(forms.sweep, plan, ""),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    event.submitter.disabled = true;
    const used = [...plan.axes.keys()].filter((index) => plan.axes[index].parameter);
    const { data, problems } = await call("POST", "sweeps", { ...plan, scenario, axes: used.map((index) => plan.axes[index]) });
    event.submitter.disabled = false;
    if (data) return location.assign(data.page);
    const onForm = ({ path, message }) => ({ message, path: path.replace(/^axes\[(\d)/, (_all, at) => `axes[${used[at]}`) });
    showProblems(form, problems.map(onForm));
    goToProblem(form);
  };
  showProblems(form);
  form.closest("dialog").showModal();
}

// These may be left empty, but cannot be 0.
const NEVER_ZERO = ["ticks", "requested_time", "max_time", "max_cores_per_user"];

function usualRange(parameter) {
  if (!parameter) return {};
  const { path, key, type, choices } = parameter;
  if (type === "choice") return { parameter: path, values: Object.keys(choices) };
  const value = Number(parameter.value) || 0;
  const known = { nice: [0, 19, 20], serial_fraction: [0, 0.5, 11], work_spread: [0, 0.9, 10], memory_gb: !value && [32, 256, 8] };
  const [start, stop, steps] = known[key] || (value > 0 ? [value / 4, value * 2, 8] : [NEVER_ZERO.includes(key) ? 10 : 0, 100, 10]);
  return { parameter: path, start: Number.isInteger(value) && value > 0 ? Math.ceil(start) : start, stop, steps };
}

function axisPart(plan, index, label, parameters) {
  const path = `axes[${index}]`;
  const range = h("div.range");
  const showRange = () => fill(range, "start" in plan.axes[index] && fields(forms.axis, plan.axes[index], path, ["start", "stop", "steps", "spacing"]));
  const onchange = ({ target }) => {
    plan.axes[index] = usualRange(parameters.find((each) => each.path === target.value));
    showRange();
  };
  const option = (each) => h("option", { value: each.path, selected: each.path === plan.axes[index].parameter }, each.title);
  const groups = [...new Set(parameters.map((each) => each.group))];
  const select = h(
    "select",
    { id: `axis-${index}`, onchange },
    h("option", { value: "" }, _("Nothing")),
    groups.map((group) => h("optgroup", { label: group }, parameters.filter((each) => each.group === group).map(option))),
  );
  showRange();
  return h("div.field", { "data-path": path }, h("label", { for: select.id }, label), select, h("div.problems"), range);
}
