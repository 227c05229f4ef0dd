import { chartsOf } from "../../charts/chart.js";
import { heatMap } from "../../charts/heat.js";
import { lines } from "../../charts/lines.js";
import { badge, section } from "../../components.js";
import { h } from "../../dom.js";
import { _, listOf, number, percent } from "../../words.js";
import { sideBySide } from "./parts.js";

const COLOURS = ["A", "B", "LA", "ink", "series-0", "series-1", "series-2", "series-3", "series-4", "series-6", "series-5", "series-7"];
const MOST_SURVIVORS = 3;

export function tournamentView({ places }, about) {
  const titles = { A: _("As the heavy user"), B: _("As the light user"), LA: _("As the administrator") };
  const nameOf = (key) => about.bots[key]?.title ?? key;
  const ranking = (role) => section(`ranking-${role}`, h("span.row", badge(role), titles[role]), role === "LA" && h("p.hint", _("With the game’s usual levers, against each bot playing both users.")), rankingView(role, places[role], about));

  function evolution(role) {
    const colour = ({ bot }) => COLOURS[Object.keys(about.bots).indexOf(bot) % COLOURS.length];
    const series = places[role].map((each) => ({ name: nameOf(each.bot), colour: colour(each), x: [...each.shares.keys()], y: each.shares.map((share) => 100 * share) }));
    return lines({ key: `evolution-${role}`, title: titles[role], series, x: { title: _("Generation") }, y: { title: _("Share of players (%)"), rangemode: "tozero" } });
  }
  function pairs(role, title) {
    const [heavy, light] = [places.A.toReversed(), places.B];
    const axis = (seat, own) => ({ title: _("The bot of %(seat)s", { seat }), values: own.map((each) => nameOf(each.bot)) });
    const rows = heavy.map((a) => light.map((b) => Math.round(10 * (role === "A" ? a.against[b.bot] : b.against[a.bot])) / 10));
    return heatMap({ key: `pairs-${role}`, title, unit: _("Points a round"), x: axis("B", light), y: axis("A", heavy), rows });
  }
  function survivors(role) {
    const most = places[role].toSorted((one, other) => other.shares.at(-1) - one.shares.at(-1)).slice(0, MOST_SURVIVORS);
    return listOf(most.map((each) => _("%(share)s %(name)s", { share: percent(each.shares.at(-1)), name: nameOf(each.bot) })));
  }
  return [
    h("p.muted", _("Points a round, on average over all opponents, with 95% intervals. All meet the same random draws, so a bot can be clearly behind even where the intervals overlap.")),
    h("div.cards", ranking("A"), ranking("B")),
    section(
      "evolution",
      _("Evolution"),
      h("p", _("Each seat starts with as many of every bot, and those that score above the average multiply."), " ", _("In the end, the As are %(heavy)s. The Bs are %(light)s.", { heavy: survivors("A"), light: survivors("B") })),
      sideBySide(evolution("A"), evolution("B")),
    ),
    section("pairs", _("Who scores what against whom"), h("div.tall", chartsOf(pairs("A", _("What A scores")), pairs("B", _("What B scores"))))),
    places.LA.length > 0 && ranking("LA"),
  ];
}

function rankingView(role, places, { bots, play }) {
  const [low, high] = [Math.min(0, ...places.map((each) => each.low)), Math.max(...places.map((each) => each.high))];
  const at = (score) => (100 * (score - low)) / (high - low || 1);
  const hidden = (name, value) => h("input", { type: "hidden", name, value });
  const row = ({ bot, score, trails, ...interval }) =>
    h(
      "li",
      h(
        "div.grow",
        h("div.row.spread.tight", h("p", h("strong", bots[bot]?.title ?? bot), " ", !trails && h("span.pill.good", _("at the top"))), h("span.score", h("strong", number(score, 2)), ` ± ${number(interval.high - score, 2)}`)),
        h("div.interval", { "data-role": role }, h("span", { style: `width: ${at(score)}%` }), h("i", { style: `left: ${at(interval.low)}%; right: ${100 - at(interval.high)}%` })),
        h("p.hint", bots[bot]?.summary, " ", h("button.link", { name: role.toLowerCase(), value: bot }, _("Play against it"))),
      ),
    );
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  return h("form", { method: "post", action: play }, hidden("csrfmiddlewaretoken", token), hidden("role", role === "A" ? "B" : "A"), h("ol.list.ranking", places.map(row)));
}
