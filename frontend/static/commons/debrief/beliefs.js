// The answers to the questions that were asked around this lesson.
import { byId, fill, pageData } from "../dom.js";
import { tallyCard } from "../questions/tally.js";

if (byId("beliefs")) fill(byId("beliefs"), pageData("shown").beliefs.map((tally) => tallyCard(tally)));
