// A solved game tree. The moves that are played start open, and the rest are drawn when opened.
import { fill, h } from "../../dom.js";
import { _ } from "../../words.js";
import { asPercent, shown, valueOf } from "../exact.js";
import { named, roleOf } from "../matrix.js";
import { quoted } from "./parts.js";

const MOST_AT_FIRST = 5;

export const FOOTINGS = {
  on_ties: _("This holds only if a user who is indifferent makes the harsher move."),
  none: _("No equilibrium without mixing was found. This is the nearest, so someone could still gain by deviating."),
};

export function tieInWords(players, { player, after, chosen, other }) {
  const values = { player: players[player], after: quoted(after), chosen: quoted(chosen), other: quoted(other) };
  return after
    ? _("After %(after)s, %(player)s could play %(other)s in place of %(chosen)s at no cost, which could change what others get.", values)
    : _("%(player)s could play %(other)s in place of %(chosen)s at no cost, which would change what others get.", values);
}

/** The moves that are played, by the draw `wanted` where there is one. */
export function pathOf({ branches }, wanted) {
  const next = branches.find((each) => each.verdict === "chosen" || each.label === wanted) ?? branches[0];
  return next ? [...(next.verdict === "chosen" ? [next.label] : []), ...pathOf(next, wanted)] : [];
}

function drawInWords(branch, player) {
  const values = { player, chance: asPercent(branch.chance) };
  return {
    needs: _("%(player)s has a job (%(chance)s)", values),
    idle: _("%(player)s has no job (%(chance)s)", values),
    calm: _("An ordinary round (%(chance)s)", values),
    urgent: _("An urgent round (%(chance)s)", values),
  }[branch.label];
}

export function treeView(root, players) {
  function item(branch, parent, isPlayed) {
    const payoff = (each, at) => [at > 0 && ", ", h("span", { "data-role": roleOf(at, players) }, shown(each))];
    const line = h(
      "span.line",
      h("span", branch.verdict === "drawn" ? drawInWords(branch, players[parent.player]) : [named(players, parent.player), " ", h("bdi", branch.label)]),
      branch.verdict === "chosen" && h("span.pill.good", _("best")),
      branch.verdict === "tied" && h("span.pill", _("tied")),
      h("span.payoffs", branch.payoffs.map(payoff)),
    );
    const isOpen = isPlayed && ["chosen", "drawn"].includes(branch.verdict);
    const attributes = { "data-verdict": branch.verdict };
    if (!branch.branches.length) return h("li", attributes, line);
    const details = h("details", { open: isOpen }, h("summary", line), isOpen && list(branch, true));
    details.addEventListener("toggle", () => details.children.length === 1 && details.append(list(branch, false)));
    return h("li", attributes, details);
  }
  function list({ branches, ...parent }, isPlayed) {
    const items = branches.map((branch) => item(branch, parent, isPlayed));
    if (branches.length <= MOST_AT_FIRST + 1) return h("ul", items);
    const appeal = (at) => (branches[at].verdict === "chosen" ? Number.MAX_VALUE : valueOf(branches[at].payoffs[parent.player]));
    const worst = [...branches.keys()].sort((one, other) => appeal(other) - appeal(one)).slice(MOST_AT_FIRST);
    const onclick = () => fill(element, items);
    const more = h("li", h("span.line", h("button.link", { onclick }, _("Show %(count)s more, none of them better", { count: worst.length }))));
    const element = h("ul", items.filter((_item, at) => !worst.includes(at)), more);
    return element;
  }
  const key = h("p.hint", _("Payoffs, once later players have done their best:"), " ", players.map((_name, at) => [at > 0 && ", ", named(players, at)]));
  return h("div.tree", key, list(root, true));
}
