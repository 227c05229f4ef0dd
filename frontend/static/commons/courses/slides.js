// The debrief of an assignment, as slides to open the next class with.
import { onTurn, onTurningKeys } from "../console/remote.js";
import { slidesAfter } from "../console/slides.js";
import { byId, fill, h, pageData } from "../dom.js";
import { useBriefing } from "../game/wording.js";
import { tallySlides } from "../questions/tally.js";
import { _ } from "../words.js";

const { title, lessons, tallies, done, size } = pageData("shown");

function ofLesson({ debrief, briefings }) {
  const name = briefings.map((each) => each.name).join(" / ");
  return slidesAfter({ debrief, briefings, so_far: [], next: [] }).map((slide) => ({
    title: slide.title ? `${name}: ${slide.title}` : name,
    draw() {
      useBriefing(briefings[0]);
      return slide.draw();
    },
  }));
}

const opening = () =>
  h(
    "section.whole.stack",
    h("p.headcount", _("%(done)s of %(all)s have done it", { done, all: size })),
    lessons.length > 0 && h("p.lead", _("You played alone, against bots or your classmates’ recorded moves. These slides show everyone’s first attempt.")),
  );
const slides = [{ title, draw: opening }, ...lessons.flatMap(ofLesson), ...tallies.flatMap(tallySlides)];
let at = 0;

function turn(by) {
  at = Math.max(0, Math.min(at + by, slides.length - 1));
  byId("lesson").textContent = slides[at].title;
  byId("slide").textContent = `${at + 1} / ${slides.length}`;
  fill(byId("wall"), slides[at].draw());
}

onTurn(turn);
onTurningKeys(turn);
turn(0);
