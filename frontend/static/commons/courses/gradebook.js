// The sheet of students by activities, and the dialog that adjusts one cell.
import { call } from "../api.js";
import { byId, fill, h, pageData } from "../dom.js";
import { showProblems } from "../editor/problems.js";
import { _, number, usesDecimalComma } from "../words.js";

// The first screenful is drawn at once, and the rest follows without holding the page up.
const ROWS_AT_ONCE = 40;

const { course, activities, students } = pageData("gradebook");
const dialog = byId("adjusting");
const form = dialog.querySelector("form");
const body = h("tbody");
const WORDS = {
  assignment: { open: "", started: _("started"), done: _("done"), late: _("late"), missing: _("missing"), excused: _("excused") },
  class: { open: "", done: _("took part"), missing: _("absent"), excused: _("excused") },
};
let edited;
let drawing;

function remarks({ status, right, adjustment }, { kind, quiz_count: count }) {
  const isOverridden = adjustment?.points != null && status !== "excused";
  const quiz = right !== null && count > 0 && _("quiz %(right)s/%(count)s", { right, count });
  const isExtended = adjustment?.due_at && ["open", "started"].includes(status);
  return [isOverridden ? _("set by you") : !(quiz && status === "done") && WORDS[kind][status], !isOverridden && quiz, isExtended && _("extended")].filter(Boolean).join(" · ");
}

function row(student) {
  const cell = (each, at) => h("td", h(`button.${each.status}${each.is_dropped ? ".dropped" : ""}`, each.points === null ? "–" : number(each.points, 2), h("small", remarks(each, activities[at]))));
  const total = student.percent === null ? "–" : [_("%(number)s%", { number: number(student.percent) }), h("small", `${number(student.points, 2)} / ${number(student.out_of, 2)}`)];
  const name = h("th", { scope: "row" }, h("a", { href: `../students/${student.id}/` }, h("bdi", student.name)), h("small", student.student_id));
  return Object.assign(h("tr", name, h("td", total), student.cells.map(cell)), { student });
}

function draw() {
  const words = byId("search").value.toLocaleLowerCase().split(/\s+/);
  const waiting = students.filter((each) => words.every((word) => `${each.name} ${each.student_id}`.toLocaleLowerCase().includes(word)));
  const more = () => {
    body.append(...waiting.splice(0, ROWS_AT_ONCE).map(row));
    body.toggleAttribute("data-is-whole", !waiting.length);
    if (waiting.length) drawing = setTimeout(more);
  };
  clearTimeout(drawing);
  fill(body);
  more();
}

function edit(line, at) {
  const [{ student }, activity] = [line, activities[at]];
  const cell = student.cells[at];
  const given = cell.adjustment ?? {};
  edited = { line, at };
  byId("adjusting-title").textContent = `${student.name}: ${activity.title}`;
  byId("adjusting-status").textContent = [remarks(cell, activity), _("The most is %(points)s points.", { points: number(activity.out_of, 2) })].filter(Boolean).join(" · ");
  const { elements } = form;
  elements.is_excused.checked = Boolean(given.is_excused);
  elements.points.value = String(given.points ?? "").replace(".", usesDecimalComma ? "," : ".");
  elements.due_at.value = given.due_at ?? "";
  elements.extra_attempts.value = given.extra_attempts || "";
  elements.due_at.parentElement.hidden = !activity.due_at;
  elements.extra_attempts.parentElement.hidden = activity.kind === "class";
  showProblems(form);
  dialog.showModal();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { line, at } = edited;
  const { is_excused: isExcused, ...typed } = Object.fromEntries(new FormData(form));
  if (usesDecimalComma) typed.points = typed.points.replace(",", ".");
  const given = Object.fromEntries(Object.entries(typed).filter(([, text]) => text.trim()));
  const { data, problems } = await call("PUT", `courses/${course}/students/${line.student.id}/adjustments/${activities[at].id}`, { ...given, is_excused: Boolean(isExcused) });
  showProblems(form, problems);
  if (!data) return;
  dialog.close();
  const drawn = row(Object.assign(line.student, data));
  line.replaceWith(drawn);
  drawn.querySelectorAll("button")[at].focus();
});

body.addEventListener("click", ({ target }) => {
  const cell = target.closest("button")?.parentElement;
  if (cell) edit(cell.parentElement, cell.cellIndex - 2);
});
byId("search").addEventListener("input", draw);

const heading = ({ title, page, out_of: outOf }) => h("th", { scope: "col" }, h("a", { href: page }, title), h("span.hint", _("out of %(points)s", { points: number(outOf, 2) })));
const head = h("thead", h("tr", h("th", { scope: "col" }, _("Student")), h("th", { scope: "col" }, _("Total")), activities.map(heading)));
fill(byId("sheet"), students.length ? h("table", head, body) : h("p.muted", _("The gradebook fills in as students join.")));
draw();
