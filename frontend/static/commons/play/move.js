// The form in which a player picks a move.
import { fill, h } from "../dom.js";
import { briefing, moveInWords, priceOf, rulesInForce, running } from "../game/wording.js";
import { _, number } from "../words.js";
import { forecasts, pointsRange } from "./forecast.js";

export function moveForm(state, send) {
  const { role } = state;
  let { options } = state;
  // A tile stands for every option that differs only in nice, or in asking for more.
  const tileOf = ({ choice }) => `${choice.action}:${choice.lever || choice.workers}`;
  const tiles = [...new Set(options.map(tileOf))];
  const ranges = new Map(tiles.map((tile) => [tile, h("span.hint")]));
  const heading = h("div.stack.question");
  const preview = h("div");
  const submit = h("button.button.primary.large");

  const optionFor = (tile) => {
    const { nice, asks } = form.elements;
    const onTile = options.filter((option) => tileOf(option) === tile);
    const fits = ({ choice }) => (!nice || String(choice.nice) === nice.value) && choice.asks === Boolean(asks?.checked);
    return onTile.find(fits) ?? onTile[0];
  };
  const chosen = () => optionFor(new FormData(form).get("move"));
  const showChoice = () => {
    for (const [tile, range] of ranges) range.textContent = pointsRange(optionFor(tile));
    fill(preview, chosen() ? forecasts(chosen(), state) : h("p.hint", _("Pick one to see what it would do.")));
  };
  const refresh = () => {
    showChoice();
    submit.textContent = chosen() ? confirmation(chosen().choice) : _("Pick a move");
    submit.disabled = !chosen();
  };
  // LA's forecasts change when A moves. The inputs stay, so a half-made choice does too.
  const showForecasts = (latest) => {
    ({ options } = latest);
    fill(heading, question(latest));
    showChoice();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    send({ type: "move", choice: chosen().choice }, submit);
  };

  const tile = (value) => {
    const { choice } = options.find((option) => tileOf(option) === value);
    const content = role === "LA" ? leverTile(choice, state, ranges.get(value)) : [workersTile(choice), ranges.get(value)];
    return h("label.choice", h("input", { type: "radio", name: "move", value }), content);
  };
  const columns = role === "LA" ? ".rows" : tiles.length % 3 ? ".pairs" : "";
  const form = h(
    "form.stack.move",
    { onchange: refresh, onsubmit },
    h("fieldset", h("legend", role === "LA" ? _("Change at most one") : _("Workers")), h(`div.choices${columns}`, tiles.map(tile))),
    niceChoices(state),
    options.some((option) => option.choice.asks) && h("label", h("input", { type: "checkbox", name: "asks" }), _("Ask for the cap to be lifted this round")),
    preview,
    submit,
  );
  showForecasts(state);
  refresh();
  return [heading, Object.assign(form, { showForecasts })];
}

function workersTile(choice) {
  return h("strong", choice.workers ? number(choice.workers) : moveInWords(choice));
}

function leverTile(choice, state, range) {
  const lever = briefing.levers[choice.lever];
  const title = choice.action === "switch_on" ? lever.name : moveInWords(choice);
  return [
    h("span.row.spread.tight", h("strong", title), h("span.pill.whole", range)),
    h("span.hint", lever ? `${lever.description} ${priceOf(lever)}` : rulesInForce(state.round)),
  ];
}

function niceChoices({ options, role }) {
  const runs = options.filter((option) => option.choice.workers);
  const afterRules = new Map(runs.map(({ choice, forecasts: [first] }) => [choice.nice, first.jobs[role].nice]));
  const values = [...afterRules.keys()];
  if (values.length < 2) return null;
  const meaning = (nice) => {
    if (afterRules.get(nice) > nice) return _("Forced to %(nice)s", { nice: afterRules.get(nice) });
    if (nice <= 0) return nice ? _("Push ahead") : _("Equal terms");
    return nice < 15 ? _("Give way") : _("Go last");
  };
  const tile = (nice, index) =>
    h(
      "label.choice",
      h("input", { type: "radio", name: "nice", value: nice, checked: index === 0 }),
      h("strong", nice),
      h("span.hint", meaning(nice)),
    );
  return h("fieldset", h("legend", _("Nice")), h("div.choices", values.map(tile)));
}

function confirmation(choice) {
  if (choice.workers) return _("Start %(workers)s", { workers: moveInWords(choice) });
  return choice.action === "keep" ? _("Keep the rules as they are") : moveInWords(choice);
}

function question(state) {
  const { role, round, options } = state;
  const [forecast] = options[0].forecasts;
  if (role === "LA") {
    const assumed = _("The points shown assume that A starts %(workers)s, and that the round is not urgent.", {
      workers: running(forecast.moves.A),
    });
    return [h("h2", _("Which rules hold from the next round?")), h("p.hint", assumed)];
  }
  const size = number(briefing.worker_memory_gb[role] * state.worker_memory_factor, 2);
  const facts = _("The server has %(cores)s cores. A worker takes %(size)s GB this round.", { cores: round.cores, size });
  const rules = round.levers.map((key) => briefing.levers[key].description);
  const heavy = role === "B" && forecast.jobs.A;
  return [
    h("h2", role === "A" ? _("How many workers do you start?") : _("A has moved. What do you do?")),
    h("p.hint", facts),
    rules.length > 0 && h("p.callout", { "data-role": "LA" }, h("strong", _("Rules in force.")), " ", rules.join(" ")),
    round.penalties.map((penalty) => h("p.callout.warning", _("A penalty holds %(role)s to %(cores)s cores.", { ...penalty, cores: number(penalty.cores) }))),
    secret(state),
    heavy && h("p.callout", { "data-role": "A" }, _("A is running %(workers)s.", { workers: running(heavy) })),
  ];
}

/** What only this player knows. */
export function secret({ role, round }) {
  if (role === "A" && round.urgency > 1) {
    return h("p.callout", h("strong", _("This round is urgent.")), " ", _("Your points count %(times)s times, and only you know.", { times: round.urgency }));
  }
  if (role !== "B") return null;
  return round.need
    ? h("p.callout", h("strong", _("You have a job this round.")), " ", _("Only you know."))
    : h("p.callout", h("strong", _("You have no job this round.")), " ", _("You score 0 either way, but your workers can still get in A’s way."));
}
