// Strings become text nodes here, so nothing a user wrote is ever read as markup.

export const byId = (id) => document.getElementById(id);

export const pageData = (id) => JSON.parse(byId(id).textContent);

/** `h("p.hint", {title: "…", onclick}, "text", child)`. Null and false children are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...content);
}

export function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter((each) => each != null && each !== false));
  return element;
}

export const loadScript = (src) => new Promise((onload, onerror) => document.head.append(h("script", { src, onload, onerror })));

const drawnFrom = new WeakMap();

/** Redraws only when `key` has changed, so that a half-made choice and the focus survive. */
export function fillIfChanged(element, key, draw) {
  const text = JSON.stringify(key);
  if (drawnFrom.get(element) === text) return false;
  drawnFrom.set(element, text);
  fill(element, draw());
  return true;
}

/** Shows the parts of the page whose `data-when` lists this status, and names it in a pill. */
export function showStatus(pill, status, label) {
  pill.dataset.status = status;
  pill.textContent = label;
  for (const part of document.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").includes(status);
  }
}
