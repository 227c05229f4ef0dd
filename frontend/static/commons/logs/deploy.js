// The scripts for a chosen rule, to read and to save.
import { fill, h } from "../dom.js";
import { _ } from "../words.js";
import { titleOf } from "./rules.js";

const STEPS = {
  apply: [_("Apply"), _("Checks that the rule can work here, shows what it will change, and asks first.")],
  verify: [_("Verify"), _("Measures whether the rule works.")],
  undo: [_("Undo"), _("Restores exactly what Apply saved.")],
};

export function deployView({ rules, chosen: recommended, own, servers, script_parts: parts }) {
  const offered = [...rules, own].filter((rule) => rule && !["linux", "current"].includes(rule.name));
  if (!offered.length) return h("p", _("No rule was tried that has scripts."));
  // With no rule to recommend, no script is shown until one is chosen.
  let chosen = offered.find((rule) => rule !== own && rule.name === recommended);
  const recipe = h("div.stack.snug");
  const server = h("select", { id: "deployed-on", onchange: show }, Object.keys(offered[0].deploy).map((key) => h("option", { value: key }, servers[key])));
  const keyOf = (rule) => (rule === own ? "own" : rule.name);
  const choose = () => {
    chosen = offered.find((rule) => keyOf(rule) === choice.value);
    show();
  };
  const choice = h("select", { id: "deployed", onchange: choose });
  function warning(rule) {
    if (rule.is_overloaded) return h("p.callout.error", _("In the replay, this rule overloads the server: the backlog keeps growing."));
    return (rule === own || rule.name !== recommended) && h("p.callout.warning", _("This is not the recommended rule."), " ", rule.price);
  }

  function show() {
    const isSettable = (rule) => "apply" in rule.deploy[server.value].scripts;
    const inOrder = offered.toSorted((one, other) => isSettable(other) - isSettable(one));
    const option = (rule) => h("option", { value: keyOf(rule), selected: rule === chosen }, titleOf(rule), rule === own ? ` (${_("yours")})` : rule.name === recommended && ` (${_("recommended")})`, !isSettable(rule) && ` (${_("no setting")})`);
    fill(choice, !chosen && h("option", { value: "" }, _("Choose a rule")), inOrder.map(option));
    fill(recipe, chosen && [warning(chosen), recipeView(chosen.deploy[server.value], parts)]);
  }
  show();
  const field = (label, select) => h("div.field", h("label", { for: select.id }, label), select);
  return [
    h("p.hint", _("Nothing here is run for you. Read it, and run it on the server yourself.")),
    h("div.cards", field(_("Rule"), choice), field(_("Server"), server)),
    recipe,
  ];
}

function recipeView({ scripts, configuration, cautions }, parts) {
  const step = ([key, places]) => {
    const [title, hint] = STEPS[key];
    const text = places.map((place) => parts[place]).join("");
    const href = `data:text/x-shellscript;charset=utf-8,${encodeURIComponent(text)}`;
    return h(
      "li.stack.snug",
      h("div.row.spread.tight", h("h3", title), h("a.button.small.wide", { href, download: `${key}.sh` }, _("Save %(file)s", { file: `${key}.sh` }))),
      h("p", hint, " ", h("code", `sudo bash ${key}.sh`)),
      h("details.minor", h("summary", _("Read the script")), h("pre.script", { tabindex: 0, "data-script": key }, text)),
    );
  };
  return [
    h("ul.bullets", cautions.map((caution) => h("li", caution))),
    configuration && [h("h3", _("First add this to jupyterhub_config.py")), h("pre.script", { tabindex: 0 }, configuration)],
    h("ol.steps", Object.entries(scripts).map(step)),
  ];
}
