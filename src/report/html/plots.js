/** Plots each run's share of its limits, on a logarithmic scale, so that fast runs still differ. */

import { addressOf, viewOf } from "./data.js";
import { byId, filled, html, showMemory, showName, showTime, showVerdict } from "./dom.js";

/** @import {Result} from "./data.js" */
/** @typedef {{result: Result, share: number, text: string}} Point */

const LEFT = 44;

/** A run that was stopped for waiting has used little CPU time, and is over the limit all the same. @param {Result} result */
function timeOf(result) {
  const { cpu_ms, wall_ms, time_limit_ms } = result;
  if (cpu_ms === null || !time_limit_ms) return [];
  const hasWaited = result.verdict === "TLE" && cpu_ms <= time_limit_ms;
  const text = hasWaited ? `${showTime(wall_ms)} of wall time` : `${showTime(cpu_ms)} of ${showTime(time_limit_ms)}`;
  return [{ result, share: (hasWaited ? (wall_ms ?? Infinity) : cpu_ms) / time_limit_ms, text }];
}

/** @param {Result} result */
function memoryOf(result) {
  const { memory_kib, memory_limit_kib } = result;
  if (memory_kib === null || !memory_limit_kib) return [];
  return [{ result, share: memory_kib / memory_limit_kib, text: `${showMemory(memory_kib)} of ${showMemory(memory_limit_kib)}` }];
}

/** @param {Result[]} rows */
export function drawPlots(rows) {
  byId("plots").replaceChildren();
  const drawings = Object.entries({ Time: rows.flatMap(timeOf), Memory: rows.flatMap(memoryOf) }).flatMap(([title, points]) => {
    if (!points.length) return [];
    const peak = points.reduce((a, b) => (b.share > a.share ? b : a));
    const caption = `${title}: at most ${peak.text}`;
    const canvas = filled(document.createElement("canvas"), { role: "img", "aria-label": caption, tabindex: 0 }, []);
    const label = html("p", { class: "point", "aria-live": "polite" });
    byId("plots").append(html("figure", {}, html("figcaption", {}, caption), canvas, label));
    return [() => nameOnPointing(canvas, label, points, points.indexOf(peak))];
  });
  // A canvas knows its width only once all of them are in place.
  for (const draw of drawings) draw();
}

/** @type {(canvas: HTMLCanvasElement, share: number) => number} */
const heightOf = (canvas, share) => 6 + ((canvas.clientHeight - 14) * (0.4 - Math.log10(Math.min(2.5, Math.max(share, 1e-4))))) / 4.4;

/**
 * Names the point that is nearest to the pointer, or that the arrow keys have reached.
 * @param {HTMLCanvasElement} canvas @param {HTMLElement} label @param {Point[]} points @param {number} chosen
 */
function nameOnPointing(canvas, label, points, chosen) {
  const width = canvas.clientWidth - LEFT - 6;
  const places = points.map((point, index) => [LEFT + (width * (index + 0.5)) / points.length, heightOf(canvas, point.share)]);
  const ring = html("span", { class: "ring" });
  canvas.before(ring);
  const choose = (/** @type {number} */ index) => {
    chosen = Math.max(0, Math.min(index, points.length - 1));
    const { result, text } = points[chosen];
    const link = html("a", { href: addressOf(viewOf(result)) }, showName(result.case), ", ", showName(result.solution));
    label.replaceChildren(showVerdict(result.verdict), " ", link, `: ${text}`);
    ring.style.translate = `${places[chosen][0]}px ${places[chosen][1]}px`;
  };
  const point = (/** @type {PointerEvent} */ event) => {
    const box = canvas.getBoundingClientRect();
    const distance = (/** @type {number[]} */ [x, y]) => Math.hypot(box.left + x - event.clientX, box.top + y - event.clientY);
    choose(places.reduce((best, place, index) => (distance(place) < distance(places[best]) ? index : best), 0));
  };
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("keydown", ({ key }) => choose(chosen + Number(key === "ArrowRight") - Number(key === "ArrowLeft")));
  plot(canvas, points, places);
  choose(chosen);
}

/** @param {HTMLCanvasElement} canvas @param {Point[]} points @param {number[][]} places */
function plot(canvas, points, places) {
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const colour = (/** @type {string} */ style, name = "--tone") => getComputedStyle(filled(canvas, { class: style }, [])).getPropertyValue(name);
  pen.font = "11px system-ui";
  for (const share of [1, 0.1, 0.01, 0.001, 0.0001]) {
    pen.fillStyle = share === 1 ? colour("WA") : colour("", "--rule");
    pen.fillRect(LEFT, heightOf(canvas, share), canvas.clientWidth, 1);
    pen.fillStyle = colour("SKIP");
    pen.fillText(share === 1 ? "limit" : `${share * 100}%`, 0, heightOf(canvas, share) + 4);
  }
  const size = points.length > 500 ? 2 : 5;
  // Passes first, so that no failure is hidden under them.
  for (const verdict of new Set(["AC", ...points.map((point) => point.result.verdict)])) {
    pen.fillStyle = colour(verdict);
    places.forEach(([x, y], index) => {
      if (points[index].result.verdict === verdict) pen.fillRect(x - size / 2, y - size / 2, size, size);
    });
  }
}
