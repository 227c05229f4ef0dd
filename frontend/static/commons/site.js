// What every page gets.
import { _, dateAndTime } from "./words.js";

const DOUBLE_TAP_MILLISECONDS = 2000;
const LOOK_AGAIN_MILLISECONDS = 600;

for (const time of document.querySelectorAll("time")) {
  time.textContent = dateAndTime(new Date(time.dateTime));
}

document.querySelector("[aria-invalid='true']")?.focus();

const submittedAt = new WeakMap();

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.defaultPrevented) return;
  if (Date.now() - submittedAt.get(event.target) < DOUBLE_TAP_MILLISECONDS) event.preventDefault();
  else submittedAt.set(event.target, Date.now());
});

// Said before the upload, since the server can only hang up on a body that is too large.
for (const input of document.querySelectorAll("[data-most-bytes]")) {
  const most = Number(input.dataset.mostBytes);
  input.addEventListener("change", () => {
    const isTooLarge = input.files[0]?.size > most;
    input.setCustomValidity(isTooLarge ? _("This file is larger than %(limit)s MB.", { limit: Math.floor(most / 1e6) }) : "");
    input.reportValidity();
  });
}

for (const input of document.querySelectorAll("input[readonly]")) input.addEventListener("focus", () => input.select());

for (const button of document.querySelectorAll("[data-closes]")) button.addEventListener("click", () => button.closest("dialog").close());

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset?.copies);
  if (!source) return;
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // The clipboard is closed to a page that is served without TLS.
  const isCopied = await navigator.clipboard?.writeText(source.value ?? source.textContent).then(() => true, () => false);
  const { toast } = await import("./components.js");
  toast(isCopied ? _("Copied.") : _("It is selected, for you to copy."));
});

for (const button of document.querySelectorAll("[data-prints]")) button.addEventListener("click", () => print());

for (const form of document.querySelectorAll("[data-submits-itself]")) form.submit();

// A new course most likely keeps the teacher's own time.
for (const select of document.querySelectorAll("[data-own-zone]")) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (select.value === "UTC" && !document.querySelector(".errorlist li") && [...select.options].some(({ value }) => value === own)) select.value = own;
}

// A part that a worker has yet to fill is fetched again. One that names an address takes the page there.
for (const part of document.querySelectorAll("[data-pending]")) {
  const address = part.dataset.pending || location.href;
  const look = async () => {
    const text = await fetch(address).then((response) => response.ok && response.text()).catch(() => false);
    const now = text && new DOMParser().parseFromString(text, "text/html").getElementById(part.id);
    if (!text || now?.hasAttribute("data-pending")) return setTimeout(look, LOOK_AGAIN_MILLISECONDS);
    if (part.dataset.pending) return location.replace(address);
    part.removeAttribute("data-pending");
    if (now) part.className = now.className;
    return part.replaceChildren(...(now?.childNodes ?? []));
  };
  setTimeout(look, LOOK_AGAIN_MILLISECONDS);
}

// The mark above is for one load only, so that a reload brings the page up to date.
if (location.search.endsWith("&waiting")) history.replaceState(null, "", location.href.replace("&waiting", ""));
