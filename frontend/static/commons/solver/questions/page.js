import { call } from "../../api.js";
import { byId, fill, h, pageData } from "../../dom.js";
import { goToProblem, showProblems } from "../../editor/problems.js";
import { gameQuestion } from "./game.js";
import { adviceQuestion, tournamentQuestion } from "./servers.js";
import { triggerQuestion } from "./trigger.js";

// Each gives its `parts`, the `path` and the `body()` of its request, and its button's `label`.
const QUESTIONS = { solution: gameQuestion, trigger: triggerQuestion, advice: adviceQuestion, tournament: tournamentQuestion };

const given = pageData("given");
const form = byId("question");
const question = QUESTIONS[given.kind](given, form);
const button = h("button.button.primary.large", question.label);
fill(form, question.parts, h("div.problems"), button);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  button.disabled = true;
  const body = await question.body();
  const { data, problems } = body ? await call("POST", question.path, body) : {};
  button.disabled = false;
  if (data) {
    // Back then leads to the form as it was sent.
    history.replaceState(null, "", `?run=${data.id}`);
    return location.assign(data.page);
  }
  if (problems) showProblems(form, problems);
  goToProblem(form);
});
