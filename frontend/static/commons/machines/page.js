// A machine's dashboard.
import { toast } from "../components.js";
import { Connection } from "../connection.js";
import { byId, fill } from "../dom.js";
import { openInSandbox } from "../sandbox/bench.js";
import { _ } from "../words.js";
import { giveColours } from "./colours.js";
import { showEpisodes } from "./episodes.js";
import { namedIn, showLost, showNow } from "./now.js";
import { showPlots } from "./plots.js";
import { Span } from "./span.js";

// The socket answers each ping, so this long without a message means that the site is gone.
const LOST_AFTER_MILLISECONDS = 12000;
// A long span is read again this often, though its next step may be hours away.
const MOST_SECONDS_STALE = 600;

const span = new Span(byId("past"), askForPast);
const connection = new Connection(receive);
let [now, past, askedAt, lost] = [];

function askForPast() {
  if (connection.send({ type: "span", span: span.value })) askedAt = now.time;
}

function receive(message) {
  clearTimeout(lost);
  lost = setTimeout(showLost, LOST_AFTER_MILLISECONDS);
  if (message.type === "now") takeNow(message);
  else if (message.type === "past" && span.is(message.span)) past = message;
  else return;
  const plotted = past?.plots.layers.map((layer) => layer.name).filter(Boolean) ?? [];
  giveColours([...plotted, ...namedIn(now.load).map((user) => user.name)]);
  showNow(now);
  if (message !== past) return;
  span.show(past.plots);
  showPlots(past, span);
  showEpisodes(past, span);
}

function takeNow(message) {
  const hasChanged = message.status !== now?.status;
  now = message;
  span.now = now.time;
  const isDue = span.isLive && !document.hidden && now.time - askedAt >= Math.min(span.value.seconds / 500, MOST_SECONDS_STALE);
  if (message.isFirst || hasChanged || isDue) askForPast();
}

const shutOut = connection.onShutOut;
connection.onShutOut = () => {
  showLost();
  shutOut();
};

const failed = () => toast(_("The server did not answer. Try again in a moment."));

byId("advice").addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.currentTarget;
  const text = await fetch(`${form.action}?${new URLSearchParams(new FormData(form))}`).then((response) => response.ok && response.text(), () => false);
  if (!text) return failed();
  fill(form, [...new DOMParser().parseFromString(text, "text/html").body.childNodes]);
  return form.querySelector("#answer, [aria-invalid='true'], button").focus();
});

byId("to-sandbox").addEventListener("click", async ({ currentTarget: button }) => {
  const response = await fetch(`scenario.json?seconds=${span.value.seconds}&end=${span.value.end ?? ""}`).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) failed();
  else if (!response.ok) toast(answer.detail);
  else if (openInSandbox({ policies: [], ...answer })) location.assign(button.dataset.page);
});
