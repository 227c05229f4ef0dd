// A user has one colour in the plots, the picture and the table.
const TOKENS = ["A", "B", "series-0", "series-1", "series-5", "series-3", "series-4", "series-2", "series-6", "B3"];

export const OTHERS = "series-7";

const tokens = new Map();

/** Those who still have a place keep their colour. */
export function giveColours(names) {
  for (const name of tokens.keys()) if (!names.includes(name)) tokens.delete(name);
  for (const name of names) {
    const free = TOKENS.find((token) => ![...tokens.values()].includes(token));
    if (!tokens.has(name) && free) tokens.set(name, free);
  }
}

export const tokenOf = (name) => tokens.get(name) ?? OTHERS;
