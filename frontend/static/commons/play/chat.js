import { byId } from "../dom.js";
import { showMessages } from "../game/messages.js";

export class Chat {
  #log = byId("chat").querySelector(".messages");
  #field = byId("chat").querySelector("input");
  #sent = "";

  /** `send(text)` is false when there is no connection, and the text then stays. */
  constructor(send) {
    this.#field.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!send(this.#field.value)) return;
      this.#sent = this.#field.value;
      this.#field.value = "";
    });
  }

  giveBack() {
    this.#field.value ||= this.#sent;
  }

  add(messages) {
    showMessages(this.#log, messages);
  }

  clear() {
    this.#log.replaceChildren();
  }
}
