// A teacher's own sequence of lessons.
import { byId, fill, h } from "../dom.js";
import { changed, fields, forms } from "../editor/fields.js";
import { card, drop, part } from "../editor/parts.js";
import { saveOnSubmit } from "../editor/saving.js";
import { _ } from "../words.js";
import { given, original, translated } from "./texts.js";

const MOST_TREATMENTS = 4;

const form = byId("entry-form");
const entry = { name: given.name };
const steps = given.spec.steps.map((step) => ({ ...step, note: translated(step.note) }));
const spec = { ...given.spec, introduction: translated(given.spec.introduction), steps };

const button = (label, onclick) => h("button.button.small.wide", { type: "button", onclick }, label);

function stepCard(step, at, redraw) {
  const path = `spec.steps[${at}]`;
  const picker = (slug, index) => {
    const onchange = ({ target }) => {
      step.lessons[index] = target.value;
      changed(target);
    };
    const options = forms.offered.map(([value, name]) => h("option", { value, selected: value === slug }, name));
    const label = index ? _("Or, drawn by lot") : _("Lesson");
    const remove = index > 0 && h("button.button.small.quiet", { type: "button", "aria-label": _("Remove"), onclick: () => drop(step.lessons, index, redraw) }, "×");
    return h("div.row.tight", h("select", { "aria-label": label, onchange }, options), remove);
  };
  const addTreatment = () => step.lessons.push(step.lessons[0]) && redraw();
  const moveUp = () => steps.splice(at - 1, 2, step, steps[at - 1]) && redraw();
  const keys = [...(at ? ["groups", "rotate_roles"] : []), "practice", "chat", "rounds", "talk_minutes", "note"];
  return card(path, h("h2.grow", _("Step %(number)s", { number: at + 1 })), steps.length > 1 && (() => drop(steps, at, redraw)), [
    step.lessons.map(picker),
    step.lessons.length > 1 && h("p.hint", _("Each group is drawn one of these by lot.")),
    h("div.row", step.lessons.length < MOST_TREATMENTS && button(_("Add a treatment"), addTreatment), at > 0 && button(_("Move up"), moveUp)),
    fields(forms.step, step, path, keys),
  ]);
}

const stepsPart = part("spec.steps", (redraw) => [
  steps.map((step, at) => stepCard(step, at, redraw)),
  button(_("Add a step"), () => steps.push({ lessons: [forms.offered[0][0]], rotate_roles: true }) && redraw(".part")),
]);
fill(byId("settings"), fields([{ ...forms.lesson.find(({ key }) => key === "name"), default: null }], entry, ""), fields(forms.sequence, spec, "spec"), stepsPart);

const stored = () => ({ ...spec, introduction: original(spec.introduction), steps: steps.map((step) => ({ ...step, note: original(step.note) })) });
saveOnSubmit(form, { kind: "sequences", id: given.id, revision: given.revision, body: () => ({ ...entry, spec: stored() }), next: ({ id }) => new URL(`../${id}/`, form.action) });
