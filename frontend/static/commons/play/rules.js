// The form in which LA changes a rule, or answers a request.
import { fill, h } from "../dom.js";
import { briefing, leverLabels, moveInWords, priceOf, PRACTICE } from "../game/wording.js";
import { sign } from "../picture/art.js";
import { _ } from "../words.js";
import { pointsRange, previewOf, showsPoints } from "./forecast.js";
import { asked } from "./question.js";

const valueOf = ({ choice }) => `${choice.action}:${choice.lever || 0}`;

/** LA's last turn is in the last round but one, so a short game offers everything by then. */
const isOffered = (key, number) => number >= briefing.least_rounds - 1 || briefing.levers[key].offered_after <= Math.max(number - 1, PRACTICE) / briefing.least_rounds;

export function rulesForm(first, { send, show }) {
  let state = first;
  const { number } = state.round;
  const offered = state.options.filter(({ choice }) => choice.action !== "switch_on" || isOffered(choice.lever, number));
  const labels = leverLabels(offered.map(({ choice }) => choice.lever).filter(Boolean));
  const [preview, submit] = [h("div.preview", { "aria-live": "polite" }), h("button.button.primary.large")];
  const chosen = () => state.options.find((option) => valueOf(option) === new FormData(form).get("move"));

  const refresh = () => {
    const option = chosen();
    const lever = briefing.levers[option?.choice.lever];
    const worth = option?.forecasts && showsPoints(state) && h("strong", pointsRange(option, state));
    show(previewOf(option, state));
    fill(preview, h("p", lever ? [lever.description, " ", h("strong", priceOf(lever))] : assumption(state), " ", worth));
    form.classList.toggle("outdated", Boolean(state.awaits));
    submit.textContent = option ? confirmation(option.choice) : _("Pick one");
    submit.disabled = !option;
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (chosen() && !submit.disabled) send({ type: "move", choice: chosen().choice }, submit);
  };
  const tile = (option) => {
    const { action, lever: key } = option.choice;
    const mark = action === "switch_off" ? _("on") : key && number > 1 && !isOffered(key, number - 1) && _("new");
    const input = h("input", { type: "radio", name: "move", value: valueOf(option), "aria-label": moveInWords(option.choice) });
    return h(action === "switch_off" ? "label.choice.is-on" : "label.choice", input, key && sign(briefing.levers[key].drawn.kind), h("span", key ? labels[key] : moveInWords(option.choice)), mark && h("b.mark", mark));
  };
  const form = h("form.move", { onchange: refresh, onsubmit }, h("fieldset", h("legend.question", asked(state)), h("div.choices.rules", offered.map(tile))), preview, submit);
  refresh();
  // The forecasts change when A moves. The old ones stay until the new have come, and so does a half-made choice.
  const update = (latest) => {
    state = latest.awaits ? { ...latest, options: state.options } : latest;
    if (!submit.isSent) refresh();
  };
  return Object.assign(form, { update });
}

function assumption({ turn, hints }) {
  if (turn === "answer") return _("You cannot tell whether A’s need is urgent.");
  return hints === "none" ? _("Tap a rule to read what it does.") : _("The picture shows a round with B there, before A adapts.");
}

function confirmation(choice) {
  return { keep: _("Keep the rules"), switch_on: _("Add it next round"), switch_off: _("Lift it next round") }[choice.action] ?? moveInWords(choice);
}
