// What every page gets.
import { _, dateAndTime } from "./words.js";

const DOUBLE_TAP_MILLISECONDS = 2000;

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
