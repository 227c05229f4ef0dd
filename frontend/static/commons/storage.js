// What is kept as long as the browser's tab or, if it `lasts`, for good.
// Each thing that is stored has a `version`.

export function readStored(key, { lasts = false } = {}) {
  try {
    const stored = JSON.parse((lasts ? localStorage : sessionStorage).getItem(key));
    return stored.version === 1 ? stored : null;
  } catch {
    return null;
  }
}

export function store(key, value, { lasts = false } = {}) {
  try {
    (lasts ? localStorage : sessionStorage).setItem(key, JSON.stringify(value));
  } catch {
    // The page works without, but forgets on a reload.
  }
}
