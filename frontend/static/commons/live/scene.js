// A live server as a scene for the picture.
import { roleOf } from "../components.js";
import { emptyServer } from "../game/scenes.js";
import { briefing } from "../game/wording.js";
import { _ } from "../words.js";
import { jobOf, seatOf, secondsOf } from "./feed.js";

const SECONDS_OF_A_MOOD = 4;
const MOODS = { finished: "happy", drafted: "calm", missed: "sad", killed: "worried", out_of_memory: "sad", penalised: "sad", shut_down: "worried" };

/** `seen` is what everyone on the server sees, with a player's own part if there is one. */
export function liveScene(seen) {
  const { top, totals, levers, server: [cores, memory], speed, tick, down_until: downUntil } = seen;
  const { rules } = emptyServer(levers);
  const jobs = totals ? totals.map(jobOf).map(wholeRole) : top.map(jobOf).map((job) => user(job, seen));
  const atWork = jobs.reduce((sum, job) => sum + (job.isOnDemand ? 0 : (job.cores ?? 0)), 0);
  const lost = speed < 0.995 ? (speed ? atWork / speed - atWork : cores) : 0;
  // One user's fence means nothing on a server that has a hundred.
  const drawn = totals ? rules.map(({ kind, name }) => ({ kind, name })) : rules;
  return { cores, memory, jobs, lost, rules: drawn, isDown: tick < downUntil };
}

const wholeRole = ({ name, workers, cores, memory }) => ({ seat: name, name: name === "A" ? _("All the As") : _("All the Bs"), workers, cores, memory });

function user({ name, isRunning, done, cap, ...job }, { user: own, task, tick, news = [] }) {
  const seat = seatOf(name);
  const [, event] = news.findLast(([at, kind, who]) => who === name && kind in MOODS && secondsOf(tick - at) < SECONDS_OF_A_MOOD) ?? [];
  const dueAt = name === own && roleOf(seat) === "B" ? task?.[3] : null;
  const due = dueAt == null ? null : Math.max(0, 1 - (dueAt - tick) / briefing.live.deadline);
  const known = { seat, name: name === own ? _("%(seat)s (you)", { seat }) : seat, due, mood: MOODS[event] ?? (due > (done ?? 0) / 100 + 0.25 ? "worried" : "calm") };
  if (!isRunning) return { ...known, done: due == null ? null : 0 };
  return { ...job, ...known, done: done / 100, cap: cap ?? Number.MAX_SAFE_INTEGER, note: job.isOnDemand ? _("on demand") : job.isInLine ? _("waits in line") : undefined };
}
