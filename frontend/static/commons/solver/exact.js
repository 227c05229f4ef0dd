// Exact numbers come as text, such as "16/5" or "3.2". What the engine measured comes as a number.
import { figure, number } from "../words.js";

const LONGEST_SHOWN = 15;
const SCALE = 10n ** 15n;

export function valueOf(given) {
  if (typeof given === "number" || !given.includes("/")) return Number(given);
  const [above, below] = given.split("/").map(BigInt);
  return Number((above * SCALE) / below) / Number(SCALE);
}

/** A decimal where that is exact, a fraction where that is short, and else an approximation. */
export function shown(given) {
  if (typeof given === "number") return figure(given);
  if (!given.includes("/")) return given.length <= LONGEST_SHOWN ? number(Number(given), LONGEST_SHOWN) : given;
  const below = BigInt(given.split("/")[1]);
  if (10n ** 6n % below === 0n) return number(valueOf(given), 6);
  return below < 1000n ? given : `≈${figure(valueOf(given))}`;
}

/** For a sentence: a fraction comes with its size. */
export const told = (given) => (shown(given).includes("/") ? `${given} (${figure(valueOf(given))})` : shown(given));

export const asPercent = (given) => `${figure(100 * valueOf(given))}%`;
