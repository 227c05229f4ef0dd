// The answers to an assignment's questions, with the free text to pick for the debrief.
import { csrfToken } from "../api.js";
import { toast } from "../components.js";
import { byId, fill, h, pageData } from "../dom.js";
import { picking, tallyCard } from "../questions/tally.js";
import { _ } from "../words.js";

async function save(answer, isPicked) {
  const body = new URLSearchParams({ answer, ...(isPicked && { is_picked: "yes" }) });
  const response = await fetch(location.href, { method: "POST", headers: { "X-CSRFToken": csrfToken() }, body }).catch(() => null);
  if (response?.status !== 204) toast(_("That did not work. Reload the page and try again."));
  return response?.status === 204;
}

const toPick = ({ written }) => written.length > 0 && h("fieldset", h("legend", _("Tick those to show in the debrief")), h("div.picking", picking(written, save)));

if (byId("answers")) fill(byId("answers"), pageData("tallies").map((tally) => tallyCard(tally, toPick(tally))));
