// The drawings that the picture is made of: faces, workers, and a sign for each kind of rule.
import { roleOf } from "../components.js";

/** As `h`, for SVG. */
export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const path = (classes, d, attributes) => svg(`path.${classes}`, { d, ...attributes });

export const colourOf = (seat) => `--role: var(--${seat})`;

// A wears headphones, B has a bun and glasses, and LA has a cap.
const LOOKS = {
  A: { behind: "", over: "M7 23a15 16 0 0 1 30 0h-2.5a12.5 13.5 0 0 0-25 0zM3.5 23a2.5 2.5 0 0 1 5.5 0v6a2.5 2.5 0 0 1-5.5 0zM35 23a2.5 2.5 0 0 1 5.5 0v6a2.5 2.5 0 0 1-5.5 0z", lines: "" },
  B: { behind: "M22 1a5.5 5.5 0 1 0 .01 0z", over: "M7.2 22C8 6 36 6 36.8 22 31 20 26 18 22 14.5 18 18 13 20 7.2 22z", lines: "M16.5 21.3a4.2 4.2 0 1 0 .01 0zM27.5 21.3a4.2 4.2 0 1 0 .01 0zM20.7 25h2.6" },
  LA: { behind: "", over: "M7.5 19C8 3 36 3 36.5 17H42a1.8 1.8 0 0 1 0 3.5H7.5z", lines: "" },
};

const MOUTHS = { happy: "M16.5 32q5.5 6 11 0", calm: "M18.5 33q3.5 2 7 0", worried: "M18.5 34.5l7-1", sad: "M17.5 35.5q4.5-5 9 0" };

export function face(seat, mood = "calm") {
  const { behind, over, lines } = LOOKS[roleOf(seat)];
  return svg(
    "svg.face",
    { viewBox: "0 0 44 44", "aria-hidden": "true", style: colourOf(seat) },
    path("hair", behind),
    svg("circle.skin", { cx: 22, cy: 26, r: 15.5 }),
    path("hair", over),
    path("glasses", lines),
    path("eyes", "M16.5 24.8v1.4M27.5 24.8v1.4"),
    path("mouth", MOUTHS[mood]),
  );
}

// Below this radius a worker is a dot.
const SMALLEST_WITH_EYES = 3.6;

/** One worker around a point, as path data. Its eyes are holes. It squints when it has to share its core. */
export function worker(x, y, radius, isSqueezed) {
  const at = (...parts) => parts.map((part) => (part * radius).toFixed(2)).join(" ");
  const from = (dx, dy) => `M${(x + dx * radius).toFixed(2)} ${(y + dy * radius).toFixed(2)}`;
  const disc = (dx, dy, size) => `${from(dx - size, dy)}a${at(size, size)} 0 1 0 ${at(2 * size, 0)}a${at(size, size)} 0 1 0 ${at(-2 * size, 0)}`;
  if (radius < SMALLEST_WITH_EYES) return disc(0, 0, 0.9);
  const body = `${from(-0.4, -0.72)}h${at(0.33)}v${at(-0.16)}a${at(0.17, 0.17)} 0 1 1 ${at(0.14, 0)}v${at(0.16)}h${at(0.33)}q${at(0.6, 0, 0.6, 0.6)}v${at(0.5)}q${at(0, 0.6, -0.6, 0.6)}h${at(-0.8)}q${at(-0.6, 0, -0.6, -0.6)}v${at(-0.5)}q${at(0, -0.6, 0.6, -0.6)}z`;
  const eye = (dx) => (isSqueezed ? `${from(dx - 0.2, -0.08)}h${at(0.4)}v${at(0.16)}h${at(-0.4)}z` : disc(dx, -0.05, 0.18));
  const smile = isSqueezed ? "" : `${from(-0.32, 0.36)}q${at(0.32, 0.14, 0.64, 0)}q${at(-0.32, 0.56, -0.64, 0)}z`;
  return body + eye(-0.42) + eye(0.42) + smile;
}

const FENCE = "M5 20V6M12 20V4M19 20V6M2 10h20M2 16h20";
const FLAG = "M6 21V4h12l-3 4.5 3 4.5H6";

export const SIGNS = {
  process_cap: FENCE,
  core_cap: FENCE,
  cap_with_requests: "M4 5h16v11H11l-4 4v-4H4zM12 8v5M9.5 10.5h5",
  reservation: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  on_demand: "M7 18a4 4 0 0 1-.5-8 5.5 5.5 0 0 1 10.7-.5A4.3 4.3 0 0 1 17 18z",
  memory_cap: "M7 3v15a3 3 0 0 0 3 3h4a3 3 0 0 0 3-3V3M3 11h18",
  fair_share: "M12 4v16M8 20h8M5 7h14M5 7l-3 7h6zM19 7l-3 7h6z",
  forced_nice: "M3 5h18l-9 15z",
  more_capacity: "M4 4h16v16H4zM12 8v8M8 12h8",
  right_to_shut_down: "M12 3v9M7 6.5a8 8 0 1 0 10 0",
  overload_penalty: FLAG,
  escalating_penalty: FLAG,
  batch_queue: "M3 9h5v6H3zM10 9h5v6h-5zM17 12h5M19.5 9.5 22 12l-2.5 2.5",
  autopilot: "M12 3a9 9 0 1 0 .01 0zM3 11h18M12 11v10",
  other: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z",
};

export const sign = (kind) => svg("svg.sign", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: SIGNS[kind] ?? SIGNS.other }));
