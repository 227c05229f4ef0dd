// The settings of one scenario, a tab at a time.
import { call } from "../api.js";
import { toast } from "../components.js";
import { fill, h, pageData } from "../dom.js";
import { fields, forms } from "../editor/fields.js";
import { jobsPart, policiesPart, rememberSet, serverPart } from "../editor/parts.js";
import { showProblems } from "../editor/problems.js";
import { _ } from "../words.js";

const catalog = pageData("catalog");

export class Panel {
  #tabs = [
    { title: _("Jobs"), starts: "actors", draw: (scenario) => jobsPart(scenario, catalog.actors) },
    {
      title: _("Policies"),
      starts: "policies",
      draw: (scenario) => [
        policiesPart(scenario.policies, "", catalog["policy-sets"]),
        this.#keeper("policy-sets", _("Keep these policies in the catalog"), () => ({ policies: scenario.policies })),
      ],
    },
    {
      title: _("Server"),
      starts: "server",
      draw: (scenario) => [
        serverPart(scenario, "server", catalog.servers),
        this.#keeper("servers", _("Keep this server in the catalog"), () => scenario.server),
      ],
    },
    { title: _("Run"), starts: "", draw: (scenario) => fields(forms.scenario, scenario, "") },
  ];
  #open = this.#tabs[0];
  #scenario;
  #found = {};

  constructor(form, tabList) {
    this.form = form;
    for (const tab of this.#tabs) tab.button = h("button", { type: "button", onclick: () => this.#turnTo(tab) });
    fill(tabList, this.#tabs.map((tab) => tab.button));
  }

  edit(scenario) {
    this.#scenario = scenario;
    this.#found = {};
    this.#turnTo(this.#open);
  }

  /** A tab that is not open gets a mark in place of its messages. */
  report(found) {
    this.#found = found;
    const on = (tab, all = []) => all.filter(({ path }) => this.#tabOf(path) === tab);
    showProblems(this.form, on(this.#open, found.problems), on(this.#open, found.cautions));
    for (const tab of this.#tabs) {
      const count = this.#scenario[tab.starts]?.length;
      const mark = on(tab, found.problems).length ? "errorlist" : on(tab, found.cautions).length ? "caution" : null;
      fill(tab.button, tab.title, count > 0 && h("span.count", count), mark && h(`span.${mark}.mark`, "!"));
      tab.button.setAttribute("aria-pressed", tab === this.#open);
    }
  }

  turnToProblem() {
    this.#turnTo(this.#tabOf(this.#found.problems[0].path));
  }

  #tabOf(path) {
    return this.#tabs.find((tab) => path.startsWith(tab.starts));
  }

  #turnTo(tab) {
    this.#open = tab;
    fill(this.form, h("div.problems"), tab.draw(this.#scenario)).scrollTop = 0;
    this.report(this.#found);
  }

  #keeper(kind, label, spec) {
    const onclick = async () => {
      const name = prompt(_("What is it to be called?"), this.#scenario.name ?? "");
      if (name === null) return;
      const { data, problems } = await call("POST", kind, { name, spec: spec() });
      if (!data) return toast(`${problems[0].path}: ${problems[0].message}`.replace(/^: |^spec\./, ""));
      catalog[kind].push(data);
      if (kind === "policy-sets") rememberSet(data);
      toast(_("“%(name)s” is in the catalog.", data));
      this.#turnTo(this.#open);
    };
    return h("button.button.quiet.keeper", { type: "button", onclick }, label);
  }
}
