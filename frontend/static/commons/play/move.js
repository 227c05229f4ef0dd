// The form in which A or B picks a move.
import { roleOf } from "../components.js";
import { fill, h } from "../dom.js";
import { payoffTable } from "../game/payoffs.js";
import { amountOf, briefing, moveInWords } from "../game/wording.js";
import { coresInWords, ticksInWords, workersInWords } from "../picture/picture.js";
import { _, number } from "../words.js";
import { forecastInWords, pointsRange, previewOf, requestInWords, showsPoints } from "./forecast.js";
import { answerTiles, asked as askedToPredict, openQuestion, predict } from "./predictions.js";
import { asked, factBeforeAMove, hasNoJob, secret } from "./question.js";

// Workers come first. Nice follows, unless the lesson is about little else or is too short to wait.
const NICE_FROM_ROUND = 3;

function bookingInWords({ lever }) {
  const { name, drawn } = briefing.levers[lever];
  return drawn.kind === "reservation" ? _("Book %(cores)s for the next round", { cores: coresInWords(drawn.cores) }) : _("Book for the next round: %(rule)s", { rule: name });
}

// What a move can have besides its workers and nice. Each is a box to tick.
const EXTRAS = {
  asks: { has: (choice) => choice.asks, label: () => _("Ask for the cap to be lifted") },
  stops: { has: (choice) => choice.action === "shut_down" && choice.workers > 0, label: () => _("Shut the server down next round") },
  books: { has: (choice) => Boolean(choice.lever), label: bookingInWords },
};
// A B with no job picks no workers, so any shutdown is a box too.
const EXTRAS_WITH_NO_JOB = { stops: { has: (choice) => choice.action === "shut_down", label: (choice) => (choice.workers ? EXTRAS.stops.label() : _("Shut the server down")) }, books: EXTRAS.books };

const tileOf = ({ choice }) => `${EXTRAS.stops.has(choice) ? "run" : choice.action}:${amountOf(choice)}`;

function boxes(extras, { options, round }) {
  return Object.entries(extras).map(([name, { has, label }]) => {
    const { choice } = options.find((option) => has(option.choice)) ?? {};
    const checked = name === "books" && round.levers.includes(choice?.lever);
    return choice && h("label.extra", h("input", { type: "checkbox", name, checked }), label(choice));
  });
}

/** The first of the options that agrees best with the form's boxes and its nice value. */
function bestFit(options, extras, { elements }) {
  const misfits = ({ choice }) =>
    Boolean(elements.nice && String(choice.nice) !== elements.nice.value) + Object.entries(extras).filter(([name, { has }]) => has(choice) !== Boolean(elements[name]?.checked)).length;
  return options.reduce((best, option) => (misfits(option) < misfits(best) ? option : best), options[0]);
}

/** `page` can `send` a request, `tell` the server something that needs no answer, and `show` a scene. */
export function moveForm(state, page) {
  const question = hasNoJob(state) && openQuestion({ ...state, questions: state.questions.filter((each) => each.is_for_next_round) });
  return question ? formWithNoJob(state, question, page) : formWithWorkers(state, page);
}

