// The scenarios in the sandbox. They last as long as the browser's tab.
import { readStored, store as storeInTab } from "../storage.js";
import { _ } from "../words.js";

export const MOST_SCENARIOS = 3;

const KEY = "sandbox";

export function firstExample() {
  const job = (name, work) => ({ name, role: name, work, workers: 32, nice: 0, worker_memory_gb: 2, product_memory_gb: 4 });
  return { server: { cores: 32, memory_gb: 80 }, actors: [job("A", 3200), job("B", 320)], policies: [] };
}

export const storedBench = () => readStored(KEY);

export const benchWith = (...scenarios) => ({ version: 1, scenarios, active: scenarios.length - 1 });

export const store = (bench) => storeInTab(KEY, bench);

/** Beside what is there. False if there was no room, and the user would not make any. */
export function openInSandbox(scenario) {
  const there = storedBench()?.scenarios ?? [];
  if (there.length >= MOST_SCENARIOS && !confirm(_("The sandbox is full. Replace its last scenario?"))) return false;
  store(benchWith(...there.slice(0, MOST_SCENARIOS - 1), scenario));
  return true;
}
