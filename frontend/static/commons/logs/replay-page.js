// The advice on a log. The verdict and the best rules are one printed page, and the rest is folded.
import { byId, fill, h } from "../dom.js";
import { watchRun } from "../runs/watch.js";
import { _ } from "../words.js";
import { deployView } from "./deploy.js";
import { buyingView, changesView } from "./details.js";
import { rankingView } from "./ranking.js";
import { usageView } from "./usage.js";
import { bestView, fitView, verdictView } from "./verdict.js";

/** Its content is made when it is first opened. */
function folded(id, title, content) {
  const body = h("div.stack.snug");
  const ontoggle = () => body.childElementCount || fill(body, content());
  return h("details.card.folded.unprinted", { id, ontoggle }, h("summary", title), body);
}

function openScripts() {
  byId("deploy").open = true;
}

watchRun(({ display }) => {
  byId("following-up")?.toggleAttribute("hidden", !display.shows_waits);
  const hasChanges = display.changes.length + display.own_changes.length + display.findings.length > 0;
  fill(
    byId("results"),
    h(
      "div.stack.memo",
      fitView(display),
      verdictView(display, openScripts),
      bestView(display),
      h(
        "div.stack.snug",
        folded("deploy", _("Put it on your server"), () => deployView(display)),
        folded("ranking", _("Every rule, at its best setting"), () => rankingView(display)),
        hasChanges && folded("changes", _("Who gains, and who loses"), () => changesView(display)),
        display.on_buying.length > 0 && folded("buying", _("What if you buy more instead?"), () => buyingView(display)),
        folded("usage-of-the-log", _("Who uses what, and when"), () => usageView(display.usage, display.cores)),
        folded("assumptions", _("What the model assumes"), () => h("ul.bullets", display.assumptions.map((text) => h("li", text)))),
      ),
    ),
  );
});
