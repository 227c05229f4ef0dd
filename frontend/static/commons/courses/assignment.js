// Setting homework: what students do, when, and for how many points.
import { byId, fill, h, pageData } from "../dom.js";
import { changed, fields, forms } from "../editor/fields.js";
import { card, drop, part, smallButton } from "../editor/parts.js";
import { saveOnSubmit } from "../editor/saving.js";
import { newQuestion, questionsPart } from "../questions/editor.js";
import { _ } from "../words.js";

const ROLES = ["A", "B", "LA"];

const { id, spec, is_started: isStarted } = pageData("entry");
const { steps } = spec;

const rolesIn = (slug) => ROLES.slice(0, forms.lessons.find(([each]) => each === slug)?.[2] === false ? 2 : 3);
const hasRounds = (slug) => Boolean(slug) && !forms.lessons.find(([each]) => each === slug)?.[3];
const choiceOf = (step) => (step.story ? "story" : step.lesson ? `lesson ${step.lesson}` : `sequence ${step.sequence}`);

function picker(step, at, redraw) {
  const option = (value, name) => h("option", { value, selected: value === choiceOf(step) }, name);
  const group = (label, kind, offered) => h("optgroup", { label }, offered.map(([slug, name]) => option(`${kind} ${slug}`, name)));
  const onchange = ({ target }) => {
    const [kind, slug] = target.value.split(" ");
    const roles = (step.roles ?? []).filter((role) => rolesIn(slug).includes(role));
    const asks = step.story || step.asks_lessons_questions;
    steps[at] = slug ? { [kind]: slug, roles: kind === "lesson" && roles.length ? roles : ["A"], asks_lessons_questions: asks } : { story: true };
    redraw();
  };
  const offered = [option("story", _("The story (10 minutes)")), group(_("Lessons"), "lesson", forms.lessons), group(_("Sequences"), "sequence", forms.sequences)];
  // A co-teacher cannot see the lessons of whoever set the homework.
  const isOffered = step.story || [...forms.lessons, ...forms.sequences].some(([slug]) => slug === (step.lesson ?? step.sequence));
  return h("select", { "aria-label": _("What to play"), onchange }, offered, !isOffered && option(choiceOf(step), _("Another teacher’s lesson")));
}

function roles(step, path) {
  const box = (role) => {
    const onchange = ({ target }) => {
      step.roles = ROLES.filter((each) => (each === role ? target.checked : step.roles.includes(each)));
      changed(target);
    };
    return h("label", h("input", { type: "checkbox", checked: step.roles.includes(role), onchange }), role);
  };
  return h("fieldset", { "data-path": `${path}.roles` }, h("legend", _("Each student plays it once as")), h("div.row.roles", rolesIn(step.lesson).map(box)), h("div.problems"));
}

function stepCard(step, at, redraw) {
  const path = `steps[${at}]`;
  const moveUp = () => steps.splice(at - 1, 2, step, steps[at - 1]) && redraw();
  const heading = [h("h2.grow", _("Step %(number)s", { number: at + 1 })), at > 0 && smallButton(_("Move up"), moveUp)];
  const content = step.questions?.length
    ? questionsPart(step.questions, `${path}.questions`)
    : [
        picker(step, at, redraw),
        step.lesson && roles(step, path),
        step.sequence && h("p.hint", _("Each lesson is played once. The student begins as A, and changes role where the sequence does.")),
        !step.story && fields(forms.step, step, path, ["asks_lessons_questions", ...(hasRounds(step.lesson) ? ["rounds"] : [])]),
      ];
  return card(path, heading, steps.length > 1 && (() => drop(steps, at, redraw)), content);
}

const stepsPart = part("steps", (redraw) => {
  const adding = (label, step) => smallButton(label, () => steps.push(step) && redraw(".part"));
  return [
    steps.map(stepCard),
    h("div.row", adding(_("Add something to play"), { lesson: forms.lessons[0][0], roles: ["A"], asks_lessons_questions: true }), adding(_("Add your own questions"), { questions: [newQuestion()] })),
  ];
});

const settings = (...keys) => fields(forms.assignment, spec, "", keys);
const folded = (title, ...keys) => h("details", h("summary", title), h("div.stack.snug", settings(...keys)));
fill(
  byId("settings"),
  settings("title", "opens_at", "due_at"),
  isStarted && h("p.callout", _("Students have started, so the steps can no longer be changed.")),
  h("fieldset.steps", { disabled: isStarted }, stepsPart),
  folded(_("Attempts and late work"), "attempts_allowed", "accepts_late_work", "late_penalty", "holds_answers"),
  folded(_("Points"), "participation_points", "quiz_points", "game_points"),
  folded(_("Instructions, hints and opponents"), "instructions", "hints", "offers_classmates"),
);
saveOnSubmit(byId("entry-form"), { kind: "assignments", id, body: () => spec, next: ({ page }) => page });
