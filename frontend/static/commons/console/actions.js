// The console's buttons, settings and dialogs.
import { call } from "../api.js";
import { toast } from "../components.js";
import { byId, fill, fillIfChanged, h, pageData } from "../dom.js";
import { _ } from "../words.js";

// A second tap that comes sooner was not meant.
const REST_MILLISECONDS = 700;
const SECONDS = [10, 15, 20, 30, 45, 60, 90, 120, 300];

export const words = pageData("words");

/** `afterwards` asks for a new snapshot. */
export function wireUp(afterwards) {
  const act = async (method, path, body, say = toast) => {
    const { problems } = await call(method, `rooms/${byId("groups").dataset.room}/${path}`, body);
    if (problems) say(problems[0].message);
    afterwards();
    return !problems;
  };
  const actInDialog = async (dialog, ...request) => {
    const say = (text) => fill(dialog.querySelector(".errorlist"), text);
    if (await act(...request, say)) dialog.close();
  };
  const onSubmit = (dialog, request) =>
    dialog.querySelector("form").addEventListener("submit", (event) => {
      event.preventDefault();
      actInDialog(dialog, ...request(event.target.elements));
    });

  for (const button of document.querySelectorAll("[data-action]")) {
    let isResting = false;
    button.addEventListener("click", async () => {
      if (isResting || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
      isResting = true;
      await act("POST", `controls/${button.dataset.action}`);
      setTimeout(() => (isResting = false), REST_MILLISECONDS);
    });
  }
  byId("settings").addEventListener("change", ({ target: { name, checked, value } }) => {
    const timer = { lesson: { has_timer: true }, none: { has_timer: false } }[value] ?? { move_seconds: value };
    act("PATCH", "settings", name === "seconds" ? timer : { [name]: checked });
  });

  const student = byId("student");
  const path = () => `players/${student.dataset.id}`;
  fill(byId("time-factor"), words.times.map(([value, label]) => h("option", { value }, label)));
  onSubmit(student, ({ nickname, time_factor: factor }) => ["PATCH", path(), { nickname: nickname.value, time_factor: Number(factor.value) }]);
  byId("remove").addEventListener("click", () => {
    if (confirm(_("Remove %(name)s? A bot takes over the seat.", { name: byId("student-title").textContent }))) actInDialog(student, "DELETE", path(), undefined);
  });

  const another = byId("another-lesson");
  byId("another").addEventListener("click", () => open(another));
  onSubmit(another, ({ lesson, shuffle, rotate_roles: rotate, practice }) => [
    "POST",
    "parts",
    { lesson: lesson.value, groups: shuffle.checked ? "shuffle" : "keep", rotate_roles: rotate.checked, practice: practice.checked },
  ]);
}

function open(dialog) {
  fill(dialog.querySelector(".errorlist"));
  dialog.showModal();
}

export function editStudent({ id, name, time_factor: factor }) {
  byId("student").dataset.id = id;
  byId("student-title").textContent = byId("nickname").value = name;
  byId("time-factor").value = factor;
  open(byId("student"));
}

export function showSettings({ move_seconds: own, has_own_timer: isOwn, has_chat: hasChat, is_locked: isLocked }) {
  const { elements } = byId("settings");
  elements.has_chat.checked = hasChat;
  elements.is_locked.checked = isLocked;
  const seconds = [...new Set([...SECONDS, own ?? SECONDS[0]])].sort((one, other) => one - other);
  const choices = [["lesson", _("As each lesson says")], ...seconds.map((count) => [count, _("%(count)s seconds", { count })]), ["none", _("No time limit")]];
  fillIfChanged(elements.seconds, seconds, () => choices.map(([value, label]) => h("option", { value }, label)));
  if (document.activeElement !== elements.seconds) elements.seconds.value = isOwn ? (own ?? "none") : "lesson";
}
