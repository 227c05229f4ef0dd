// What every page gets.
import { dateAndTime } from "./words.js";

const DOUBLE_TAP_MILLISECONDS = 2000;

for (const time of document.querySelectorAll("time")) {
  time.textContent = dateAndTime(new Date(time.dateTime));
}

document.querySelector("[aria-invalid='true']")?.focus();

const submittedAt = new WeakMap();

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (Date.now() - submittedAt.get(event.target) < DOUBLE_TAP_MILLISECONDS) event.preventDefault();
  else submittedAt.set(event.target, Date.now());
});
