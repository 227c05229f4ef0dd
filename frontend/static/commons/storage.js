// What lasts as long as the browser's tab. Each thing that is stored has a `version`.

export function readStored(key) {
  try {
    const stored = JSON.parse(sessionStorage.getItem(key));
    return stored.version === 1 ? stored : null;
  } catch {
    return null;
  }
}

export function store(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The page works without, but forgets on a reload.
  }
}
