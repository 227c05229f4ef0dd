// What an administrator needs first: can the replay be trusted, what to do, and who gains.
import { chartsOf } from "../charts/chart.js";
import { asText, colour, layout, swatch, wash } from "../charts/plotly.js";
import { section, table } from "../components.js";
import { byId, h } from "../dom.js";
import { _, number, percent } from "../words.js";
import { GROUPS, effectCell, onTwoLines, titleOf, toneOf } from "./rules.js";

const WOULD_WAIT = { light: _("Light users would wait"), heavy: _("Heavy users would wait") };

function waitsTable(first, rows) {
  const row = ({ label, logged, replayed, is_far_off: isFarOff }) => [h("bdi", label), logged, isFarOff ? h("span.loss", replayed, h("span.hidden-label", ` (${_("far off")})`)) : replayed];
  return table([[first], [_("In your log"), true], [_("Replayed"), true]], rows.map(row));
}

export function fitView({ fit, fit_by_pool: pools, is_unconfirmed: isFarOff }) {
  return (
    fit.length > 0 &&
    section(
      "fit",
      [_("Does the replay match your log?"), " ", isFarOff ? h("span.pill.bad", _("far off")) : h("span.pill.good", _("close enough"))],
      waitsTable(_("Mean wait"), fit),
      pools.length > 0 && h("details.minor.unprinted", h("summary", _("By partition")), waitsTable(_("Partition"), pools)),
    )
  );
}

function gainsView(rule, days) {
  const tile = ([group, effect]) =>
    h(
      "div",
      { "data-group": group },
      h("dt", WOULD_WAIT[group]),
      h(`dd.${toneOf(effect)}`, h("span.points", effect.text), effect.hours !== null && Math.abs(effect.share) >= 0.005 && ` (${effect.share < 0 ? "−" : "+"}${percent(Math.abs(effect.share))})`),
    );
  const effects = Object.entries(rule.effects);
  const summed = days < 2 ? _("That is summed over all their jobs in the log.") : _("That is summed over all their jobs in these %(days)s days.", { days: number(days, days < 10 ? 1 : 0) });
  return effects.length > 0 && [h("dl.gains", effects.map(tile)), h("p.hint", summed)];
}

export function verdictView(display, openScripts) {
  const chosen = display.rules.find((rule) => rule.name === display.chosen);
  const change = byId("change-it");
  const view = section(
    "verdict",
    display.headline,
    chosen && gainsView(chosen, display.usage.seconds / 86400),
    h("p", [...(chosen ? chosen.does : []), ...display.reasons].join(" ")),
    h(
      "p.row.unprinted",
      chosen && h("a.button.primary", { href: "#deploy", onclick: openScripts }, _("Put it on your server")),
      display.is_unconfirmed && change && h("a.button.primary", { href: change.href }, _("Say what you run now")),
      h("button.button", { id: "print", onclick: () => print() }, _("Print a one-page memo")),
    ),
    display.warnings.length > 0 && h("div.callout.warning", h("strong", _("Before you act")), h("ul.bullets", display.warnings.map((text) => h("li", text)))),
    h("p.hint", display.basis.join(" ")),
  );
  view.classList.toggle("unconfirmed", display.is_unconfirmed);
  return view;
}

export function bestView({ rules, best, chosen, own, is_unconfirmed: isRelative }) {
  const shown = [...best.map((name) => rules.find((rule) => rule.name === name)), own].filter(Boolean);
  const groups = Object.keys(shown[0]?.effects ?? {});
  if (!groups.length) return null;
  const mark = (rule) => (rule === own ? h("span.pill", _("yours")) : rule.name === chosen && h("span.pill.good", _("recommended")));
  const row = (rule) => [
    [titleOf(rule), " ", mark(rule), rule.price && h("span.hint-line.muted", rule.price)],
    ...groups.map((group) => effectCell(rule.effects[group])),
  ];
  const numbers = () => table([[_("Rule")], ...groups.map((group) => [GROUPS[group].label, true])], shown.map(row));
  const trace = (group) => ({
    type: "bar",
    orientation: "h",
    y: shown.map((_rule, at) => at),
    x: shown.map((rule) => rule.effects[group][isRelative ? "share" : "hours"]),
    marker: { color: wash(GROUPS[group].role) },
    hovertext: shown.map((rule) => asText(`${GROUPS[group].label}: ${rule.effects[group].text}`)),
    hoverinfo: "text",
  });
  const x = { title: isRelative ? _("← less waiting · more waiting →") : _("← hours gained · hours lost →"), showgrid: true, zeroline: true, rangemode: "tozero", tickformat: isRelative ? ",.0%" : ",~r" };
  const y = { title: "", range: [shown.length - 0.5, -0.5], tickvals: shown.map((_rule, at) => at), ticktext: shown.map((rule) => onTwoLines(rule === own ? _("Your rule") : rule.title)), showgrid: false };
  const figure = {
    key: "best",
    title: _("Waiting, against today"),
    height: `${5 + 2.2 * shown.length}rem`,
    legend: groups.map((group) => swatch(GROUPS[group].label, GROUPS[group].role)),
    plot: () => ({ traces: groups.map(trace), layout: { ...layout({ ...x, zerolinecolor: colour("muted") }, y), barmode: "group", hovermode: "closest" } }),
  };
  return section("best", isRelative ? _("Rules that may help") : _("The best rules"), h("div.best", numbers(), chartsOf(figure)));
}
