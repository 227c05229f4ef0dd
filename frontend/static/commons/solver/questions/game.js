import { fill, h } from "../../dom.js";
import { fields, forms } from "../../editor/fields.js";
import { showProblems } from "../../editor/problems.js";
import { _ } from "../../words.js";
import { folded, picker, withoutNulls } from "./parts.js";
import { commonsPart } from "./servers.js";
import { TableField } from "./table.js";

const REPEATED = ["order", "rounds", "discount_a", "discount_b"];

export function gameQuestion(given, form) {
  const { earlier, games } = given;
  const main = new TableField("game", _("The table"), _("Type or paste it, with two spaces or a tab between columns. A has the rows, and the first payoff in each cell."));
  const idle = new TableField("idle", _("The table when B has no job"), _("Only B knows which table holds. Empty: B always has a job."));
  const commons = commonsPart(given);
  const [needPart, repeatedPart, agreementPart] = [h("div"), h("div.stack.snug"), h("div")];
  const secretPart = folded(_("B’s need is a secret"), idle.element, needPart);
  let puzzle;
  let isSimulated = Boolean(earlier?.commons);
  let isAnExample;
  let offered;

  function offerAgreements() {
    const moves = !isSimulated && main.game?.players.length === 2 ? main.game.moves : [[], []];
    if (offered === (offered = JSON.stringify(moves))) return;
    const pairs = moves[0].flatMap((a) => moves[1].map((b) => ({ name: _("A plays %(a)s, and B %(b)s", { a, b }), pair: [a, b] })));
    const kept = pairs.filter(({ pair }) => JSON.stringify(pair) === JSON.stringify(puzzle.agreement));
    const options = [...kept, { name: _("What is best for both together") }, ...pairs];
    fill(agreementPart, picker(_("They agree on"), options, ({ pair }) => (puzzle.agreement = pair), "agreement"));
  }

  function showRepeated() {
    fill(repeatedPart, fields(forms.puzzle, puzzle, "", isSimulated ? REPEATED.slice(1) : REPEATED));
    offerAgreements();
  }

  /** How the example games are repeated does not carry over to a game with other moves. */
  function followTable() {
    if (isAnExample && main.game && JSON.stringify(main.game.moves) !== JSON.stringify(puzzle.game.moves)) {
      for (const key of REPEATED) delete puzzle[key];
      isAnExample = false;
      showRepeated();
    }
    offerAgreements();
  }

  function start({ name, spec }) {
    puzzle = withoutNulls(spec);
    isAnExample = games.some((each) => each.spec === spec);
    offered = null;
    main.set(spec.game && { ...spec.game, title: spec === earlier ? spec.game.title : name }, isAnExample);
    idle.set(spec.idle);
    secretPart.open = Boolean(spec.idle);
    fill(needPart, fields(forms.puzzle, puzzle, "", ["need_chance"]));
    showRepeated();
  }

  const starts = [...(earlier?.game ? [{ name: _("The earlier run"), spec: earlier }] : []), ...games, { name: _("An empty table"), spec: {} }];
  const tablePart = h("div.stack", picker(_("Start from"), starts, start), main.element, secretPart);
  if (isSimulated) start({ name: games[0].name, spec: { ...earlier, game: games[0].spec.game } });
  main.element.addEventListener("edit", followTable);
  repeatedPart.addEventListener("edit", () => (isAnExample = false));

  function showSource() {
    [tablePart.hidden, commons.element.hidden] = [isSimulated, !isSimulated];
    showRepeated();
  }
  const source = (simulated, title, hint) => {
    const onchange = () => {
      isSimulated = simulated;
      showSource();
    };
    return h("label.choice", h("input", { type: "radio", name: "source", checked: simulated === isSimulated, onchange }), h("strong", title), h("span.hint", hint));
  };
  showSource();

  async function body() {
    const repeated = Object.fromEntries(REPEATED.map((key) => [key, puzzle[key]]));
    if (isSimulated) return { ...repeated, commons: commons.value() };
    if (!(await idle.isUsable())) secretPart.open = true;
    if (!((await main.isUsable()) && (await idle.isUsable()))) return null;
    if (!main.game) return showProblems(form, [{ path: "game", message: _("Type a table, or choose a file.") }]);
    // The game without a limit belongs to the example's numbers, and not to an edited copy.
    const isUnchanged = JSON.stringify(main.game.payoffs) === JSON.stringify(puzzle.game?.payoffs);
    return { ...puzzle, commons: null, game: main.game, idle: idle.game, demand: isUnchanged ? puzzle.demand : null };
  }

  const sources = h(
    "div.choices.pairs",
    source(false, _("A table"), _("An example, or your own")),
    source(true, _("A server"), _("The simulator fills the table in")),
  );
  return { path: "solutions", label: _("Solve"), body, parts: [sources, tablePart, commons.element, folded(_("When it is repeated"), agreementPart, repeatedPart)] };
}
