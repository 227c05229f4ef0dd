// Inputs drawn from the server's descriptions. They keep what was typed, and the server judges it.
import { h, pageData } from "../dom.js";
import { usesDecimalComma } from "../words.js";

export const forms = pageData("forms");

// From, to and step. A value typed beyond the end stretches the slider.
const SLIDERS = {
  workers: [1, 128, 1],
  nice: [-20, 19, 1],
  cores: [1, 128, 1],
  memory_gb: [8, 256, 8],
  worker_memory_gb: [0, 8, 0.25],
  serial_fraction: [0, 0.5, 0.01],
  overhead: [0, 5, 0.05],
};

const PROSE = ["story", "questions", "note", "introduction", "instructions", "text", "explanation"];
const LISTS_OF_COUNTS = ["workers", "rows", "columns", "heavy_workers", "light_workers"];

let count = 0;

/** A number as this language writes it. Other text passes through. */
export const asTyped = (value) => (usesDecimalComma && /^-?\d+\.\d+$/.test(value) ? String(value).replace(".", ",") : value);

/** The API reads numbers with no language, so what depends on the language is settled here, as `with_decimal_point` does. */
export function fromTyped(text) {
  const one = (part) => (/^[-+−]?([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?%?$/.test(part.trim()) ? part.replaceAll(".", "").replace(",", ".") : part);
  return usesDecimalComma ? text.split("/").map(one).join("/") : text;
}

/** Tells the form that its data has changed. */
export const changed = (element) => element.dispatchEvent(new Event("edit", { bubbles: true }));

export const pathTo = (path, key) => (path ? `${path}.${key}` : key);

/** Fields that edit `target`, in the order of `keys`. `path` is where the server's messages put it. */
export const fields = (descriptions, target, path, keys = descriptions.map((each) => each.key)) =>
  keys.map((key) => field(descriptions.find((each) => each.key === key), target, pathTo(path, key)));

function field(description, target, path) {
  const { key, label, hint } = description;
  const type = PROSE.includes(key) ? "prose" : description.type;
  const id = `field-${++count}`;
  const set = (value) => {
    if (value === "") delete target[key];
    else target[key] = value;
    changed(element);
  };
  const input = CONTROLS[type](description, target[key] ?? description.default, set);
  input.id = id;
  input.setAttribute("aria-describedby", `${id}-problems ${id}-hint`);
  const slider = type === "number" && key in SLIDERS && sliderFor(input, SLIDERS[key], label, set);
  const element = h(
    "div.setting",
    { "data-path": path, "data-type": type },
    h("label", { for: id }, label),
    slider,
    input,
    h("div.problems", { id: `${id}-problems` }),
    hint && h("p.hint", { id: `${id}-hint` }, hint),
  );
  return element;
}

const shown = ({ type }, value) => (type === "number" || Array.isArray(value) ? [value ?? ""].flat().map(asTyped).join(" ") : (value ?? ""));

const typed = (description, value, set) =>
  h("input", {
    value: shown(description, value),
    placeholder: shown(description, description.default),
    autocomplete: "off",
    // A phone's number pad has no minus.
    inputmode: description.type === "number" && description.key !== "nice" && description.default !== 0 ? "decimal" : null,
    oninput: ({ target }) => {
      const isNumeric = description.type === "number" || LISTS_OF_COUNTS.includes(description.key);
      const text = isNumeric ? target.value.trim().split(" ").map(fromTyped).join(" ") : target.value.trim();
      set(description.type === "number" && text && Number.isFinite(+text) && String(+text) === text ? +text : text);
    },
  });

const CONTROLS = {
  text: typed,
  number: typed,
  moment: (_description, value, set) => h("input", { type: "datetime-local", value, oninput: ({ target }) => set(target.value) }),
  prose: (_description, value, set) => h("textarea", { rows: 4, oninput: ({ target }) => set(target.value) }, value ?? ""),
  switch: (_description, value, set) => h("input", { type: "checkbox", checked: value, onchange: ({ target }) => set(target.checked) }),
  choice: ({ choices, default: usual }, value, set) =>
    h(
      "select",
      { onchange: ({ target }) => set(target.value) },
      usual === null && h("option", { value: "" }, "–"),
      Object.entries(choices).map(([key, words]) => h("option", { value: key, selected: key === value }, words)),
    ),
};

function sliderFor(input, [min, max, step], label, set) {
  // The field beside it does the same for a keyboard or a screen reader.
  const slider = h("input", { type: "range", min, max, step, tabindex: -1, "aria-hidden": "true", title: label });
  const follow = () => {
    const value = input.value === "" ? max : Number(fromTyped(input.value).replace(",", "."));
    if (!Number.isFinite(value)) return;
    Object.assign(slider, { min: Math.min(min, Math.max(value, -max)), max: Math.max(max, value) }).value = value;
  };
  follow();
  input.addEventListener("input", follow);
  slider.addEventListener("input", () => {
    input.value = asTyped(slider.value);
    set(Number(slider.value));
  });
  return slider;
}
