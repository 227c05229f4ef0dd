import { section } from "../components.js";
import { byId, fill, pageData } from "../dom.js";
import { _ } from "../words.js";
import { usageView } from "./usage.js";

fill(byId("who"), section("usage-of-the-log", _("Who uses what, and when"), usageView(pageData("usage"))));

// Enter would press the form's first button, which asks for advice.
byId("did-it-work")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  event.currentTarget.querySelector("button").click();
});
