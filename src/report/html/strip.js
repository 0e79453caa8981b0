/** A row of marks, each a link to one result. */

import { isNotable, linkTo, viewOf } from "./data.js";
import { html, showName, visible } from "./dom.js";

/** @import {Result} from "./data.js" */

const MOST_MARKS = 100;
const MOST_HEADINGS = 30;

/**
 * One mark a result, or a mark for several that shows the first failure among them. The row is one
 * stop of the Tab key, and the arrow keys move within it.
 * @param {Result[]} results
 */
export function strip(results) {
  const size = Math.ceil(results.length / MOST_MARKS);
  /** @type {HTMLElement[]} */
  const marks = [];
  for (let start = 0; start < results.length; start += size) {
    const result = results.slice(start, start + size).find(isNotable) ?? results[start];
    const title = visible(`${result.verdict} ${result.case}, ${result.solution}`);
    marks.push(html("a", { class: result.verdict, href: linkTo(viewOf(result)), title, tabindex: start ? -1 : 0 }));
  }
  const node = html("div", { class: "strip" }, ...marks);
  node.addEventListener("keydown", ({ key, target }) => {
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    marks[marks.findIndex((mark) => mark === target) + step]?.focus();
  });
  return node;
}

/** The names above the marks, if there are few and each row has the same. @param {string[][]} rows */
export function headings(rows) {
  const [names = []] = rows;
  if (names.length > MOST_HEADINGS || rows.some((row) => row.join("\n") !== names.join("\n"))) return undefined;
  const folders = [...(names[0] ?? "").matchAll(/\//g)].map(({ index }) => names[0].slice(0, index + 1));
  const shared = folders.filter((folder) => names.every((name) => name.startsWith(folder))).pop() ?? "";
  const labels = names.map((name) => html("span", { title: visible(name) }, showName(name.slice(shared.length))));
  return html("div", { class: "strip headings" }, ...labels);
}
