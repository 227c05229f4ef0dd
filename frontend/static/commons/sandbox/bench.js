// The scenarios in the sandbox. They last as long as the browser's tab.
import { _ } from "../words.js";

export const MOST_SCENARIOS = 3;

const KEY = "sandbox";

export function essaysExample() {
  const job = (name, work) => ({ name, role: name, work, workers: 32, nice: 0, worker_memory_gb: 2, product_memory_gb: 4 });
  return { server: { cores: 32, memory_gb: 80 }, actors: [job("A", 3200), job("B", 320)], policies: [] };
}

export function storedBench() {
  try {
    const bench = JSON.parse(sessionStorage.getItem(KEY));
    return bench.version === 1 ? bench : null;
  } catch {
    return null;
  }
}

export const benchWith = (...scenarios) => ({ version: 1, scenarios, active: scenarios.length - 1 });

export function store(bench) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(bench));
  } catch {
    // The sandbox works without, but forgets on a reload.
  }
}

/** Beside what is there. False if there was no room, and the user would not make any. */
export function openInSandbox(scenario) {
  const there = storedBench()?.scenarios ?? [];
  if (there.length >= MOST_SCENARIOS && !confirm(_("The sandbox is full. Replace its last scenario?"))) return false;
  store(benchWith(...there.slice(0, MOST_SCENARIOS - 1), scenario));
  return true;
}
