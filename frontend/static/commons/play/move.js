// The form in which a player picks a move.
import { roleOf } from "../components.js";
import { fill, h } from "../dom.js";
import { payoffTable } from "../game/payoffs.js";
import { briefing, moveInWords, priceOf, rulesInForce } from "../game/wording.js";
import { _, number } from "../words.js";
import { forecasts, pointsRange } from "./forecast.js";
import { question } from "./question.js";

// What a move can have besides its workers and nice. Each is a box to tick.
const EXTRAS = {
  asks: { has: (choice) => choice.asks, label: () => _("Ask for the cap to be lifted this round") },
  stops: { has: (choice) => choice.action === "shut_down" && choice.workers > 0, label: () => _("Shut the server down in the next round") },
  books: {
    has: (choice) => Boolean(choice.lever) && !choice.action.startsWith("switch"),
    label: (choice) => _("Book for the next round: %(rule)s", { rule: briefing.levers[choice.lever].description }),
  },
};

const plain = (choice) => ({ ...choice, action: EXTRAS.stops.has(choice) ? "run" : choice.action, lever: EXTRAS.books.has(choice) ? "" : choice.lever });

// What stands in a forecast's place until the server has worked it out.
const PENDING = "…";

const tileOf = ({ choice }) => `${plain(choice).action}:${plain(choice).lever || choice.workers}`;

export function moveForm(state, send) {
  const isAdministrator = state.role === "LA";
  let { options } = state;
  const tiles = [...new Set(options.map(tileOf))];
  const ranges = new Map(tiles.map((tile) => [tile, h("span.hint")]));
  const niceHints = new Map(options.filter(({ choice }) => choice.workers).map(({ choice }) => [choice.nice, h("span.hint")]));
  const heading = h("div.stack.question");
  const preview = h("div.stack.snug");
  const submit = h("button.button.primary.large");

  const optionFor = (tile) => {
    const { nice } = form.elements;
    const onTile = options.filter((option) => tileOf(option) === tile);
    const misfits = ({ choice }) =>
      Boolean(nice && String(choice.nice) !== nice.value) +
      Object.entries(EXTRAS).filter(([name, { has }]) => has(choice) !== Boolean(form.elements[name]?.checked)).length;
    return onTile.sort((one, other) => misfits(one) - misfits(other))[0];
  };
  const chosen = () => optionFor(new FormData(form).get("move"));
  const showChoice = () => {
    const isKnown = Boolean(options[0].forecasts);
    for (const [tile, range] of ranges) range.textContent = isKnown ? pointsRange(optionFor(tile), state) : PENDING;
    for (const [nice, hint] of niceHints) hint.textContent = niceMeaning(nice, options, state.role);
    if (briefing.table && !isAdministrator) return fill(preview, markedTable(chosen()?.choice, state));
    if (!chosen()) return fill(preview, h("p.hint", _("Pick one to see what it would do.")));
    return fill(preview, isKnown ? forecasts(chosen(), state) : h("p.hint.waiting", _("Working out what it would do")));
  };
  const refresh = () => {
    showChoice();
    submit.textContent = chosen() ? confirmation(chosen().choice) : _("Pick a move");
    submit.disabled = !chosen();
  };
  // LA's forecasts change when A moves. The inputs stay, so a half-made choice does too.
  const showForecasts = (latest) => {
    // The old ones stay, blurred, until the new have come.
    if (!latest.awaits) ({ options } = latest);
    form.classList.toggle("outdated", Boolean(latest.awaits));
    fill(heading, question(latest));
    showChoice();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (chosen() && !submit.disabled) send({ type: "move", choice: chosen().choice }, submit);
  };

  const tile = (value) => {
    const { choice } = options.find((option) => tileOf(option) === value);
    const content = isAdministrator ? leverTile(choice, state, ranges.get(value)) : [workersTile(choice), ranges.get(value)];
    return h("label.choice", h("input", { type: "radio", name: "move", value, checked: state.round.need === false && value === "run:0" && roleOf(state.role) === "B" }), content);
  };
  const box = ([name, { has, label }]) => {
    const { choice } = options.find((option) => has(option.choice)) ?? {};
    const checked = name === "books" && state.round.levers.includes(choice?.lever);
    return choice && h("label.extra", h("input", { type: "checkbox", name, checked }), label(choice));
  };
  // Asking comes first, since it changes what every tile is worth.
  const boxes = Object.entries(EXTRAS).map(box);
  const legend = { LA: _("Change at most one"), answer: _("Your answer") }[state.turn] ?? _("Workers");
  const assumption = state.role === "A" && h("p.hint.assumption", _("The points assume that B does what is best for B in this round."));
  const columns = isAdministrator ? ".rows" : tiles.length === 2 || tiles.length === 4 ? ".pairs" : "";
  const form = h(
    "form.stack.move",
    { onchange: refresh, onsubmit },
    boxes[0],
    h("fieldset", h("legend", legend), h(`div.choices${columns}`, tiles.map(tile)), assumption),
    niceChoices(niceHints),
    boxes.slice(1),
    preview,
    submit,
  );
  showForecasts(state);
  refresh();
  return [heading, Object.assign(form, { showForecasts })];
}

function markedTable(choice, { role, round }) {
  if (role === "A") return payoffTable({ row: choice?.workers, urgency: round.urgency });
  return payoffTable({ row: round.moves.A.workers, column: choice?.workers, need: round.need });
}

function workersTile(choice) {
  return h("strong", choice.workers ? number(choice.workers) : moveInWords(choice));
}

function leverTile(choice, state, range) {
  const lever = briefing.levers[choice.lever];
  const title = choice.action === "switch_on" ? lever.name : moveInWords(choice);
  const replaced = choice.action === "switch_on" && lever.family && state.round.levers.map((key) => briefing.levers[key]).find((on) => on.family === lever.family);
  const about = lever ? [lever.description, priceOf(lever), replaced ? _("It replaces “%(rule)s”.", { rule: replaced.name }) : ""].join(" ") : rulesInForce(state.round);
  return [h("span.row.spread.tight", h("strong", title), h("span.pill.whole", range)), state.turn === "LA" && h("span.hint", about)];
}

function niceMeaning(nice, options, role) {
  const run = options.filter(({ choice }) => choice.workers && choice.nice === nice).at(-1);
  const afterRules = run.forecasts?.[0].jobs[roleOf(role)].nice;
  if (afterRules > nice) return _("Forced to %(nice)s", { nice: afterRules });
  if (nice <= 0) return nice ? _("Push ahead") : _("Equal terms");
  return nice < 15 ? _("Give way") : _("Go last");
}

function niceChoices(hints) {
  if (hints.size < 2) return null;
  const tile = ([nice, hint], index) => h("label.choice", h("input", { type: "radio", name: "nice", value: nice, checked: index === 0 }), h("strong", nice), hint);
  return h("fieldset", h("legend", _("Nice")), h("div.choices", [...hints].map(tile)));
}

function confirmation(choice) {
  if (choice.workers) return _("Start %(workers)s", { workers: moveInWords(choice) });
  return choice.action === "keep" ? _("Keep the rules as they are") : moveInWords(choice);
}
