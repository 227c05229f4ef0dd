// The page of one server, job or policy set in the catalog.
import { call, latestOnly } from "../api.js";
import { byId, fill, pageData } from "../dom.js";
import { fields, forms } from "./fields.js";
import { policiesPart, serverPart } from "./parts.js";
import { showProblems } from "./problems.js";
import { saveOnSubmit, withinSpec } from "./saving.js";

const KEPT_OF_A_JOB = ["work", "workers", "nice", "worker_memory_gb", "product_memory_gb", "serial_fraction", "overhead"];
const NEW = { servers: { cores: 32, memory_gb: 128 }, actors: { work: 3200, workers: 32 }, "policy-sets": { policies: [] } };

const { kind, id, revision, name, spec = NEW[kind] } = pageData("entry");
const entry = { name, spec };
const form = byId("entry-form");
const parts = {
  servers: () => serverPart(entry, "spec"),
  actors: () => fields(forms.actor, spec, "spec", KEPT_OF_A_JOB),
  "policy-sets": () => policiesPart(spec.policies, "spec"),
};
fill(byId("settings"), fields(forms.scenario, entry, "", ["name"]), parts[kind]());

const checkPolicies = latestOnly(async () => {
  if (kind !== "policy-sets" || byId("settings").disabled) return;
  const { data, problems } = spec.policies.length ? await call("POST", "previews/policies", spec) : {};
  showProblems(form, withinSpec(problems), withinSpec(data?.cautions));
}, form);
checkPolicies();
form.addEventListener("edit", checkPolicies);

saveOnSubmit(form, { kind, id, revision, body: () => (kind === "actors" ? { ...entry, spec: { ...spec, name: "-" } } : entry) });
