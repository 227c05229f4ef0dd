// A teacher's own questions, as fields.
import { h } from "../dom.js";
import { changed, fields, forms } from "../editor/fields.js";
import { card, drop, part, smallButton } from "../editor/parts.js";
import { _ } from "../words.js";

const MOST_OPTIONS = 12;
const MARKED = ["check", "quiz", "prediction"];
const WITHOUT_OPTIONS = ["reflection", "consent"];

export const newQuestion = () => ({ kind: "poll", options: ["", ""] });

/** Drops what the question's kind has no use for. */
function fitToKind(question) {
  if (WITHOUT_OPTIONS.includes(question.kind)) question.options = [];
  else if (!question.options?.length) question.options = ["", ""];
  if (!MARKED.includes(question.kind)) Object.assign(question, { right: null, explanation: "" });
}

function options(question, path, redraw) {
  const isMarked = MARKED.includes(question.kind);
  const row = (text, at) => {
    const edit = (change) => ({ target }) => {
      change(target.value);
      changed(target);
    };
    const remove = () => {
      question.right = question.right === at + 1 ? null : question.right - (question.right > at) || null;
      drop(question.options, at, redraw);
    };
    const number = { number: at + 1 };
    return h(
      "div.row.tight",
      isMarked && h("input", { type: "radio", name: path, checked: question.right === at + 1, "aria-label": _("Answer %(number)s is right", number), onchange: edit(() => (question.right = at + 1)) }),
      h("input", { value: text, maxlength: 200, "aria-label": _("Answer %(number)s", number), placeholder: _("Answer %(number)s", number), oninput: edit((typed) => (question.options[at] = typed)) }),
      question.options.length > 2 && h("button.button.small.quiet", { type: "button", "aria-label": _("Remove"), onclick: remove }, "×"),
    );
  };
  return [
    h("div.stack.snug", { "data-path": `${path}.options` }, question.options.map(row), h("div.problems")),
    h("div", { "data-path": `${path}.right` }, isMarked && h("p.hint", question.kind === "prediction" ? _("If there is a right answer, mark it.") : _("Mark the right answer.")), h("div.problems")),
    question.options.length < MOST_OPTIONS && h("div", smallButton(_("Add an answer"), () => question.options.push("") && redraw())),
  ];
}

export function questionsPart(questions, listPath) {
  return part(listPath, (redraw) => {
    const questionCard = (question, at) => {
      const path = `${listPath}[${at}]`;
      const [kind, text, explanation] = fields(forms.question, question, path, ["kind", "text", "explanation"]);
      kind.addEventListener("change", () => {
        fitToKind(question);
        redraw();
      });
      return card(path, h("h3.grow", _("Question %(number)s", { number: at + 1 })), questions.length > 1 && (() => drop(questions, at, redraw)), [
        kind,
        text,
        question.kind === "consent" && h("p.hint", _("Students answer yes or no. Only those who agree are in the export for research.")),
        !WITHOUT_OPTIONS.includes(question.kind) && options(question, path, redraw),
        MARKED.includes(question.kind) && explanation,
      ]);
    };
    return [questions.map(questionCard), h("div", smallButton(_("Add a question"), () => questions.push(newQuestion()) && redraw(".part")))];
  });
}
