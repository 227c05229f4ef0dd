import { h } from "../dom.js";

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

/** Puts each message at its field or, failing that, the nearest part around it. */
export function showProblems(form, problems = [], cautions = []) {
  for (const list of form.querySelectorAll(".problems")) list.replaceChildren();
  for (const input of form.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
  for (const { path, message } of cautions) listOf(nearest(form, path)).append(h("p.caution", sentence(message)));
  for (const { path, message } of problems) {
    const part = nearest(form, path);
    if (!listOf(part).textContent.includes(sentence(message))) listOf(part).append(h("p.errorlist", sentence(message)));
    part.querySelector(":scope > :is(input:not([type=range]), select, textarea)")?.setAttribute("aria-invalid", true);
    for (let around = part.closest("details"); around; around = around.parentElement.closest("details")) around.open = true;
  }
}

/** For when a button was pressed, and the mistake may be out of sight. */
export function goToProblem(form) {
  form.querySelector(".errorlist")?.scrollIntoView({ block: "center" });
  form.querySelector("[aria-invalid]")?.focus({ preventScroll: true });
}

const listOf = (part) => part.querySelector(":scope > .problems");

function nearest(form, path) {
  const holds = ({ dataset }) => path === dataset.path || [".", "["].some((next) => path.startsWith(dataset.path + next));
  return [...form.querySelectorAll("[data-path]")].findLast(holds) ?? form;
}
