import { badge } from "../components.js";
import { h } from "../dom.js";

/** Only adds to `log`, so that a screen reader reads what is new and no more. */
export function showMessages(log, messages, where = () => null) {
  const shown = new Set([...log.children].map((each) => Number(each.dataset.id)));
  const isAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
  for (const message of messages.filter(({ id }) => !shown.has(id))) {
    const text = h("span.grow", where(message), h("strong", h("bdi", message.name)), " ", h("bdi", message.text));
    log.append(h("p", { "data-id": message.id }, badge(message.role), text));
  }
  if (isAtTheEnd) log.scrollTop = log.scrollHeight;
}
