// A table that is typed, pasted or uploaded. The server reads it, and its reading is shown back.
import { call, latestOnly } from "../../api.js";
import { fill, h } from "../../dom.js";
import { asTyped, changed } from "../../editor/fields.js";
import { showProblems } from "../../editor/problems.js";
import { _, usesDecimalComma } from "../../words.js";
import { matrix } from "../matrix.js";

const MOST_BYTES = 4e6;

function asText({ moves: [rows, columns], payoffs }) {
  const cells = (row) => columns.map((_label, at) => `(${payoffs[row * columns.length + at].map(asTyped).join(usesDecimalComma ? "; " : ", ")})`);
  const lines = [["A \\ B", ...columns], ...rows.map((label, row) => [label, ...cells(row)])];
  const widths = lines[0].map((_cell, at) => Math.max(...lines.map((line) => line[at].length)));
  return lines.map((line) => line.map((cell, at) => cell.padEnd(widths[at])).join("  ").trimEnd()).join("\n");
}

export class TableField {
  game = null;
  #isBroken = false;
  // The text has no place for a title or the players' names, so they are kept from this game.
  #named = null;
  #reading = Promise.resolve();
  #preview = h("div");

  constructor(path, label, hint) {
    const typed = latestOnly(() => (this.#reading = this.#readText()), this.#preview);
    this.text = h("textarea.table", { id: path, rows: 6, wrap: "off", spellcheck: "false", autocapitalize: "off", oninput: typed });
    const file = h("input", { id: `${path}-file`, type: "file", onchange: () => (this.#reading = this.#readFile(file)) });
    this.element = h(
      "div.stack.snug",
      { "data-path": path },
      h("div.field", h("label", { for: path }, label), this.text, h("p.hint", hint)),
      h("div.field", h("label", { for: file.id }, _("Or a file: CSV, xlsx, JSON or Gambit .nfg")), file),
      h("div.problems", { role: "status" }),
      this.#preview,
    );
  }

  /** An example's title is about its own numbers, so with `isExample` an edit drops it. */
  set(game, isExample = false) {
    this.#named = isExample ? null : game;
    this.text.value = game?.players.length === 2 ? asText(game) : "";
    this.#show({ data: game });
  }

  /** Whether it is empty or could be read, once what was last typed has been. */
  async isUsable() {
    while (this.#preview.ariaBusy) await new Promise((resolve) => setTimeout(resolve, 30));
    await this.#reading;
    return !this.#isBroken;
  }

  async #readText() {
    const text = this.text.value;
    const { data, problems } = text.trim() ? await call("POST", "previews/game", { text }) : {};
    this.#show({ data: data && this.#withNames(data), problems });
  }

  /** A table with other moves for both players is another game. */
  #withNames(game) {
    const { title, players, note, moves = [] } = this.#named ?? {};
    const isTheSame = moves.length === 2 && moves.some((own, at) => JSON.stringify(own) === JSON.stringify(game.moves[at]));
    return isTheSame ? { ...game, title, players, note } : game;
  }
  async #readFile(input) {
    const [file] = input.files;
    if (!file) return;
    const body = new FormData();
    body.append("file", file);
    const tooLarge = { problems: [{ path: "", message: _("This file is larger than %(limit)s MB.", { limit: MOST_BYTES / 1e6 }) }] };
    const { data, problems } = file.size > MOST_BYTES ? tooLarge : await call("POST", "games", body);
    if (data) this.set({ ...data, title: data.title ?? (file.name.slice(0, 80).trim() || null) });
    else this.#show({ problems }, _("The file “%(name)s”", { name: file.name }));
    input.value = "";
  }

  #show({ data, problems }, source = _("The table")) {
    this.game = data ?? null;
    this.#isBroken = Boolean(problems);
    const worded = ({ path, message }) => ({ path: "", message: [source, path, message].filter(Boolean).join(": ") });
    showProblems(this.element, problems?.map(worded));
    fill(this.#preview, data && [h("p.eyebrow", data.title ? _("Read as “%(title)s”:", data) : _("Read as:")), matrix(data), data.note && h("p.hint", data.note)]);
    changed(this.element);
  }
}
