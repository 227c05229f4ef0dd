// A live game played back, with a scrubber.
import { byId, fill, pageData } from "../dom.js";
import { showMessages } from "../game/messages.js";
import { seatList } from "../game/seats.js";
import { useBriefing } from "../game/wording.js";
import { Picture } from "../picture/picture.js";
import { _, points } from "../words.js";
import { newsList, rulesInForce, topTable, trouble } from "./board.js";
import { clockOf } from "./feed.js";
import { LivePlots } from "./plots.js";
import { liveScene } from "./scene.js";

const MILLISECONDS_FOR_A_SECOND = 200;

const [group, { layers, samples, stills }] = ["group", "film"].map(pageData);
useBriefing(group.briefing);

const [scrubber, button, plots] = [byId("scrubber"), byId("replay"), new LivePlots()];
const size = [0, 1].map((at) => Math.max(...stills.map((still) => still.server[at])) || null);
const picture = new Picture();
let playing;

function show() {
  const still = stills[scrubber.value];
  byId("moment").textContent = `${clockOf(still.tick)} / ${clockOf(samples.length)}`;
  scrubber.setAttribute("aria-valuetext", clockOf(still.tick));
  byId("trouble").textContent = trouble(still);
  byId("rules").textContent = `${rulesInForce(still.levers)} · ${_("LA has %(points)s points, after a bill of %(bill)s.", { points: points(still.points.LA), bill: points(still.bill) })}`;
  fill(byId("top"), picture.show(liveScene(still)).element, topTable(still));
  fill(byId("news"), newsList(still.news, (tick) => tick));
  plots.show({ tick: samples.length, layers, server: size }, samples, still.tick);
}

function stop() {
  clearInterval(playing);
  playing = undefined;
  button.textContent = _("Play");
}

function play() {
  if (scrubber.value === scrubber.max) scrubber.value = 0;
  button.textContent = _("Pause");
  playing = setInterval(() => {
    scrubber.stepUp();
    show();
    if (scrubber.value === scrubber.max) stop();
  }, MILLISECONDS_FOR_A_SECOND);
}

scrubber.max = stills.length - 1;
scrubber.value = scrubber.max;
scrubber.addEventListener("input", show);
button.addEventListener("click", () => (playing ? stop() : play()));
byId("plots").append(plots.element);
fill(byId("seat-list"), seatList(group, { isDiscreet: true }));
byId("chat").hidden = !group.chat.length;
showMessages(byId("chat").querySelector(".messages"), group.chat);
stop();
show();
