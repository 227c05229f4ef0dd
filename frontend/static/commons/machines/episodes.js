// The episodes in the span, each with its cause.
import { byId, fillIfChanged, h } from "../dom.js";
import { _, number } from "../words.js";
import { fromTo } from "./span.js";

const SHOWN_AT_FIRST = 5;
const LEAST_MARGIN_SECONDS = 120;

let showsAll = false;

export function showEpisodes(past, span) {
  const { episodes, episode_count: count, plots } = past;
  const look = ({ start, end }) => {
    const margin = Math.max((end - start) / 3, LEAST_MARGIN_SECONDS);
    span.set(end - start + 2 * margin, end + margin);
    byId("past").scrollIntoView();
  };
  const row = (episode) =>
    h(
      "li",
      h(
        "div.grow",
        h(
          "div.row.tight",
          h("span.pill.whole", { "data-kind": episode.kind }, episode.kind === "starved" ? _("Starved") : _("Memory")),
          h("span.hint.grow", fromTo(episode.start, episode.end)),
          h("button.button.small.wide.whole", { onclick: () => look(episode) }, _("Show it")),
        ),
        h("p.wraps", h("strong", episode.what), " ", episode.why),
      ),
    );
  const showAll = () => {
    showsAll = true;
    showEpisodes(past, span);
  };
  const shown = showsAll ? episodes : episodes.slice(0, SHOWN_AT_FIRST);
  const hasSamples = plots.step_starts.length > 0;
  fillIfChanged(byId("episodes"), [shown, count, hasSamples], () => [
    count ? h("ul.list", shown.map(row)) : h("p.muted", hasSamples ? _("Neither happened in this span’s samples.") : _("This span has no samples.")),
    shown.length < count && h("p.row", h("span.hint", _("These are the latest %(shown)s of %(all)s.", { shown: number(shown.length), all: number(count) })), shown.length < episodes.length && h("button.link", { onclick: showAll }, _("Show more"))),
    h("p.hint", _("A user is starved when, for a minute or more, they get less than half of what an equal split of the cores would give them.")),
  ]);
}
