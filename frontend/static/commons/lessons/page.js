import { byId, fill, pageData } from "../dom.js";
import { howToPlay } from "../game/instructions.js";
import { useBriefing } from "../game/wording.js";

useBriefing(pageData("briefing"));
fill(byId("how-to-play"), howToPlay());
