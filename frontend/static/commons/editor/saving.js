import { call } from "../api.js";
import { h } from "../dom.js";
import { guardUnsaved } from "../unsaved.js";
import { _ } from "../words.js";
import { goToProblem, showProblems } from "./problems.js";

export const withinSpec = (found = []) => found.map((each) => ({ ...each, path: `spec.${each.path}` }));

/** Stores `body()` as an entry of this kind, and goes on to `next(stored)`. `revision` is the one that was opened. */
export function saveOnSubmit(form, { kind, id, revision, body, next = () => form.action }) {
  async function save() {
    const { data, problems, code } = await (id ? call("PUT", `${kind}/${id}`, { ...body(), revision }) : call("POST", kind, body()));
    showProblems(form, problems);
    if (code === "changed") form.querySelector(":scope > .problems").append(choices());
    if (data) ({ revision } = data);
    else goToProblem(form);
    return data;
  }
  const markSaved = guardUnsaved(form, save);

  async function saveAndGoOn(button) {
    button.disabled = true;
    const stored = await save();
    button.disabled = false;
    if (!stored) return;
    markSaved();
    location.assign(next(stored));
  }

  function choices() {
    const replace = ({ target }) => {
      revision = undefined;
      saveAndGoOn(target);
    };
    return h(
      "div.row",
      h("a.button.small.wide", { href: location.href, target: "_blank" }, _("Open the newer version in a new tab")),
      h("button.button.small.wide.danger", { type: "button", onclick: replace }, _("Replace it with mine")),
    );
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    saveAndGoOn(event.submitter);
  });
}
