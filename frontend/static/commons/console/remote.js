// The console turns the slides of a projector window in the same browser.
export const remote = new BroadcastChannel(`slides ${location.pathname.replace("projector/", "")}`);

/** Buttons with `data-turn` go back or forward. */
export function onTurn(turn) {
  for (const button of document.querySelectorAll("[data-turn]")) button.addEventListener("click", () => turn(Number(button.dataset.turn)));
}

// A presenter's clicker sends the last two.
const KEYS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -1, PageDown: 1 };

export const onTurningKeys = (turn) => document.addEventListener("keydown", ({ key }) => key in KEYS && turn(KEYS[key]));
