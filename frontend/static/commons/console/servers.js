// Every group's server on one wall, and the lobby that fills before they begin.
import { fillIfChanged, h } from "../dom.js";
import { emptyServer } from "../game/scenes.js";
import { face } from "../picture/art.js";
import { Picture } from "../picture/picture.js";
import { _ } from "../words.js";

const FINISHED = 0.999;
const MOST_FACES = 400;

/** So many across that all fit a space about twice as wide as it is high. */
const columnsFor = (count, shape) => Math.max(2, Math.ceil(Math.sqrt(count * shape)));

export class Servers {
  #pictures = new Map();
  element = h("ul.servers");

  /** `scenes` pairs each group's number with its scene. `shape` is the wall's width over its height, in pictures. */
  show(scenes, shape = 1.9) {
    const numbers = scenes.map(([number]) => number);
    fillIfChanged(this.element, numbers, () => {
      this.#pictures = new Map(numbers.map((number) => [number, new Picture()]));
      return [...this.#pictures].map(([number, picture]) => h("li", h("b", h("span.hidden-label", _("Group")), number), picture.element));
    });
    this.element.style.setProperty("--columns", columnsFor(numbers.length, shape));
    // From the back of a hall, only the tiles and the faces can be made out.
    for (const [number, scene] of scenes) this.#pictures.get(number).show({ ...scene, memory: null, rules: scene.rules.filter(({ kind }) => kind !== "on_demand") });
    return this.element;
  }
}

/** A group's entry on the wall. The server has left out what the class may not know. */
export function sceneOnTheWall({ cores, levers, jobs, lost, schedule, is_down: isDown }) {
  const job = ([seat, { workers, cores: own, done }]) => ({ seat, workers, cores: own, done, mood: done == null ? "calm" : done >= FINISHED ? "happy" : "sad" });
  const plan = schedule && { ticks: schedule.ticks, schedule: schedule.slots };
  return { cores, lost, isDown, plan, rules: levers.length ? emptyServer(levers).rules : [], jobs: Object.entries(jobs).map(job) };
}

/** Those who are there stay in place, so that only newcomers pop up. */
export function showArrivals(element, count) {
  const shown = Math.min(count, MOST_FACES);
  while (element.children.length > shown) element.lastChild.remove();
  for (let at = element.children.length; at < shown; at++) {
    const one = face(["A", "B", "LA"][(at * at + (at >> 1)) % 3], at % 3 ? "happy" : "calm");
    one.style.setProperty("--role", `var(--series-${(at * 3) % 7})`);
    element.append(one);
  }
  element.style.setProperty("--columns", Math.max(6, columnsFor(shown, 1.3)));
}
