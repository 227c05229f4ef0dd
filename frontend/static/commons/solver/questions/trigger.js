import { h } from "../../dom.js";
import { fields, forms } from "../../editor/fields.js";
import { _ } from "../../words.js";
import { folded, withoutNulls } from "./parts.js";

const EXAMPLE = { parties: [{ cooperate: 2, deviate: 3.2, punish: 0 }], rounds: 1 };

export function triggerQuestion({ earlier }) {
  const standoff = withoutNulls(earlier ?? EXAMPLE);
  const [first, second = {}] = standoff.parties;
  return {
    path: "triggers",
    label: _("Judge the threat"),
    body: () => ({ ...standoff, parties: Object.keys(second).length ? [first, second] : [first] }),
    parts: [
      h("div.stack.snug", fields(forms.party, first, "parties[0]"), fields(forms.standoff, standoff, "", ["rounds"])),
      folded(_("What punishing costs B"), fields(forms.standoff, standoff, "", ["loss", "need_chance", "gain"])),
      folded(_("B can be tempted too"), fields(forms.party, second, "parties[1]")),
    ],
  };
}
