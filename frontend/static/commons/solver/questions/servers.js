// The questions that start from a simulated server.
import { fill, h } from "../../dom.js";
import { fields, forms } from "../../editor/fields.js";
import { storedBench } from "../../sandbox/bench.js";
import { _ } from "../../words.js";
import { folded, picker, withoutNulls } from "./parts.js";

const SHUTDOWN = [{ kind: "right_to_shut_down", applies_to: "B" }];

/** Picks a server with its jobs, and a policy set. `value()` is the `commons` of a request. */
export function commonsPart({ servers, policy_sets: sets, earlier }, firstSets = []) {
  let commons;
  let policies;
  const settings = h("div.stack.snug");
  const fromSandbox = (scenario, at) => ({
    name: _("In the sandbox: %(name)s", { name: scenario.name ?? _("Scenario %(number)s", { number: at + 1 }) }),
    spec: { scenario },
  });
  const sources = [
    ...(earlier?.commons ? [{ name: _("As in the earlier run"), spec: earlier.commons }] : []),
    ...servers,
    ...(storedBench()?.scenarios ?? []).map(fromSandbox),
  ];
  const pickServer = ({ spec }) => {
    commons = withoutNulls(spec);
    fill(settings, fields(forms.commons, commons, "commons"));
  };
  const policySets = [
    ...(earlier?.commons?.policies ? [{ name: _("As in the earlier run"), spec: earlier.commons }] : []),
    ...(earlier ? [] : firstSets),
    { name: _("The scenario’s own, if any"), spec: {} },
    ...(earlier ? firstSets : []),
    ...sets,
  ];
  return {
    element: h(
      "div.stack",
      picker(_("Server and jobs"), sources, pickServer, "commons"),
      picker(_("Policies in force"), policySets, ({ spec }) => (policies = spec.policies), "commons.policies"),
      h("p.hint", _("Build others in the sandbox or the catalog, and they show here.")),
      folded(_("Moves and chances"), settings),
    ),
    value: () => ({ ...commons, policies }),
  };
}

export function adviceQuestion(given) {
  const commons = commonsPart(given);
  const comparison = { with_usual_levers: given.earlier?.with_usual_levers ?? true };
  const earlier = given.earlier?.candidates ?? [];
  const others = given.policy_sets.filter(({ name }) => !earlier.some((each) => each.name === name));
  const offers = [...earlier, ...others.map(({ name, spec }) => ({ name, policies: spec.policies }))].map((candidate) => {
    const box = h("input", { type: "checkbox", checked: earlier.includes(candidate) });
    return { candidate, box, element: h("div", h("label", box, h("bdi", candidate.name)), h("div.problems")) };
  });
  const body = () => {
    const ticked = offers.filter(({ box }) => box.checked);
    for (const offer of offers) offer.element.dataset.path = `candidates[${ticked.indexOf(offer)}]`;
    return { ...comparison, commons: commons.value(), candidates: ticked.map(({ candidate }) => candidate) };
  };
  const own = h("fieldset", h("legend", _("Also rank these sets from the catalog")), offers.map(({ element }) => element));
  return { path: "advice", label: _("Rank the policies"), body, parts: [commons.element, fields(forms.comparison, comparison, ""), offers.length > 0 && own] };
}

export function tournamentQuestion(given) {
  const commons = commonsPart(given, [{ name: _("B may shut the server down"), spec: { policies: SHUTDOWN } }]);
  const plan = { ...given.earlier };
  return {
    path: "tournaments",
    label: _("Hold the tournament"),
    body: () => ({ ...plan, commons: commons.value() }),
    parts: [commons.element, h("div.stack.snug", fields(forms.tournament, plan, ""))],
  };
}
