// The teacher's side of the check.
import { byId, fillIfChanged, h } from "../dom.js";
import { _ } from "../words.js";

const ASK_MILLISECONDS = 700;
const SOCKET_PATIENCE_MILLISECONDS = 6000;

let openedAt;

function show({ has_page: hasPage, has_socket: hasSocket, keeps_cookies: keepsCookies, is_own: isOwn }) {
  openedAt = hasPage && !hasSocket ? (openedAt ?? performance.now()) : undefined;
  const socketFailed = performance.now() - openedAt > SOCKET_PATIENCE_MILLISECONDS;
  const steps = [
    [_("The page opens"), hasPage || null],
    [_("The live connection works"), hasSocket || (socketFailed ? false : null)],
    [_("The phone keeps its seat"), keepsCookies],
  ];
  const mark = (works) => (works === null ? h("span.pill", _("waiting")) : works ? h("span.pill.good", _("yes")) : h("span.pill", { "data-status": "failed" }, _("no")));
  fillIfChanged(byId("steps"), steps, () => steps.map(([label, works]) => h("li.row.spread", label, mark(works))));
  byId("advice").hidden = hasPage && !isOwn;
  fillIfChanged(byId("outcome"), [steps, isOwn], () => {
    if (socketFailed) return h("p.callout.error", _("Pages get through, but WebSockets do not. A proxy or a web filter is in the way: ask IT to let them through, or use another network."));
    if (keepsCookies === false) return h("p.callout.error", _("That browser refuses cookies. Allow them, or open the link in the phone’s own browser and not inside another app."));
    if (isOwn) return h("p.callout.warning", _("That was this computer. It says nothing about the network, so try with a phone."));
    return keepsCookies && h("p.callout.success", _("The phone gets through. You are ready for class."));
  });
}

async function ask() {
  const response = await fetch(byId("steps").dataset.progress).catch(() => null);
  if (response?.status === 404) return void fillIfChanged(byId("outcome"), "over", () => h("p.callout.warning", _("This check is over. Reload the page for a new code.")));
  if (response?.ok) show(await response.json());
  setTimeout(ask, ASK_MILLISECONDS);
}

ask();
