// The settings of a chosen rule, to copy.
import { section } from "../components.js";
import { fill, h } from "../dom.js";
import { _ } from "../words.js";
import { titleOf } from "./ranking.js";

const SERVERS = { linux: _("Linux with no batch system"), slurm: _("Slurm") };
const SCRIPTS = {
  configuration: _("First set these in slurm.conf, on every node"),
  apply: _("Apply"),
  verify: _("Verify, in a new login of a user whom it covers"),
  undo: _("Undo"),
};

export function deployView({ rules, recommended, own }) {
  const offered = [...rules, own].filter((rule) => rule && rule.name !== "linux");
  if (!offered.length) return null;
  // With no rule to recommend, no script is shown until one is chosen.
  let chosen = offered.find((rule) => rule !== own && rule.name === recommended);
  const recipe = h("div.stack.snug");
  const server = h("select", { id: "deployed-on", onchange: show }, Object.keys(offered[0].deploy).map((key) => h("option", { value: key }, SERVERS[key])));
  const keyOf = (rule) => (rule === own ? "own" : rule.name);
  const choose = () => {
    chosen = offered.find((rule) => keyOf(rule) === choice.value);
    show();
  };
  const choice = h("select", { id: "deployed", onchange: choose });
  function warning(rule) {
    if (rule.is_overloaded) return h("p.callout.error", _("In the replay, this rule overloads the server: the backlog keeps growing."));
    return (rule === own || rule.name !== recommended) && h("p.callout.warning", _("This is not the recommended rule."));
  }

  function show() {
    const isSettable = (rule) => "apply" in rule.deploy[server.value].scripts;
    const inOrder = offered.toSorted((one, other) => isSettable(other) - isSettable(one));
    const option = (rule) => h("option", { value: keyOf(rule), selected: rule === chosen }, titleOf(rule), rule === own ? ` (${_("yours")})` : rule.name === recommended && ` (${_("recommended")})`, !isSettable(rule) && ` (${_("no setting")})`);
    fill(choice, !chosen && h("option", { value: "" }, _("Choose a rule")), inOrder.map(option));
    fill(recipe, chosen && [warning(chosen), recipeView(chosen.deploy[server.value], server.value)]);
  }
  show();
  const field = (label, select) => h("div.field", h("label", { for: select.id }, label), select);
  return section(
    "deploy",
    _("Put it on your server"),
    h("p.hint", _("Nothing here is run for you. Read it, and run it on the server yourself.")),
    h("div.cards", field(_("Rule"), choice), field(_("Server"), server)),
    recipe,
  );
}

function recipeView({ scripts, cautions }, server) {
  const isNearest = server === "slurm" && "apply" in scripts;
  return [
    isNearest && h("p.callout.warning", _("This is the nearest that Slurm has. It orders a queue, which the replay does not, so compare the waits in a new log after some weeks.")),
    h("ul.bullets", cautions.map((caution) => h("li", caution))),
    Object.entries(scripts).map(([key, text]) => [
      h("div.row.spread.tight", h("h3", SCRIPTS[key]), h("button.button.small.wide", { "data-copies": `script-${key}`, "aria-label": `${_("Copy")}: ${SCRIPTS[key]}` }, _("Copy"))),
      h("pre.script", { id: `script-${key}`, tabindex: 0, "data-script": key }, text),
    ]),
  ];
}
