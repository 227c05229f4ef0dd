// The teacher's questions, in place of the game. The server draws them, and this is fetched only when one is asked.
import { toast } from "../components.js";
import { byId, h } from "../dom.js";
import { _ } from "../words.js";

const RETRY_MILLISECONDS = 2000;

const panel = byId("questions");
let wanted = "";

document.head.append(h("link", { rel: "stylesheet", href: panel.dataset.styles }));

/** `asking` changes whenever there is something else to show, and is empty when there is nothing. */
export function showQuestions(asking) {
  if (asking === wanted) return;
  wanted = asking;
  if (asking) load();
  else show("");
}

async function load(options) {
  const asking = wanted;
  const text = await fetch("questions/", options).then((response) => response.ok && response.text()).catch(() => false);
  if (asking !== wanted) return;
  if (text !== false) show(text);
  else if (options) toast(_("The server did not answer. Try again in a moment."));
  else setTimeout(() => asking === wanted && load(), RETRY_MILLISECONDS);
}

function show(html) {
  panel.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
  panel.hidden = !html;
  document.body.classList.toggle("is-asking", Boolean(html));
  scrollTo({ top: 0 });
  if (html) panel.focus({ preventScroll: true });
}

panel.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  button.disabled = true;
  await load(form.method === "post" ? { method: "POST", body: new URLSearchParams(new FormData(form)) } : undefined);
  button.disabled = false;
});
