// Draws a role's face wherever a page asks for one.
import { face } from "./art.js";

for (const place of document.querySelectorAll("[data-face]")) place.append(face(place.dataset.face, "happy"));
