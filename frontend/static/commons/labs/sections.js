// A lab's outcome, as the server has worded it. Charts keep their places while a run goes on.
import { Charts } from "../charts/chart.js";
import { lines } from "../charts/lines.js";
import { table } from "../components.js";
import { fill, fillIfChanged, h } from "../dom.js";
import { timelinesView } from "./decima/timelines.js";

const DRAWINGS = { timelines: timelinesView };

const unbroken = (text) => text.replaceAll("± ", "±\u00a0");

const figureOf = ({ key, title, x, y, series, marks, has_points: hasPoints, highest }) => {
  const most = Math.max(...series.flatMap((each) => each.y));
  return lines({
    key,
    title,
    x: { title: x },
    y: { title: y, ...(highest && most > highest && { range: [Math.min(0, 1.1 * Math.min(...series.flatMap((each) => each.y))), highest] }) },
    series: series.map((each) => ({ ...each, dash: each.dash ?? undefined })),
    marks,
    hasPoints,
    sharesX: series.every((each) => each.x.every((value, at) => value === series[0].x[at])),
  });
};

class Section {
  #words = h("div.stack.snug");
  #notes = h("div.stack.snug");
  #drawing = h("div.stack");
  #charts = new Charts();

  constructor(key) {
    this.element = h("section.card.stack.lab-section", { id: key }, this.#words, this.#drawing, this.#charts.element, this.#notes);
  }

  show({ title, paragraphs, headings, rows, charts, notes, downloads, drawing }) {
    const columns = headings.map((heading, at) => [heading, at > 0]);
    fill(this.#words, h("h2", title), paragraphs.map((text) => h("p", unbroken(text))), downloads.length > 0 && h("p.row", downloads.map((href) => h("a.button.small.wide", { href }, href))));
    fill(this.#notes, rows.length > 0 && table(columns, rows.map((row) => row.map(unbroken))), notes.map((text) => h("p.hint", text)));
    this.#drawing.hidden = !drawing;
    fillIfChanged(this.#drawing, drawing, () => drawing && DRAWINGS[drawing.kind](drawing));
    this.#notes.hidden = !this.#notes.firstChild;
    this.#charts.element.hidden = !charts.length;
    this.#charts.element.toggleAttribute("data-columns", charts.length > 1);
    if (charts.length) this.#charts.show(charts.map(figureOf));
  }
}

export class Sections {
  #shown = new Map();
  element = h("div.stack");

  show(sections) {
    const before = this.#shown;
    this.#shown = new Map(sections.map(({ key }) => [key, before.get(key) ?? new Section(key)]));
    const elements = [...this.#shown.values()].map((each) => each.element);
    if (elements.length !== this.element.children.length || elements.some((each, at) => each !== this.element.children[at])) fill(this.element, elements);
    for (const section of sections) this.#shown.get(section.key).show(section);
  }
}
