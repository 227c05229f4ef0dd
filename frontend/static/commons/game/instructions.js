import { badge } from "../components.js";
import { h } from "../dom.js";
import { payoffTable } from "./payoffs.js";
import { briefing, priceOf } from "./wording.js";

export function howToPlay() {
  const role = ([name, sentences]) => h("li", badge(name), h("p", sentences.join(" ")));
  const lever = (each) => h("li", h("strong", each.name), ". ", each.description, " ", priceOf(each));
  const levers = Object.values(briefing.levers).filter((each) => each.switched_by !== "nobody");
  return [
    briefing.story && h("p.prose", briefing.story),
    h("ul.list", Object.entries(briefing.instructions).map(role)),
    briefing.table && payoffTable(),
    briefing.ground_rules.length > 0 && h("p.muted", briefing.ground_rules.join(" ")),
    levers.length > 0 && h("ul.bullets.hint", levers.map(lever)),
  ].filter(Boolean);
}
