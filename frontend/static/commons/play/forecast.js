// What a move would do, as far as the room's hints tell: in the picture, and in a sentence.
import { roleOf } from "../components.js";
import { beforeTheRound, emptyServer, forecastScene, withJobs, withSchedule } from "../game/scenes.js";
import { briefing, lightSeats, overtaking, pointsInWords, userSeats, whyTurnedAway } from "../game/wording.js";
import { coresInWords, ticksInWords } from "../picture/picture.js";
import { _, number, percent } from "../words.js";

const range = (all) => [...new Set([Math.min(...all), Math.max(...all)].map((end) => number(end, briefing.is_a_race ? 2 : 1)))].join("–");

/** Where B always has a job, the case in which it has none is left out. */
const possible = (cases, state) => (briefing.always_needs && roleOf(state.role) !== "B" ? cases.slice(1) : cases);

/** A lesson with a table shows its points there, and leaves the reading of it to the player. */
export const showsPoints = ({ hints }) => hints === "points" && !briefing.table;

export function pointsRange(option, state) {
  const text = range(possible(option.forecasts, state).map((each) => each.points));
  return text === "1" ? pointsInWords(1) : _("%(points)s points", { points: text });
}

function leversAfter(levers, { action, lever: key }) {
  if (!action?.startsWith("switch")) return levers;
  const { family } = briefing.levers[key];
  const others = levers.filter((each) => each !== key && !(action === "switch_on" && family && briefing.levers[each].family === family));
  return action === "switch_on" ? [...others, key] : others;
}

/** The picture for an option, or for none yet. */
export function previewOf(option, state) {
  const { role, round, options } = state;
  const forecasts = (option ?? options.find(({ choice }) => !choice.workers && ["run", "keep"].includes(choice.action)))?.forecasts;
  if (role === "LA") {
    const scene = emptyServer(leversAfter(round.levers, option?.choice ?? {}), role);
    const moves = Object.fromEntries(userSeats().map((seat) => [seat, {}]));
    return forecasts ? forecastScene(scene, forecasts[1], moves, role) : withJobs(scene, (seat) => ({ waiting: round.moves[seat]?.workers }));
  }
  const moves = { A: round.moves.A, [role]: option?.choice };
  const scene = beforeTheRound(state, moves);
  if (option?.choice.action === "shut_down" && !option.choice.workers && briefing.shutdown !== "next_period") return { ...scene, isDown: true };
  if (state.hints === "none" || !moves.A) return scene;
  if (scene.plan) return planPreview(scene, option, state, moves);
  // Where B cannot stay away, no forecast has A alone. With no rule in its way, A has a core for each worker.
  const isAlone = role === "A" ? briefing.table : !option && !forecasts;
  if (isAlone && scene.rules.every((rule) => rule.kind === "right_to_shut_down")) {
    return withJobs(scene, (seat) => seat === "A" && { workers: moves.A.workers, waiting: 0, cores: Math.min(moves.A.workers, scene.cores) });
  }
  return forecasts ? forecastScene(scene, forecasts[0], moves, role) : scene;
}

/** A sees what its request does to a B that has a job. A B that has yet to pick sees the gaps. */
function planPreview(scene, option, { role, options }, moves) {
  if (option?.forecasts) return forecastScene(scene, option.forecasts.at(role === "A" ? -1 : 0), moves, role);
  // With its longest request, B is the least likely to have gone ahead of anyone.
  const schedule = role !== "A" && options.at(-1).forecasts?.[0].schedule?.filter((slot) => slot.name !== "B");
  return withSchedule(scene, schedule);
}

/** What the picture cannot show, since it hangs on somebody else's move. */
export function forecastInWords({ forecasts, if_refused: ifRefused = [] }, state) {
  const [first, last] = [forecasts[0], forecasts.at(-1)];
  const own = roleOf(state.role);
  if (last.penalised?.includes(own)) return _("You risk a penalty in the next round.");
  if (showsPoints(state) && ifRefused.length) return _("If LA refuses, you get %(points)s points.", { points: range(possible(ifRefused, state)) });
  if (first.jobs[own]?.is_turned_away) return whyTurnedAway();
  if (own === "A" && last.jobs.B?.wait) return _("If B comes, it waits in line for %(ticks)s.", { ticks: ticksInWords(last.jobs.B.wait) });
  if (first.lost_cores > 0.05) return _("The memory overflows, which slows everyone.");
  if (own === "B" && first.heavy_ends_early) return _("A will finish first, and then you get its cores.");
  if (first === last) return "";
  const cores = coresInWords(last.jobs[own].cores ?? 0);
  if (own === "B") return _("If the other Bs do the same, you get %(cores)s.", { cores });
  if (last.jobs.A.cores >= first.jobs.A.cores) return _("You can expect to keep these cores if B comes.");
  return lightSeats().length > 1 ? _("If the Bs come, you may keep only %(cores)s.", { cores }) : _("If B comes, you may keep only %(cores)s.", { cores });
}

/** The risk follows from rules that everyone is told, so it is shown whatever the hints are. */
export function requestInWords({ choice, forecasts }, { role }) {
  const risk = (briefing.overrun_chance * briefing.time_alone[roleOf(role)]) / choice.requested_time;
  if (forecasts?.[0].jobs[roleOf(role)]?.is_turned_away) return whyTurnedAway();
  const passing = role === "A" && overtaking(forecasts?.at(-1).schedule);
  const sentences = [
    risk > 0 && _("The risk of being stopped takes %(share)s of your points.", { share: percent(risk) }),
    passing && _("The queue then lets %(job)s go ahead of %(passed)s.", passing),
  ];
  return sentences.filter(Boolean).join(" ");
}
