// A student's own part of each debrief.
import { byId, fill, h } from "../dom.js";
import { _ } from "../words.js";

const ASK_AGAIN_MILLISECONDS = 1500;

let shownFor;

/** `occasion` changes when there is more to show, and is false while there is nothing. */
export function showSummary(occasion) {
  if (occasion === shownFor) return;
  shownFor = occasion;
  byId("summary").hidden = true;
  if (occasion) ask(occasion);
}

async function ask(occasion) {
  const response = await fetch("summary/").catch(() => null);
  if (occasion !== shownFor || response?.status === 404) return;
  const found = response?.ok && (await response.json().catch(() => null));
  // Spread out, so that a whole class does not ask in the same instant.
  if (!found || found.is_pending) return void setTimeout(() => ask(occasion), ASK_AGAIN_MILLISECONDS * (0.5 + Math.random()));
  const one = ({ name, sentences }) => h("div.stack.snug", h("h3", name), h("ul.bullets", sentences.map((each) => h("li", each))));
  fill(byId("summary"), h("h2", _("Your summary")), found.summaries.map(one));
  byId("summary").hidden = !found.summaries.length;
}
