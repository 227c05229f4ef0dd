// The phone's side of the check.
import { Connection } from "../connection.js";
import { byId } from "../dom.js";
import { _ } from "../words.js";

new Connection(({ type, keeps_cookies: keepsCookies }) => {
  if (type !== "probed") return;
  byId("outcome").className = keepsCookies ? "callout success" : "callout error";
  byId("outcome").textContent = keepsCookies
    ? _("The live connection works")
    : _("That browser refuses cookies. Allow them, or open the link in the phone’s own browser and not inside another app.");
});
