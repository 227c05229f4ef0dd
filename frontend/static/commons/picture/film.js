// A simulated run as a film: the scene at any moment of its chart.

export const playOutMilliseconds = () => (matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 3000);

function valuesAt({ edges, bands, cores_lost_to_swap: lost }, time) {
  const step = edges.findLastIndex((edge) => edge <= time);
  if (step >= edges.length - 1) return { lost: 0, bands: bands.map((band) => ({ name: band.name, cores: 0, memory: 0, progress: 1 })) };
  const part = (time - edges[step]) / (edges[step + 1] - edges[step]);
  const between = (from, to) => from[step] + part * (to[step] - from[step]);
  const of = (band) => {
    const worked = band.work_left_from[0] - band.work_left_to.at(-1);
    const progress = worked > 0 ? (band.work_left_from[0] - between(band.work_left_from, band.work_left_to)) / worked : 0;
    return { name: band.name, cores: band.cores[step], memory: between(band.memory_from_gb, band.memory_to_gb), progress };
  };
  return { lost: lost[step], bands: bands.map(of) };
}

/** `ending` is a scene whose jobs tell how the run went. The chart adds who had what at each time. */
export function sceneAt(ending, chart, time) {
  const [shared, ...extra] = chart ? [chart.timeline, ...chart.extra_servers].map((each) => valuesAt(each, time)) : [];
  const bands = [shared, ...extra].flatMap((each) => each?.bands ?? []);
  const job = (last) => {
    const now = bands.find((band) => band.name === last.seat);
    if (!now) return last;
    const isFinished = last.done >= 1 && now.progress >= 1;
    const workers = now.cores > 0 || now.memory > 0 ? last.workers : 0;
    const waiting = isFinished ? 0 : (last.waiting ?? 0) + last.workers - workers;
    return { ...last, workers, waiting, cores: now.cores, memory: now.memory, progress: now.progress, isOnDemand: last.isOnDemand && !isFinished };
  };
  return { ...ending, lost: shared?.lost ?? 0, jobs: ending.jobs.map(job) };
}

/** The scene that tells the most: who had what while they all ran, and how far each got in the end. */
export function stillOf(ending, chart) {
  const { edges = [0], bands = [] } = chart?.timeline ?? {};
  const running = edges.slice(1).map((end, step) => [bands.filter((band) => band.cores[step] > 0).length, end - edges[step]]);
  const best = running.reduce((at, [count, length], step) => (count > running[at][0] || (count === running[at][0] && length > running[at][1]) ? step : at), 0);
  const time = running.length ? (edges[best] + edges[best + 1]) / 2 : 0;
  return sceneAt(ending, chart && { ...chart, extra_servers: chart.extra_servers.map((each) => ({ ...each, edges: each.edges.map((edge, at) => (at ? edge + time : 0)) })) }, time);
}

/** Plays a run of so many `ticks` on a picture, and ends on its still. A later film stops an earlier one. */
export async function playOut(picture, ending, chart, ticks, milliseconds = playOutMilliseconds()) {
  const [film, startedAt] = [(picture.film = {}), performance.now()];
  // Progress follows the clock, so a slow phone skips frames and ends with everyone else.
  for (let share = 0; share < 1 && milliseconds && !document.hidden; share = (performance.now() - startedAt) / milliseconds) {
    const scene = sceneAt(ending, chart, share * ticks);
    const plan = scene.plan && { ...scene.plan, now: share * ticks };
    picture.show({ ...scene, plan, jobs: scene.jobs.map((job) => underWay(job, share)) }, { isRunning: true });
    await new Promise(requestAnimationFrame);
    if (picture.film !== film) return;
  }
  picture.show(stillOf(ending, chart));
}

function underWay(job, share) {
  const done = job.done == null ? null : job.done * (job.progress ?? share);
  // Only the end tells how it went, but one who falls behind begins to worry.
  const isBehind = job.due != null && done < share - 0.12;
  return { ...job, done, due: job.due == null ? null : share, points: null, mood: isBehind ? "worried" : done >= 1 ? job.mood : "calm" };
}
