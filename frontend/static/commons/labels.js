// The title, tags and note of a room or a run.
import { call, csrfToken } from "./api.js";
import { toast } from "./components.js";
import { byId } from "./dom.js";
import { guardUnsaved } from "./unsaved.js";
import { _ } from "./words.js";
const form = byId("labels");
const problem = form.querySelector(".error, .errorlist");
problem?.scrollIntoView({ block: "center" });

/** Resolves to whether it was saved. What was typed stays on the screen if it was not. */
async function save() {
  const body = new FormData(form);
  body.set("csrfmiddlewaretoken", csrfToken());
  const response = await fetch(`${form.action}?only-save`, { method: "POST", body }).catch(() => null);
  if (response?.status === 204) return true;
  if (response?.ok && !response.redirected) {
    // Sent the usual way, the page comes back with what is wrong.
    markSaved();
    form.elements.csrfmiddlewaretoken.value = csrfToken();
    form.submit();
  } else toast(await whyNot(response));
  return false;
}

async function whyNot(response) {
  if (!response) return _("The server did not answer. Try again in a moment.");
  if (response.status === 503) return response.text();
  // The API tells being signed out from being suspended.
  const { problems } = await call("GET", "runs?limit=1");
  return problems?.[0].message ?? _("Not saved: it has been deleted, or it is no longer open to you.");
}

const markSaved = guardUnsaved(form, save, Boolean(problem));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!(await save())) return;
  markSaved();
  // Not a reload, which would send the form again if this page is the answer to one.
  window.history.replaceState(null, "", form.action);
  location.replace(form.action);
});
