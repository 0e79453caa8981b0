/** Draws the cases of the built-in problems. A large picture scrolls, and never shrinks. */

import { html, svg } from "./dom.js";

/** @import {Grid, Web} from "./data.js" */

/** @param {Web} web */
export function drawWeb(web) {
  const heights = [...new Set(web.rungs.map(([, height]) => height))].sort((a, b) => b - a);
  const step = Math.max(18, Math.min(28, 220 / (heights.length + 1)));
  const margin = 9 * String(heights[0] ?? "").length;
  const x = (/** @type {number} */ line) => margin + 44 * line - 22;
  const y = (/** @type {number} */ height) => 24 + step * (heights.indexOf(height) + 1);
  const bottom = 24 + step * (heights.length + 1);
  const lines = Array.from({ length: web.lines }, (_, index) => index + 1);
  const threads = [...lines.map((line) => `M${x(line)} 24V${bottom}`), ...web.rungs.map(([left, height]) => `M${x(left)} ${y(height)}h44`)];
  const stops = [web.start, ...web.crossed.map(([line]) => line)];
  const turns = web.crossed.map(([line, height]) => `V${y(height)}H${x(line)}`).join("");
  const arrows = web.crossed.map(([line, height], index) => arrow((x(line) + x(stops[index])) / 2, y(height), Math.sign(line - stops[index]), 0));
  return picture(`The spider's way: ${stops.join("-")}`, margin + 44 * web.lines, bottom + 8, [
    svg("path", { class: "thread", d: threads.join("") }),
    svg("path", { class: "way", d: `M${x(web.start)} 24${turns}V${bottom}` }),
    ...arrows,
    arrow(x(stops[stops.length - 1]), bottom, 0, 1),
    ...lines.map((line) => svg("text", { x: x(line), y: 10 }, String(line))),
    ...heights.map((height) => svg("text", { class: "height", x: margin + 6, y: y(height) }, String(height))),
  ]);
}

/** @param {Grid} grid */
export function drawGrid({ cells, route, query }) {
  const side = Math.max(44, 10 * Math.max(...cells.flat().map((symbol) => symbol.length)) + 24);
  const centre = (/** @type {number} */ index) => side * (index + 0.5);
  const visited = new Set(route === null ? [] : ["0,0"]);
  const steps = [];
  let [col, row] = [0, 0];
  for (const move of route ?? "") {
    const [dx, dy] = [Number(move === "R") - Number(move === "L"), Number(move === "D") - Number(move === "U")];
    // Each keeps to its right, so that the way back does not cover the way there.
    const [x, y] = [centre(col + dx / 2) - 6 * dy, centre(row + dy / 2) + 6 * dx];
    steps.push(svg("path", { class: "way", d: `M${x - 10 * dx} ${y - 10 * dy}L${x} ${y}` }), arrow(x + 3 * dx, y + 3 * dy, dx, dy));
    [col, row] = [col + dx, row + dy];
    visited.add(`${col},${row}`);
  }
  const squares = cells.flatMap((symbols, down) =>
    symbols.flatMap((symbol, across) => {
      const box = { x: side * across + 4, y: side * down + 4, width: side - 8, height: side - 8, rx: 4 };
      const style = visited.has(`${across},${down}`) ? "thread visited" : "thread";
      return [svg("rect", { class: style, ...box }), svg("text", { x: centre(across), y: centre(down) }, symbol)];
    }),
  );
  const none = query ? "There is no such route" : "No route spells the phrase";
  const title = (route === null ? none : `The route ${route || "-"}`) + (query ? `, for the query “${query}”` : "");
  return picture(title, side * cells[0].length, side * cells.length, [...squares, ...steps]);
}

/** @type {(x: number, y: number, dx: number, dy: number) => Element} */
const arrow = (x, y, dx, dy) =>
  svg("path", { class: "arrow", d: "M6 0L-5 -5.5V5.5Z", transform: `matrix(${dx} ${dy} ${-dy} ${dx} ${x} ${y})` });

/** @type {(title: string, width: number, height: number, parts: Element[]) => HTMLElement} */
function picture(title, width, height, parts) {
  const drawing = svg("svg", { width, height, role: "img", "aria-label": title }, ...parts);
  return html("div", { class: width > 330 ? "wide" : "" }, html("h3", {}, title), html("div", { class: "picture", tabindex: 0 }, drawing));
}
