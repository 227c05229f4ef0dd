// A class's answers to one question. Nobody is named in them.
import { meter } from "../components.js";
import { h } from "../dom.js";
import { _, ngettext, percent } from "../words.js";

const MOST_QUOTES_ON_A_SLIDE = 4;
const MOST_LETTERS_ON_A_SLIDE = 600;

const sum = (counts) => counts.reduce((all, count) => all + count, 0);

function bar(counts, at, label, ...classes) {
  const share = counts[at] / (sum(counts) || 1);
  return h(["div.bar", ...classes].join("."), label && h("span", label), meter(share), h("span", percent(share)));
}

function option({ counts, before, right }, text, at) {
  const bars = before ? [bar(before, at, _("Before"), "paired", "before"), bar(counts, at, _("After"), "paired")] : bar(counts, at);
  const isRight = right.includes(at);
  return h(isRight ? "li.right" : "li", h("p.option", isRight && [h("span.hidden-label", _("The right answer:")), "✓ "], text), bars);
}

/** `more` comes last, such as the answers that a teacher can pick from. */
export function tallyCard(tally, more) {
  const count = ngettext("%(count)s answer", "%(count)s answers", tally.answered);
  return h(
    "section.tally",
    h("h3", tally.text),
    tally.options.length > 0 && h("ul", tally.options.map((text, at) => option(tally, text, at))),
    !more && tally.picked.map((text) => h("blockquote", text)),
    tally.explanation && h("p.callout.prose", tally.explanation),
    h("p.hint", `${tally.title} · `, tally.before ? _("%(after)s after, and %(before)s before", { after: count, before: sum(tally.before) }) : count),
    more,
  );
}

/** One slide, or several if much free text has been picked. */
export function tallySlides(tally) {
  const pages = [[]];
  for (const text of tally.picked) {
    const page = pages.at(-1);
    const isFull = page.length === MOST_QUOTES_ON_A_SLIDE || (page.length && page.join("").length + text.length > MOST_LETTERS_ON_A_SLIDE);
    if (isFull) pages.push([text]);
    else page.push(text);
  }
  const title = tally.before ? _("What you believed, before and after") : tally.title;
  return pages.map((picked) => ({ title, draw: () => tallyCard({ ...tally, picked }) }));
}

/** Free text with a box for each. `save(id, isPicked)` resolves to whether it worked. */
export function picking(written, save) {
  const one = ({ id, text, is_picked: isPicked }) => {
    const onchange = async ({ target }) => {
      if (!(await save(id, target.checked))) target.checked = !target.checked;
    };
    return h("label", h("input", { type: "checkbox", checked: isPicked, "data-answer": id, onchange }), h("bdi", text));
  };
  return written.map(one);
}
