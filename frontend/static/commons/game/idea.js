import { h } from "../dom.js";
import { _ } from "../words.js";

/** The name of what a lesson or a chapter has shown. */
export const ideaCard = ({ name, sentence, parallel, claim }) =>
  h(
    "section.idea",
    h("p.eyebrow", _("The idea")),
    h("h2", name),
    h("p.aloud", sentence),
    h("p", h("strong", _("In everyday life:")), " ", parallel),
    claim && h("details.minor", h("summary", _("What the theory claims")), h("p.hint", claim)),
  );
