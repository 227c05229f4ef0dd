// Guessing another player's move while there is nothing else to do.
import { fillIfChanged, h } from "../dom.js";
import { amountInWords, briefing } from "../game/wording.js";
import { _, ngettext, number } from "../words.js";

// The server does not answer a prediction with a new state, since the others would see that.
const given = new Map();

const keyOf = ({ part, round }, { about, is_for_next_round: isNext }) => [part, round.number + isNext, about].join();

const answerTo = (state, question) => given.get(keyOf(state, question)) ?? question.given;

export function predict(state, question, answer, send) {
  // With no connection, the question stays open.
  if (send({ type: "predict", about: question.about, is_for_next_round: question.is_for_next_round, answer })) given.set(keyOf(state, question), answer);
}

export const openQuestion = (state) => state.questions.find((each) => each.answers.length > 1 && answerTo(state, each) == null);

function inWords(answer, counted = amountInWords) {
  const named = { 0: _("Stay away"), shut_down: _("Shut down"), on_demand: _("Go on demand"), keep: _("No change"), change: _("Change a rule") };
  return named[answer] ?? counted(Number(answer));
}

export function asked({ about, is_for_next_round: isNext }) {
  if (about === "LA") return _("Predict: will LA change a rule?");
  if (briefing.asks_for_time) return isNext ? _("Predict: how many ticks will %(seat)s request next round?", { seat: about }) : _("Predict: how many ticks will %(seat)s request?", { seat: about });
  return isNext ? _("Predict: how many workers will %(seat)s start next round?", { seat: about }) : _("Predict: how many workers will %(seat)s start?", { seat: about });
}

export const answerTiles = ({ answers }, onchange) =>
  h("div.choices.strip", answers.map((value) => h("label.choice", h("input", { type: "radio", name: "prediction", value, onchange }), h(Number(value) ? "strong" : "span", inWords(value, number)))));

/** One question after another, until none is left. A half-made answer stays for as long as its question does. */
export function predictionPanel(first, send) {
  let state = first;
  const element = h("div.stack.snug.predicting", { tabindex: -1 });
  const draw = () => {
    const question = openQuestion(state);
    const made = state.questions.filter((each) => answerTo(state, each) != null).at(-1);
    const onsubmit = (event) => {
      event.preventDefault();
      predict(state, question, new FormData(event.target).get("prediction"), send);
      draw();
      element.focus({ preventScroll: true });
    };
    const submit = h("button.button.large", { disabled: true }, _("Predict"));
    const form = () => h("form.stack.snug", { onsubmit }, h("fieldset", h("legend.question", asked(question)), answerTiles(question, () => (submit.disabled = false))), submit);
    const told = () => made && h("p.muted", _("You predicted for %(seat)s: %(move)s.", { seat: made.about, move: inWords(answerTo(state, made)) }));
    fillIfChanged(element, question ? keyOf(state, question) : null, question ? form : told);
  };
  draw();
  return Object.assign(element, { update: (latest) => ((state = latest), draw()) });
}

export function predictionResults({ predictions }) {
  const told = ({ about, predicted, actual }) =>
    predicted === actual
      ? h("p.verdict.right", _("You predicted %(seat)s’s move: %(move)s.", { seat: about, move: inWords(actual) }))
      : h("p.verdict.wrong", _("You predicted “%(guess)s”, but %(seat)s chose “%(move)s”.", { seat: about, guess: inWords(predicted), move: inWords(actual) }));
  return predictions.map(told);
}

export const predictionScore = (right, all) =>
  all > 0 && ngettext("You got %(right)s of %(count)s prediction right.", "You got %(right)s of %(count)s predictions right.", all, { right });

export function predictionScoreIn(rounds) {
  const all = rounds.flatMap((round) => round.predictions);
  return predictionScore(all.filter((each) => each.predicted === each.actual).length, all.length);
}
