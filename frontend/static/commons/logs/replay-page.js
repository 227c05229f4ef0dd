import { chartsOf } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { section, table } from "../components.js";
import { byId, fill, h } from "../dom.js";
import { watchRun } from "../runs/watch.js";
import { _, number } from "../words.js";
import { deployView } from "./deploy.js";
import { rankingView, slowdown, titleOf } from "./ranking.js";
import { usageView, userCell } from "./usage.js";

const NOTICEABLE = 0.05;

const paragraphs = (texts) => texts.map((text) => h("p", text));

watchRun(({ display }) =>
  fill(
    byId("results"),
    h(
      "div.stack",
      section(
        "verdict",
        display.headline,
        paragraphs(display.findings),
        display.warnings.map((text) => h("p.callout.warning", text)),
        h("p.hint", display.basis.join(" ")),
        display.changes.length > 0 && h("p", h("a", { href: "#deploy" }, _("Put it on your server"))),
      ),
      display.own && section("own", _("Your rule: %(rule)s", { rule: titleOf(display.own) }), paragraphs(display.on_own_rule)),
      rankingView(display),
      changesView(display),
      buyingView(display),
      deployView(display),
      usageView(display.usage, display.cores),
      section("assumptions", _("What the model assumes"), h("ul.bullets", display.assumptions.map((text) => h("li", text)))),
    ),
  ),
);

function changesView({ changes, own_changes: own, who_gains: summary }) {
  const change = ({ before, after }) => {
    if (after === null) return h("span.loss", _("never ends"));
    const part = after / before - 1;
    const tone = Math.abs(part) <= NOTICEABLE ? "muted" : part < 0 ? "gain" : "loss";
    return [slowdown(after), " ", h(`span.change.${tone}`, `${part < 0 ? "−" : "+"}${number(100 * Math.abs(part), 0)}%`)];
  };
  const rules = [[_("Recommended"), changes], [_("Your rule"), own]].filter(([, users]) => users.length);
  return (
    rules.length > 0 &&
    section(
      "changes",
      _("Who gains, and who loses"),
      h("ul.bullets", summary.map((text) => h("li", text))),
      h("p.hint", _("Each user’s mean slowdown in the replay, with the largest users first. A change of under 5% is not counted.")),
      table(
        [[_("User")], [_("No rule"), true], ...rules.map(([heading]) => [heading, true])],
        rules[0][1].map((user, at) => [userCell(user), slowdown(user.before), ...rules.map(([, users]) => change(users[at]))]),
      ),
    )
  );
}

function buyingView({ rules, recommended, cores, on_buying: said }) {
  const [bare, bought, chosen] = ["linux", "more_capacity", recommended].map((name) => rules.find((rule) => rule.name === name));
  if (!said.length) return null;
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
  return section("buying", _("What if you buy more instead?"), paragraphs(said), settings[0]?.logged.light_slowdown && chartsOf(figure()));
}
