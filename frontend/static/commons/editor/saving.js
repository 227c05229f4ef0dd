import { call } from "../api.js";
import { goToProblem, showProblems } from "./problems.js";

export const withinSpec = (found = []) => found.map((each) => ({ ...each, path: `spec.${each.path}` }));

/** Stores `body()` as an entry of this kind, and goes on to `next(stored)`. Until then, leaving asks. */
export function saveOnSubmit(form, { kind, id, body, next = () => form.action }) {
  let isUnsaved = false;
  form.addEventListener("edit", () => (isUnsaved = true));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.submitter.disabled = true;
    const { data, problems } = await (id ? call("PUT", `${kind}/${id}`, body()) : call("POST", kind, body()));
    event.submitter.disabled = false;
    showProblems(form, problems);
    if (!data) return goToProblem(form);
    isUnsaved = false;
    location.assign(next(data));
  });
}
