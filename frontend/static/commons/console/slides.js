// What the projector can show after a lesson. Each slide has a title, and a function that draws it.
import { chartsOf } from "../charts/chart.js";
import { badge, meter, table } from "../components.js";
import { byRole, overTime, sideBySide } from "../debrief/figures.js";
import { h } from "../dom.js";
import { ideaCard } from "../game/idea.js";
import { payoffTable } from "../game/payoffs.js";
import { briefing, useBriefing } from "../game/wording.js";
import { face } from "../picture/art.js";
import { tallySlides } from "../questions/tally.js";
import { _, number, percent, points } from "../words.js";

const MOST_SENTENCES = 4;
const MOST_QUESTIONS = 4;
const MOST_ROWS = 9;
// A lesson with few levers is about those, and a slide full of other rules would only distract.
const MOST_LEVERS_WITHOUT_REPLAYS = 4;

const whole = (...content) => h("section.whole.compared", content);
const scores = (given, roles) => roles.map((role) => (given?.[role] == null ? "–" : points(given[role])));

export const story = () => h("p.prose", briefing.story);

export const whatToAimFor = () =>
  briefing.table ? payoffTable() : h("ul.list", Object.keys(briefing.instructions).map((role) => h("li.aim", face(role), h("p", h("strong", role), ": ", briefing.goals[role]))));

export function slidesAfter({ debrief, briefings, so_far: soFar, next, beliefs = [] }) {
  const only = debrief.length === 1 ? debrief[0] : {};
  const slides = [
    ...reveal(only.heavy_choices),
    { title: _("What happened"), draw: () => whatHappened(debrief) },
    only.by_rule?.length > 1 && { title: _("Scores by rule"), draw: () => byRule(only) },
    ...[...new Map(briefings.map(({ idea }) => [idea.name, idea])).values()].map((idea) => ({ draw: () => h("div.whole", ideaCard(idea)) })),
    ...beliefs.flatMap(tallySlides),
    debrief.some((each) => each.questions.length) && { title: _("To discuss"), draw: () => questions(debrief) },
    ...(only.replays?.length > 2 && Object.keys(briefings[0].levers).length > MOST_LEVERS_WITHOUT_REPLAYS ? replays(only) : []),
    soFar.length > debrief.length && { title: _("The lessons so far"), draw: () => whole(sideBySide(soFar, _("Lesson"))) },
    // With treatments, the groups are not told what is being compared.
    next.length === 1 && { title: _("Next: %(lesson)s", { lesson: next[0].name }), isNext: true, draw: () => introduction(next[0]) },
  ];
  return slides.filter(Boolean);
}

/** An open quiz begins with a count alone, so that nobody can follow the majority unless the teacher turns to it. */
export function slidesOfQuestions({ asking, done, tallies }, here) {
  const isGuarded = asking.endsWith("open") && tallies.some(({ kind }) => kind === "quiz");
  const count = () => h("p.whole.headcount", _("%(done)s of %(all)s have answered", { done, all: Math.max(done, here) }));
  return [...(isGuarded ? [{ title: _("Answer on your phone"), draw: count }] : []), ...tallies.flatMap(tallySlides)];
}

/** A's choice of workers, a row at a time. */
function reveal(choices) {
  const steps = [
    ["predicted", _("What you predicted"), _("You predicted"), "B"],
    ["played", _("What you did"), _("As A, you chose"), "A"],
    ["selfish", _("What theory says"), _("A selfish A would choose"), "series-0"],
  ].filter(([key]) => choices?.played.length && choices[key].length);
  const most = Math.max(...steps.flatMap(([key]) => choices[key]));
  const row = ([key, , label, colour], isNew) => {
    const bar = (share) => h("td", h("span", share >= 0.005 && percent(share)), h("i", { style: `height: ${(3 * share) / most}rem` }));
    return h(isNew ? "tr.new" : "tr", { style: `--role: var(--${colour})` }, h("th", { scope: "row" }, label), choices[key].map(bar));
  };
  const heading = () => h("thead", h("tr", h("th", { scope: "col" }, briefing.asks_for_time ? _("A’s request (ticks)") : _("A’s workers")), choices.workers.map((count) => h("th", { scope: "col" }, number(count)))));
  return steps.map(([key, title], at) => ({ title, draw: () => h("table.whole.reveal", key === "selfish" && h("caption", aboutTheTheory(choices.selfish)), heading(), h("tbody", steps.slice(0, at + 1).map((each, place) => row(each, place === at)))) }));
}

function aboutTheTheory(shares) {
  if (!briefing.rounds) return _("This selfish A thinks of one round only, so threats do not scare it. Did they scare you?");
  return shares.filter(Boolean).length > 1 ? _("Its best choice changes with the rules, and some choices are equally good.") : "";
}

function questions(treatments) {
  const asked = treatments.flatMap((each) => (treatments.length > 1 ? each.questions.slice(0, 2) : each.questions));
  return h("section.whole", h("ol.bullets.questions", [...new Set(asked)].slice(0, MOST_QUESTIONS).map((each) => h("li", each))));
}

function whatHappened(treatments) {
  const [first] = treatments;
  if (treatments.length > 1) return whole(sideBySide(treatments));
  const sentences = h("ul.bullets", first.sentences.slice(0, MOST_SENTENCES).map((sentence) => h("li", sentence)));
  const figure = first.over_time ? overTime(first.over_time) : first.by_round.length > 0 && byRole(first);
  return [h("section.stack", sentences), h("section.stack", figure && chartsOf(figure))];
}

function byRule({ by_rule: rows }) {
  const roles = ["A", "B"];
  const most = Math.max(...rows.flatMap((each) => roles.map((role) => each.scores[role] ?? 0))) || 1;
  const bar = ({ scores: own }, role) => h("div.row.tight", meter(Math.max(0, own[role] ?? 0) / most, role), scores(own, [role]));
  const row = (each) => [each.name || _("No rule"), number(each.rounds), ...roles.map((role) => bar(each, role))];
  return whole(
    table([[_("Rules in force")], [_("Rounds"), true], ...roles.map((role) => [badge(role)])], rows.slice(0, MOST_ROWS).map(row)),
    h("p.hint", _("Average points a round. For B, only the rounds with work due count.")),
    rows.length > MOST_ROWS && h("p.hint", _("These are the %(shown)s most played of %(all)s. The debrief has them all.", { shown: MOST_ROWS, all: rows.length })),
  );
}

function replays({ replays: [, ...rows] }) {
  const roles = ["A", "B"];
  const row = (each) => [each.name, ...roles.map((role) => [scores(each.same_moves, [role]), " → ", h("strong", scores(each.adapted, [role]))])];
  const draw = (some) =>
    whole(
      table([[_("Rule")], ...roles.map((role) => [badge(role), true])], some.map(row)),
      h("p.hint", _("Before the arrow: points if you had played the same. After it: once selfish users have adapted.")),
    );
  const count = Math.ceil(rows.length / MOST_ROWS);
  const size = Math.ceil(rows.length / count);
  return Array.from({ length: count }, (_none, at) => ({ title: _("The same moves under another rule"), draw: () => draw(rows.slice(at * size, (at + 1) * size)) }));
}

function introduction(given) {
  useBriefing(given);
  return [h("section.stack", story()), h("section.stack", whatToAimFor())];
}
