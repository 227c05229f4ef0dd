// A server, a list of jobs and a list of policies, each as fields.
import { toast } from "../components.js";
import { fill, h } from "../dom.js";
import { readStored, store } from "../storage.js";
import { _ } from "../words.js";
import { changed, fields, forms, pathTo } from "./fields.js";

const MAIN_OF_A_JOB = ["work", "workers", "nice", "worker_memory_gb"];
const FOR_A_QUEUE = ["requested_time", "gpus"];

/** A menu that does something, and then shows its title again. Entries are `[label, action]`. */
function menu(title, groups) {
  const actions = [];
  const option = ([label, action]) => h("option", { value: actions.push(action) - 1 }, label);
  const onchange = ({ target }) => {
    const action = actions[target.value];
    target.value = "";
    action();
  };
  const filled = Object.entries(groups).filter(([, entries]) => entries.length);
  return h(
    "select.menu",
    { "aria-label": title, onchange },
    h("option", { value: "", hidden: true }, title),
    filled.map(([label, entries]) => h("optgroup", { label }, entries.map(option))),
  );
}

const fromCatalog = (entries, use) => ({
  [_("From the catalog")]: entries.map((entry) => [entry.name, () => use(structuredClone(entry.spec), entry)]),
});

/** Draws `draw(redraw)`, where `redraw` also tells the form. */
export function part(path, draw) {
  const element = h("div.stack.snug", { "data-path": path });
  const show = () => fill(element, h("div.problems"), draw(redraw));
  const redraw = (toShow) => {
    show();
    const target = toShow ? [...element.querySelectorAll(toShow)].at(-1) : element;
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    if (toShow) target.scrollIntoView({ block: "nearest" });
    changed(element);
  };
  return show();
}

export const smallButton = (label, onclick) => h("button.button.small.wide", { type: "button", onclick }, label);

export function drop(list, index, redraw) {
  list.splice(index, 1);
  redraw();
}

export function card(path, heading, remove, content) {
  const button = remove && h("button.button.small.quiet", { type: "button", onclick: remove, "aria-label": _("Remove") }, "×");
  return h("div.part.stack.snug", { "data-path": path }, h("div.row.tight", heading, button), h("div.problems"), content);
}

export function serverPart(holder, path, catalog = [], keys = undefined) {
  return part(path, (redraw) => {
    const use = (spec) => {
      holder[path] = spec;
      redraw();
    };
    return [fields(forms.server, holder[path], path, keys), catalog.length > 0 && menu(_("Use another server…"), fromCatalog(catalog, use))];
  });
}

export function jobsPart(scenario, catalog) {
  const { actors } = scenario;
  const rights = Object.values(forms.policies).map((kind) => kind.right).filter(Boolean);
  const rest = forms.actor.map((each) => each.key).filter((key) => !["name", ...MAIN_OF_A_JOB, ...FOR_A_QUEUE, ...rights].includes(key));
  return part("actors", (redraw) => {
    const add = (job, entry) => {
      const lettered = (at) => String.fromCharCode(65 + (at % 26)).repeat(1 + at / 26);
      const numbered = (at) => (at ? `${entry.name.slice(0, 75)} ${at + 1}` : entry.name);
      const names = Array.from({ length: actors.length + 1 }, (_none, at) => (entry ? numbered(at) : lettered(at)));
      actors.push({ ...job, name: names.find((name) => !actors.some((each) => each.name === name)) });
      redraw(".part");
    };
    const jobCard = (job, index) => {
      const path = `actors[${index}]`;
      const remove = actors.length > 1 && (() => drop(actors, index, redraw));
      const offered = rights.filter((right) => job[right] || scenario.policies.some((each) => forms.policies[each.kind].right === right));
      const queue = scenario.policies.find((each) => each.kind === "batch_queue");
      const queued = FOR_A_QUEUE.filter((key) => job[key] || (key === "gpus" ? queue?.gpus : queue));
      return card(path, h("div.grow.name", { "data-role": job.role }, fields(forms.actor, job, path, ["name"])), remove, [
        fields(forms.actor, job, path, [...MAIN_OF_A_JOB, ...queued, ...offered]),
        h("details.minor", h("summary", _("Start, user, speed-up and chance")), h("div.stack.snug", fields(forms.actor, job, path, rest))),
      ]);
    };
    const fresh = { [_("New")]: [[_("Like the last one"), () => add(actors.at(-1))]] };
    return [actors.map(jobCard), actors.length < forms.most_jobs && menu(_("Add a job…"), { ...fresh, ...fromCatalog(catalog, add) })];
  });
}

export function policyFields(policy, path) {
  const { summary, fields: described } = forms.policies[policy.kind];
  const keys = described.map((each) => each.key);
  const common = ["applies_to", "price"].filter((key) => keys.includes(key));
  return [h("p.hint", summary), fields(described, policy, path, [...keys.filter((key) => !common.includes(key)), ...common])];
}

export function policyOffers(title, open, add) {
  const offer = (kind) => h("li", h("button.offer", { type: "button", onclick: () => add(kind) }, h("strong", kind.title), h("span.hint", kind.summary)));
  return h("details.adding", { open }, h("summary", title), h("ul", Object.values(forms.policies).map(offer)));
}

// Two policies in one place would both hold, so a set's policy replaces whichever is in its place.
const placeOf = ({ kind, applies_to: whom }) => `${kind} ${whom ?? ""}`;
const policiesLastAddedBy = (id) => readStored(`set ${id}`)?.places ?? [];

/** So that a policy which is later edited out of the set also leaves the sandbox, when the set is added again. */
export const rememberSet = ({ id, spec }) => store(`set ${id}`, { version: 1, places: spec.policies.map(placeOf) });

export function policiesPart(policies, within, catalog = []) {
  const listPath = pathTo(within, "policies");
  return part(listPath, (redraw) => {
    const add = (...more) => {
      policies.push(...structuredClone(more));
      redraw(".part");
    };
    const addSet = (set, entry) => {
      const outdated = new Set([...policiesLastAddedBy(entry.id), ...set.policies.map(placeOf)]);
      const others = policies.filter((policy) => !outdated.has(placeOf(policy)));
      if (others.length < policies.length) toast(_("The policies of “%(name)s” replace their earlier copies.", entry));
      policies.splice(0, policies.length, ...others);
      rememberSet(entry);
      add(...set.policies);
    };
    const policyCard = (policy, index) => {
      const path = `${listPath}[${index}]`;
      return card(path, h("h3.grow", forms.policies[policy.kind].title), () => drop(policies, index, redraw), policyFields(policy, path));
    };
    return [
      policies.map(policyCard),
      policyOffers(_("Add a policy"), !policies.length, ({ example }) => add(example)),
      catalog.length > 0 && menu(_("Add a policy set…"), fromCatalog(catalog, addSet)),
    ];
  });
}