function formWithWorkers(first, { send, show }) {
  let state = first;
  const tiles = [...new Set(state.options.map(tileOf))];
  const ranges = new Map(tiles.map((tile) => [tile, h("span.hint")]));
  const [preview, submit] = [h("div.preview", { "aria-live": "polite" }), h("button.button.primary.large")];
  const optionFor = (tile) => bestFit(state.options.filter((option) => tileOf(option) === tile), EXTRAS, form);
  const chosen = () => optionFor(new FormData(form).get("move"));

  const refresh = () => {
    const option = chosen();
    for (const [tile, range] of showsPoints(state) ? ranges : []) range.textContent = state.awaits ? "…" : pointsRange(optionFor(tile), state);
    show(previewOf(option, state));
    if (briefing.table) fill(preview, markedTable(option?.choice, state));
    else if (option && state.awaits) fill(preview, h("p.waiting", _("Working out what it would do")));
    else if (option && briefing.asks_for_time) fill(preview, h("p", requestInWords(option, state)));
    else fill(preview, h("p", option?.forecasts ? forecastInWords(option, state) : factBeforeAMove(state)));
    submit.textContent = option ? confirmation(option.choice) : _("Pick a move");
    submit.disabled = !option;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (chosen() && !submit.disabled) send({ type: "move", choice: chosen().choice }, submit);
  };
  const tile = (value) => {
    const { choice } = state.options.find((option) => tileOf(option) === value);
    return h("label.choice", h("input", { type: "radio", name: "move", value }), choice.workers ? h("strong", number(amountOf(choice))) : h("span", moveInWords({ ...choice, lever: "" })), ranges.get(value));
  };
  const form = h(
    "form.move",
    { onchange: refresh, onsubmit },
    secret(state),
    h("fieldset", h("legend.question", asked(state)), h("div.choices.strip", tiles.map(tile))),
    niceChoices(state, tiles.length),
    boxes(EXTRAS, state),
    preview,
    submit,
  );
  refresh();
  return Object.assign(form, { update: (latest) => ((state = latest), submit.isSent || refresh()) });
}

/** It takes about as long as a real move, so the time that B takes does not tell A of its secret. */
function formWithNoJob(first, question, page) {
  let state = first;
  const [own, submit] = [h("span"), h("button.button.primary.large", _("Confirm"))];
  const chosen = () => bestFit(state.options.filter(({ choice }) => choice.action !== "on_demand"), EXTRAS_WITH_NO_JOB, form);
  const refresh = () => {
    page.show(previewOf(chosen(), state));
    submit.disabled = !new FormData(form).get("prediction");
    own.textContent = _("Your own move: %(move)s.", { move: moveInWords({ ...chosen().choice, lever: "" }) });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    predict(state, question, new FormData(form).get("prediction"), page.tell);
    page.send({ type: "move", choice: chosen().choice }, submit);
  };
  const toWorkers = () => {
    const other = formWithWorkers(state, page);
    form.replaceWith(other);
    other.querySelector("input").focus();
  };
  const form = h(
    "form.move.no-job",
    { onchange: refresh, onsubmit },
    secret(state),
    h("fieldset", h("legend.question", askedToPredict(question)), answerTiles(question)),
    boxes(EXTRAS_WITH_NO_JOB, state),
    h("p.preview", own, " ", h("button.link", { type: "button", onclick: toWorkers }, _("Change it"))),
    submit,
  );
  refresh();
  return Object.assign(form, { update: (latest) => ((state = latest), submit.isSent || refresh()) });
}

function markedTable(choice, { role, round }) {
  if (roleOf(role) === "A") return payoffTable({ row: choice?.workers, urgency: round.urgency, isBrief: true });
  return payoffTable({ row: round.moves.A.workers, column: choice?.workers, need: round.need, isKnownToB: true, isBrief: true });
}

export function niceMeaning(nice) {
  if (nice <= 0) return nice ? _("Push ahead") : _("Equal terms");
  return nice < 15 ? _("Give way") : _("Go last");
}

function niceChoices({ options, round }, tiles) {
  const values = [...new Set(options.filter(({ choice }) => choice.workers).map(({ choice }) => choice.nice))];
  const isTooEarly = round.number < NICE_FROM_ROUND && tiles > 2 && briefing.least_rounds > NICE_FROM_ROUND;
  if (values.length < 2 || isTooEarly) return null;
  const tile = (nice, index) => h("label.choice", h("input", { type: "radio", name: "nice", value: nice, checked: index === 0 }), h("span", niceMeaning(nice)), h("span.hint", _("nice %(nice)s", { nice })));
  return h("div.choices.strip.slim", { role: "radiogroup", "aria-label": _("Nice") }, values.map(tile));
}

/** The choices above it say the rest. */
function confirmation(choice) {
  if (choice.requested_time) return _("Request %(ticks)s", { ticks: ticksInWords(choice.requested_time) });
  return choice.workers ? _("Start %(workers)s", { workers: workersInWords(choice.workers) }) : moveInWords({ ...choice, lever: "" });
}
