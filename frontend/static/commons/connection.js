import { stickyToast, toast } from "./components.js";
import { _ } from "./words.js";

const NOT_YOURS = 4403;
const DISK_FULL = 4507;
const PING_MILLISECONDS = 5000;
const ANSWER_MILLISECONDS = 8000;
const ANSWER_AFTER_SLEEP_MILLISECONDS = 2500;
const LONGEST_RETRY_MILLISECONDS = 5000;

/** This page's socket. It reconnects by itself, and each connection starts with a snapshot. */
export class Connection {
  #socket;
  #failures = 0;
  #retry;
  #watchdog;
  #hideWarning;
  #hasSnapshot = false;
  /** Called when the server will no longer let this page in. */
  onShutOut = () => stickyToast(_("This page is no longer open to you. What it shows has been deleted, or you have been signed out."));

  constructor(onMessage, ping = () => ({ type: "ping" })) {
    this.onMessage = onMessage;
    this.#open();
    setInterval(() => this.#socket && this.#ask(ping(), ANSWER_MILLISECONDS), PING_MILLISECONDS);
    const wake = () => {
      if (document.hidden) return;
      if (this.#retry) this.#open();
      else this.#ask({ type: "sync" }, ANSWER_AFTER_SLEEP_MILLISECONDS);
    };
    document.addEventListener("visibilitychange", wake);
    window.addEventListener("online", wake);
  }

  /** False when there is no connection to send it on. */
  send(message) {
    return this.#hasSnapshot && this.#ask(message, ANSWER_MILLISECONDS);
  }

  #ask(message, patience) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(JSON.stringify(message));
    this.#expectAnswer(patience);
    return true;
  }

  // A dead socket can look open for minutes, so silence counts as a lost connection.
  #expectAnswer(patience) {
    this.#watchdog ??= setTimeout(() => this.#lost(), patience);
  }

  #stopWaiting() {
    clearTimeout(this.#watchdog);
    clearTimeout(this.#retry);
    this.#watchdog = this.#retry = undefined;
  }

  #open() {
    this.#stopWaiting();
    const address = new URL(`socket?language=${document.documentElement.lang}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = (event) => this.#lost(event.code);
    this.#expectAnswer(2 * ANSWER_MILLISECONDS);
  }

  #receive(message) {
    this.#stopWaiting();
    this.#failures = 0;
    this.#hideWarning?.();
    this.#hideWarning = undefined;
    // A prediction that came too late costs nothing, and is not worth a message over the result.
    if (message.type === "refused" && message.request !== "predict") this.dismissRefusal = toast(message.reason);
    const isFirst = !this.#hasSnapshot;
    this.#hasSnapshot = true;
    for (const each of message.messages ?? [message]) this.onMessage({ ...each, isFirst, receivedAt: performance.now() });
  }

  #lost(code) {
    this.#stopWaiting();
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
    this.#hasSnapshot = false;
    if (code === NOT_YOURS) {
      this.#hideWarning?.();
      this.onShutOut();
      return;
    }
    if (code === DISK_FULL) {
      this.#hideWarning?.();
      this.#hideWarning = stickyToast(_("The server’s disk is full, so nothing can be saved. Play goes on by itself when there is room."));
    }
    // The first retry usually works, and is not worth a warning.
    if (this.#failures++) this.#hideWarning ??= stickyToast(_("The connection is lost. Trying again…"));
    const delay = Math.min(LONGEST_RETRY_MILLISECONDS, 250 * 2 ** this.#failures);
    // Spread out, so that a whole class does not come back in the same instant.
    this.#retry = setTimeout(() => this.#open(), delay * (0.5 + Math.random() / 2));
  }
}
