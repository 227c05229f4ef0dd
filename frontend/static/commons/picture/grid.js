// Where each core's tile lies. Cores are counted down each column, from the left.
import { worker } from "./art.js";

const MOST_TILES = 96;
const MOST_IN_ONE_ROW = 6;
const MOST_WORKERS_IN_A_TILE = 16;
const GAP = 3;

function rowsFor(tiles, width, height) {
  if (tiles <= MOST_IN_ONE_ROW) return 1;
  const ideal = Math.sqrt((tiles * height) / width);
  const misfit = (rows) => Math.abs(Math.log(rows / ideal)) + (tiles % rows ? 0.5 : 0);
  return [8, 7, 6, 5, 4, 3, 2].reduce((best, rows) => (misfit(rows) < misfit(best) - 0.1 ? rows : best));
}

export class Grid {
  constructor(cores, { x, y, width }) {
    this.coresInATile = Math.ceil(cores / MOST_TILES);
    this.tiles = Math.ceil(cores / this.coresInATile);
    this.height = this.tiles <= MOST_IN_ONE_ROW ? 84 : 144;
    this.rows = rowsFor(this.tiles, width, this.height);
    Object.assign(this, { cores, x, y, across: width / Math.ceil(this.tiles / this.rows), down: this.height / this.rows });
  }

  /** Cores as tiles. With many tiles, parts of one are too small to see. */
  tilesOf(cores) {
    const parts = this.tiles > 16 ? 4 : 20;
    return Math.round((cores / this.cores) * this.tiles * parts) / parts;
  }

  /** The boxes of the tiles, and of the parts of tiles, between two places. */
  boxes(from, to) {
    const found = [];
    for (let tile = Math.floor(from); tile < Math.min(to, this.tiles); tile++) {
      const [start, size] = [Math.max(from - tile, 0), Math.min(to - tile, 1) - Math.max(from - tile, 0)];
      const box = { x: this.x + Math.floor(tile / this.rows) * this.across + GAP / 2, y: this.y + (tile % this.rows) * this.down + GAP / 2, width: this.across - GAP, height: this.down - GAP };
      const [side, length] = this.rows === 1 || box.width > 1.5 * box.height ? ["x", "width"] : ["y", "height"];
      if (size > 0.01) found.push({ ...box, [side]: box[side] + start * box[length], [length]: size * box[length], size });
    }
    return found;
  }

  /** The line that has so many whole tiles on its left. */
  border(tiles) {
    const [column, row] = [Math.floor(Math.round(tiles) / this.rows), Math.round(tiles) % this.rows];
    const [x, top, bottom] = [this.x + column * this.across, this.y - 4, this.y + this.height + 4];
    return row ? `M${x + this.across} ${top}V${this.y + row * this.down}H${x}V${bottom}` : `M${x} ${top}V${bottom}`;
  }
}

export function outline({ x, y, width, height }) {
  const bend = Math.min(5, width / 2, height / 2);
  const corner = (dx, dy) => `a${bend} ${bend} 0 0 1 ${dx * bend} ${dy * bend}`;
  const [flat, upright] = [width - 2 * bend, height - 2 * bend];
  return `M${x + bend} ${y}h${flat}${corner(1, 1)}v${upright}${corner(-1, 1)}h${-flat}${corner(-1, -1)}v${-upright}${corner(1, -1)}z`;
}

/** Path data for some workers, as large as they can be in a box. */
export function crowd({ x, y, width, height }, all, isSqueezed) {
  const count = Math.min(all, MOST_WORKERS_IN_A_TILE);
  const room = (columns) => Math.min(width / columns, height / Math.ceil(count / columns));
  const columns = [4, 3, 2, 1].filter((each) => each <= count).reduce((best, each) => (room(each) > room(best) ? each : best), 1);
  const [rows, size] = [Math.ceil(count / columns), room(columns)];
  return Array.from({ length: count }, (_none, at) => {
    const [row, column] = [Math.floor(at / columns), at % columns];
    const inRow = Math.min(columns, count - row * columns);
    return worker(x + width / 2 + (column - (inRow - 1) / 2) * size, y + height / 2 + (row - (rows - 1) / 2) * size, size * (count > 1 ? 0.44 : 0.33), isSqueezed);
  }).join("");
}
