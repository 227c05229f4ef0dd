// A chapter of the story, one step at a time. The server has worked out everything that can happen.
import { byId, fill, h, pageData } from "../dom.js";
import { ideaCard } from "../game/idea.js";
import { playOut, playOutMilliseconds } from "../picture/film.js";
import { Picture } from "../picture/picture.js";
import { readStored, store } from "../storage.js";
import { _ } from "../words.js";

// The story has many films, so each is shorter than a round's.
const SHARE_OF_A_ROUND = 0.55;

const { slug, resumes, saved_as: savedAs, steps } = pageData("chapter");
const links = [...document.querySelectorAll("#chapters a")];
const nextChapter = links[links.findIndex((link) => link.dataset.chapter === slug) + 1];
const picture = new Picture();
const saved = readStored(savedAs, { lasts: true });

// `at` is the step, `moment` the place in a play, and `guesses` the answers to the predictions, by step.
let place = saved?.slug === slug && saved.at < steps.length ? saved : { version: 1, slug, at: 0, guesses: {} };

function go(to) {
  place = { ...place, ...to };
  store(savedAs, place, { lasts: true });
}

function turnTo(at) {
  go({ at, moment: undefined, isAnswered: false });
  draw();
  scrollTo({ top: 0 });
  byId("step").focus({ preventScroll: true });
}

function show({ scene, chart, ticks, pace = 1 }, isNew) {
  const milliseconds = isNew && chart ? playOutMilliseconds() * (pace < 1 ? pace * 1.5 : SHARE_OF_A_ROUND) : 0;
  return playOut(picture, scene, chart, ticks, milliseconds);
}

function foot(button) {
  const back = place.at > 0 && h("button.link", { onclick: () => turnTo(place.at - 1) }, _("Back"));
  const dots = h("p.steps-taken", { "aria-hidden": "true" }, steps.map((_step, at) => h(at <= place.at ? "i.taken" : "i")));
  return h("div.at-the-foot", h("div.where", back, dots), button);
}

const nextButton = (label = _("Next")) => h("button.button.primary.large", { "data-next": true, onclick: () => turnTo(place.at + 1) }, label);

function tell({ text, film }) {
  show(film, false);
  return [h("p.told", text), foot(nextButton())];
}

function predict({ text, film, question, answers }) {
  show(film, false);
  const next = Object.assign(nextButton(_("Find out")), { disabled: true });
  const pick = (at) => {
    go({ guesses: { ...place.guesses, [place.at]: at } });
    next.disabled = false;
  };
  const tile = (answer, at) => h("label.choice", h("input", { type: "radio", name: "guess", onchange: () => pick(at) }), h("span", answer));
  return [h("p", text), h("fieldset", h("legend.question", question), h("div.choices.strip", answers.map(tile))), foot(next)];
}

function verdict() {
  const { question, answers, right } = steps[place.at - 1];
  const guess = place.guesses[place.at - 1];
  const values = { guess: answers[guess], answer: answers[right] };
  const told = guess === right ? h("p.verdict.right", _("You predicted “%(guess)s”, and you were right.", values)) : h("p.verdict.wrong", _("You predicted “%(guess)s”. The answer is “%(answer)s”.", values));
  return h("div", h("p.hint", question), told);
}

function play({ moments, first }) {
  const [told, buttons, next] = [h("div.told", { "aria-live": "polite" }), h("div.choices.strip"), nextButton()];
  const reach = async (key, isNew) => {
    const { text, film, moves, is_the_answer: isTheAnswer } = moments[key];
    const isFirstAnswer = isTheAnswer && !place.isAnswered;
    const hadFocus = buttons.contains(document.activeElement);
    go({ moment: key, isAnswered: place.isAnswered || isTheAnswer });
    const move = ([label, to]) => h("button.choice", { "data-to": to, "aria-pressed": to === key ? "true" : null, onclick: () => reach(to, true) }, h("span", label));
    // Buttons that stay can be pressed during the film. New ones would give its ending away.
    const stay = buttons.children.length === moves.length && moves.every(([, to], at) => buttons.children[at].dataset.to === to);
    fill(buttons, stay && moves.map(move));
    fill(told);
    await show(film, isNew);
    if (place.moment !== key || !told.isConnected) return;
    fill(told, h("p", text), isFirstAnswer && verdict());
    fill(buttons, moves.map(move));
    next.disabled = !place.isAnswered;
    if (hadFocus) (buttons.querySelector("[aria-pressed]") ?? buttons.firstChild ?? next).focus({ preventScroll: true });
  };
  next.disabled = true;
  queueMicrotask(() => reach(place.moment in moments ? place.moment : first, !place.moment));
  return [told, buttons, foot(next)];
}

function see({ title, bars, text }) {
  const bar = ({ label, value, shown, seat }) => h("li", { "data-role": seat }, h("p.row.spread", h("span", label), h("strong", shown)), h("div.meter", h("span", { style: `width: ${100 * value}%` })));
  return [h("h2", title), h("ul.bars", bars.map(bar)), h("p", text), foot(nextButton())];
}

function name({ idea }) {
  const onward = nextChapter && h("a.button.primary.large", { href: nextChapter.href, "data-next": true }, _("Next: %(lesson)s", { lesson: nextChapter.textContent }));
  return [ideaCard(idea), foot(onward ?? byId("after-the-story").content.cloneNode(true))];
}

function draw() {
  const step = steps[place.at];
  picture.film = undefined;
  byId("picture").hidden = ["see", "name"].includes(step.kind);
  byId("step").dataset.kind = step.kind;
  fill(byId("step"), { tell, predict, play, see, name }[step.kind](step));
}

const leftOff = resumes && saved?.slug !== slug && links.find((link) => link.dataset.chapter === saved?.slug);
if (leftOff) location.replace(leftOff.href);
else {
  byId("picture").append(picture.element);
  go({});
  draw();
}
