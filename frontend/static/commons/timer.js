import { h } from "./dom.js";

const URGENT_SECONDS = 10;

/** Counts down from when the message came, so the phone's own clock may be wrong. */
export function timer(state, seconds) {
  if (seconds == null) return null;
  const element = h("span.timer", { role: "timer" });
  const isRunning = state.status === "playing";
  element.secondsLeft = () => seconds - (isRunning ? (performance.now() - state.receivedAt) / 1000 : 0);
  show(element);
  return element;
}

function show(element) {
  const left = Math.max(0, Math.ceil(element.secondsLeft()));
  element.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  if (left <= URGENT_SECONDS && !element.classList.contains("urgent")) element.dispatchEvent(new Event("urgent", { bubbles: true }));
  element.classList.toggle("urgent", left <= URGENT_SECONDS);
}

setInterval(() => document.querySelectorAll(".timer").forEach(show), 250);
