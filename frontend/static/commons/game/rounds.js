import { badge, table } from "../components.js";
import { byId, fill, fillIfChanged, h } from "../dom.js";
import { playOut, playOutMilliseconds } from "../picture/film.js";
import { _, points } from "../words.js";
import { endingOf } from "./scenes.js";
import { answerInWords } from "./seats.js";
import { briefing, moveInWords, PRACTICE, rulesInForce } from "./wording.js";

/** The rounds played so far, as a table in #history, and one of them as plots in #plots. */
export class PlayedRounds {
  #rounds = [];
  #shown;
  #drawing;
  #plots = h("div");
  #heading = h("div");
  #nothingRan = h("p.muted");

  constructor(onPick = () => {}) {
    this.onPick = onPick;
    fill(byId("plots"), this.#heading, this.#nothingRan, this.#plots);
  }

  /** Turns to the latest round when there is a new one. */
  update(rounds) {
    const isNew = rounds.at(-1)?.number !== this.#rounds.at(-1)?.number;
    this.#rounds = rounds;
    byId("plots").hidden = byId("history").hidden = !rounds.length;
    if (isNew && rounds.length) this.#show(rounds.at(-1));
    if (rounds.length) this.#list();
    else fillIfChanged(byId("history"), null, () => null);
  }

  pick(round) {
    this.#show(round);
    this.#list();
  }

  /** Plays a round on a picture, with the plots in step if they show that round. */
  async playOut(picture, round, ownSeat, milliseconds = playOutMilliseconds()) {
    if (milliseconds && this.#shown === round.number && window.Plotly) {
      (await this.#drawing)?.uncover(milliseconds);
    }
    await playOut(picture, endingOf(round, ownSeat), round.chart, briefing.ticks, round.chart ? milliseconds : 0);
  }

  #show(round) {
    this.#shown = round.number;
    const title = round.number === PRACTICE ? _("The server in the practice round") : _("The server in round %(number)s", { number: round.number });
    fill(this.#heading, h("h2", title), h("p.hint", rulesInForce(round)));
    const wasDown = round.trial.heavy.reason === "shut_down";
    this.#nothingRan.textContent = wasDown ? _("It was shut down, so nothing ran.") : _("Nobody started a worker.");
    this.#nothingRan.hidden = Boolean(round.chart);
    this.#plots.hidden = !round.chart;
    if (round.chart) this.#drawing = this.#draw(round).catch(() => void fill(this.#plots, h("p.hint", _("The plots did not load. Reload the page."))));
    this.onPick(round);
  }

  async #draw(round) {
    this.#plots.setAttribute("aria-busy", true);
    const { charts, plot } = await import("./plots.js").finally(() => this.#plots.removeAttribute("aria-busy"));
    if (this.#shown !== round.number) return null;
    if (!charts.element.isConnected) fill(this.#plots, charts.element);
    await plot(round.chart);
    return charts;
  }

  #list() {
    const key = this.#rounds.map((round) => [round.number, round.scores]);
    fillIfChanged(byId("history"), key, () => [
      h("div", h("h2", _("Round by round")), h("p.hint", _("Pick a round to see its plots."))),
      table(
        [[_("Round")], ...briefing.seats.map((role) => [badge(role)])],
        this.#rounds.map((round) => [this.#button(round), ...briefing.seats.map((role) => cell(round, role))]),
      ),
    ]);
    for (const button of byId("history").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.value === String(this.#shown));
    }
    const [list, picked] = [".scrolls", "[aria-pressed=true]"].map((each) => byId("history").querySelector(each));
    if (picked) list.scrollTop += picked.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom + picked.offsetHeight;
  }

  #button(round) {
    const onclick = () => {
      this.pick(round);
      byId("plots").scrollIntoView({ block: "nearest" });
    };
    const label = round.number === PRACTICE ? _("Practice round") : _("Show round %(number)s", { number: round.number });
    return h("button.button.small", { onclick, value: round.number, "aria-label": label }, round.number);
  }
}

function cell(round, role) {
  const hadNoJob = round.needs[role] === false;
  return [
    h("strong", hadNoJob ? _("no job") : points(round.scores[role])),
    role === "LA" && round.moves.answer && h("span.hint", answerInWords(round)),
    round.moves[role] && h("span.hint", moveInWords(round.moves[role])),
    round.made_by[role] === "timeout" && h("span.hint", _("(time ran out)")),
  ];
}
