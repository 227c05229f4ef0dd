// Plays a game in the page, and measures each decision screen. A word has a letter in it. The
// height is what the screen needs, without the spare room that it is given.
async ({ rounds, isLive }) => {
  const measure = () => {
    const texts = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const range = document.createRange();
      range.selectNode(node);
      const { top, width } = range.getBoundingClientRect();
      const parent = node.parentElement;
      const isShown = parent.checkVisibility({ visibilityProperty: true }) && !parent.closest(".hidden-label, .skip");
      if (isShown && width && top < innerHeight) texts.push(node.data);
    }
    const tokens = texts.join(" ").split(/\s+/);
    const words = tokens.filter((token) => /\p{L}/u.test(token));
    const screen = [...document.querySelectorAll(".screen")].find((each) => each.checkVisibility());
    screen.style.minHeight = 0;
    const height = Math.ceil(screen.getBoundingClientRect().bottom + scrollY);
    screen.style.minHeight = "";
    const spills = [...screen.querySelectorAll(".choice, .lever")].some((each) => each.scrollWidth > each.clientWidth + 1);
    return {
      words: words.length,
      numbers: tokens.filter((token) => /\d/.test(token) && !/\p{L}/u.test(token)).length,
      height,
      is_too_wide: spills || document.documentElement.scrollWidth > innerWidth,
      text: words.join(" "),
    };
  };
  const until = async (isSo) => {
    for (const end = Date.now() + 60000; !isSo(); await new Promise((go) => setTimeout(go, 15))) {
      if (Date.now() > end) throw new Error(`Stuck at: ${document.body.innerText}`);
    }
    return isSo();
  };
  const found = [];
  const tryEach = (selector) => {
    for (const input of document.querySelectorAll(selector)) {
      input.click();
      found.push(measure());
    }
  };
  for (let next; (next = await until(() => document.querySelector("[data-briefing]"))); ) {
    next.click();
    if (next.dataset.briefing === "last") break;
  }
  if (isLive) {
    while (document.querySelector("#live .ending")?.hidden !== false) {
      await new Promise((go) => setTimeout(go, 450));
      if (!document.getElementById("controls")?.checkVisibility()) continue;
      found.push(measure());
      const buttons = document.querySelectorAll(".starts button, .guesses button, .lever[aria-checked=false]:not([hidden])");
      buttons[found.length % buttons.length]?.click();
    }
    return found;
  }
  const game = document.getElementById("game");
  const open = () => document.querySelector("form.move:not(.outdated)");
  for (let round = 0; round < rounds; ) {
    await until(() => game.dataset.phase === "over" || document.querySelector("#stage > .primary:enabled") || (open() && !open().isDone));
    if (game.dataset.phase === "over") break;
    if (!open()) {
      round += 1;
      document.querySelector("#stage > .primary").click();
      continue;
    }
    found.push(measure());
    tryEach("form.move [name=prediction]");
    document.querySelector("form.move .link")?.click();
    document.querySelector("form.move [name=move]").click();
    await until(() => open() && !open().querySelector(".waiting"));
    tryEach("form.move [type=checkbox]");
    tryEach("form.move [name=nice]");
    tryEach("form.move [name=move]");
    // LA ends on its newest rule, so that the rules in force pile up.
    open().isDone = true;
    open().querySelector(".primary").click();
  }
  return found;
}
