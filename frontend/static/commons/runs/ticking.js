// The simulations that are ticked for comparing stay ticked from one page of the history to the next.
import { byId, fill, h } from "../dom.js";
import { readStored, store } from "../storage.js";
import { _ } from "../words.js";

const KEY = "ticked";

const form = byId("ticking");
const ticked = new Map(readStored(KEY)?.runs);
const save = () => store(KEY, { version: 1, runs: [...ticked] });

const here = [...form.querySelectorAll("[name=run]")];
for (const box of here) box.checked = ticked.has(box.value);

const elsewhere = [...ticked].filter(([id]) => !here.some((box) => box.value === id));
const row = ([id, title]) => h("label", h("input", { type: "checkbox", name: "run", value: id, checked: true, "data-title": title }), h("bdi", title));
if (elsewhere.length && byId("ticked-elsewhere")) fill(byId("ticked-elsewhere"), h("p.hint", _("Ticked on other pages:")), elsewhere.map(row));

form.addEventListener("change", ({ target }) => {
  if (target.checked) ticked.set(target.value, target.dataset.title);
  else ticked.delete(target.value);
  save();
});
