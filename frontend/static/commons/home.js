// The home page's picture: A has the server to itself, and then B comes.
import { byId, pageData } from "./dom.js";
import { playOut, playOutMilliseconds } from "./picture/film.js";
import { Picture } from "./picture/picture.js";

const picture = new Picture();
const films = pageData("films");
byId("picture").append(picture.element);
for (const [at, { scene, chart, ticks }] of films.entries()) {
  await playOut(picture, scene, chart, ticks, playOutMilliseconds() * (at < films.length - 1 ? 0.3 : 0.8));
}
