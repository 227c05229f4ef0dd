// A teacher's own sequence of lessons.
import { byId, fill, h } from "../dom.js";
import { changed, fields, forms } from "../editor/fields.js";
import { card, drop, part, smallButton } from "../editor/parts.js";
import { saveOnSubmit } from "../editor/saving.js";
import { newQuestion, questionsPart } from "../questions/editor.js";
import { _ } from "../words.js";
import { given, original, translated } from "./texts.js";

const MOST_TREATMENTS = 4;

const form = byId("entry-form");
const entry = { name: given.name };
const steps = given.spec.steps.map((step) => ({ ...step, note: translated(step.note) }));
const spec = { ...given.spec, introduction: translated(given.spec.introduction), steps };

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
  const keys = [...(at ? ["groups", "rotate_roles"] : []), "asks_lessons_questions", "practice", "chat", "rounds", "talk_minutes", "note"];
  const inCard = (content) => card(path, h("h2.grow", _("Step %(number)s", { number: at + 1 })), steps.length > 1 && (() => drop(steps, at, redraw)), content);
  if (step.questions?.length) return inCard([questionsPart(step.questions, `${path}.questions`), at > 0 && h("div", smallButton(_("Move up"), moveUp))]);
  return inCard([
    step.lessons.map(picker),
    step.lessons.length > 1 && h("p.hint", _("Each group is drawn one of these by lot.")),
    h("div.row", step.lessons.length < MOST_TREATMENTS && smallButton(_("Add a treatment"), addTreatment), at > 0 && smallButton(_("Move up"), moveUp)),
    fields(forms.step, step, path, keys),
  ]);
}

const stepsPart = part("spec.steps", (redraw) => [
  steps.map((step, at) => stepCard(step, at, redraw)),
  h(
    "div.row",
    smallButton(_("Add a step"), () => steps.push({ lessons: [forms.offered[0][0]], rotate_roles: true }) && redraw(".part")),
    smallButton(_("Add your own questions"), () => steps.push({ questions: [newQuestion()], talk_minutes: 0 }) && redraw(".part")),
  ),
]);
fill(byId("settings"), fields([{ ...forms.lesson.find(({ key }) => key === "name"), default: null }], entry, ""), fields(forms.sequence, spec, "spec"), stepsPart);

const stored = () => ({ ...spec, introduction: original(spec.introduction), steps: steps.map((step) => ({ ...step, note: original(step.note) })) });
saveOnSubmit(form, { kind: "sequences", id: given.id, revision: given.revision, body: () => ({ ...entry, spec: stored() }), next: ({ id }) => new URL(`../${id}/`, form.action) });
