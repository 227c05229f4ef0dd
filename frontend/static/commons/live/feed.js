// A live game as this page knows it, kept up to date from frames of changes.
import { briefing } from "../game/wording.js";

export const TICKS_IN_VIEW = 160;

export class Feed {
  seen;
  samples = [];

  /** False if the frame cannot be used, since one before it is missing. */
  take({ is_whole: isWhole, changes, samples }) {
    if (!isWhole && !this.seen) return false;
    this.seen = { ...(!isWhole && this.seen), ...changes };
    // The layers change when a second group joins a class of one.
    const kept = isWhole || changes.layers ? [] : this.samples;
    this.samples = [...kept, ...samples].slice(-TICKS_IN_VIEW);
    return true;
  }

  forget() {
    this.seen = undefined;
  }
}

export const secondsOf = (ticks) => ticks / briefing.live.ticks_per_second;

export function clockOf(ticks) {
  const seconds = Math.max(0, Math.ceil(secondsOf(ticks)));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export const ticksLeft = (tick) => briefing.live.seconds * briefing.live.ticks_per_second - tick;

/** A row of `top`. A user who runs nothing has only a name. */
export const jobOf = ([name, workers, nice, cores, memory, done, cap, isOnDemand, bought]) => ({ name, workers, nice, cores, memory, done, cap, isOnDemand, bought, isRunning: workers !== undefined, isInLine: workers === 0 });

export const seatOf = (user) => user.split(".").at(-1);
