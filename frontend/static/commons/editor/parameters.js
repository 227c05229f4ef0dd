import { _ } from "../words.js";
import { forms } from "./fields.js";

/** What a sweep can vary: each number and choice of a scenario, with its path and present value. */
export function parametersOf(scenario) {
  const of = (group, path, described, target) =>
    described
      .filter(({ type, key }) => ["number", "choice"].includes(type) && !["seed", "role"].includes(key))
      .map((each) => ({ ...each, group, path: path + each.key, title: `${group}: ${each.label}`, value: target[each.key] ?? each.default }));
  const policy = (each, index) => {
    const { title, fields } = forms.policies[each.kind];
    const isRepeated = scenario.policies.filter((other) => other.kind === each.kind).length > 1;
    return of(isRepeated ? `${title} (${index + 1})` : title, `policies[${index}].`, fields, each);
  };
  return [
    ...scenario.actors.flatMap((job, index) => of(job.name, `actors[${index}].`, forms.actor, job)),
    ...scenario.policies.flatMap(policy),
    ...of(_("Server"), "server.", forms.server, scenario.server),
    ...of(_("Run"), "", forms.scenario, scenario),
  ];
}
