// Each user's gain or loss, and what buying more would do.
import { chartsOf } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { table } from "../components.js";
import { h } from "../dom.js";
import { _, number } from "../words.js";
import { toneOf } from "./rules.js";
import { userCell } from "./usage.js";

const paragraphs = (texts) => texts.map((text) => h("p", text));

export function changesView({ changes, own_changes: own, findings, who_gains: summary, on_own_rule: onOwnRule, is_unconfirmed: isRelative }) {
  const change = ({ before, after, hours_gained: hours }) => {
    if (after === null) return [h("span.loss", _("never ends")), ""];
    const part = after / before - 1;
    const inHours = !isRelative && hours !== null && _("%(hours)s h", { hours: `${hours > 0 ? "−" : "+"}${number(Math.abs(hours), 1)}` });
    return [inHours || "–", h(`span.change.${toneOf({ share: part })}`, `${part < 0 ? "−" : "+"}${number(100 * Math.abs(part), 0)}%`)];
  };
  const rules = [[_("Recommended"), changes], [_("Your rule"), own]].filter(([, users]) => users.length);
  return [
    paragraphs([...findings, summary.join(" ")].filter(Boolean)),
    own.length > 0 && h("p", { id: "own" }, h("strong", _("Your rule"), ". "), onOwnRule.join(" ")),
    rules.length > 0 && [
      h("p.hint", _("The change in each user’s waiting in all, and in their jobs’ mean slowdown. The largest users are first. A change of under 5% is not counted.")),
      table(
        [[_("User")], ...rules.flatMap(([heading]) => [[`${heading}: ${_("waiting")}`, true], [_("Slowdown"), true]])],
        rules[0][1].map((user, at) => [userCell(user), ...rules.flatMap(([, users]) => change(users[at]))]),
      ),
    ],
  ];
}

export function buyingView({ rules, recommended, cores, on_buying: said }) {
  const [bare, bought, chosen] = ["linux", "more_capacity", recommended].map((name) => rules.find((rule) => rule.name === name));
  const settings = bare && bought ? [bare.best, ...bought.tried] : [];
  const series = (name, users, dash) => ({
    name,
    colour: "B",
    dash,
    x: settings.map((each) => Math.round(each.logged.cost * cores)),
    y: settings.map((each) => each[users].light_slowdown),
  });
  const figure = () =>
    lines({
      key: "buying",
      title: _("Light users’ slowdown, with no rule"),
      x: { title: _("Extra cores") },
      y: { title: _("Slowdown"), rangemode: "normal" },
      series: [series(_("The logged jobs"), "logged"), series(_("When heavy users game it"), "gamed", "dot")],
      marks: chosen && chosen !== bare ? [{ y: chosen.best.logged.light_slowdown, colour: "LA", name: _("The rule, with no more cores") }] : [],
      hasPoints: true,
    });
  return [paragraphs(said), settings[0]?.logged.light_slowdown && chartsOf(figure())];
}
