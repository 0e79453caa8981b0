/** What is shown of one result when it is opened. */

import { filled, html, showMemory, showName, visible } from "./dom.js";
import { drawGrid, drawWeb } from "./pictures.js";

/** @import {Excerpt, Gap, Label, Result} from "./data.js" */

/** @type {Label[]} */
const LABELS = ["compiler", "source", "stderr", "dialogue", "input", "output", "answer"];

/** @param {number} bytes */
const showSize = (bytes) => (bytes < 1024 ? `${bytes} B` : bytes < 1 << 20 ? `${(bytes / 1024).toFixed(1)} KiB` : showMemory(bytes / 1024));

/** @type {(gap: Gap | undefined, side: string) => HTMLElement[]} */
function cut(gap, side) {
  if (!gap) return [];
  const amount = gap.lines ? `${gap.lines} ${side} line${gap.lines === 1 ? "" : "s"}` : `${showSize(gap.bytes ?? 0)} ${side}`;
  return [html("div", { class: "faint" }, `… ${amount}`)];
}

/** @param {Excerpt} excerpt */
function code(excerpt) {
  const lines = excerpt.lines.map((text, index) => {
    const row = html("div", { "data-line": excerpt.first_line ? excerpt.first_line + index : "" });
    const mark = excerpt.marks?.find(({ line }) => line === index);
    if (!mark) return filled(row, {}, [text]);
    const part = (/** @type {number} */ from, to = Infinity) => [...text].slice(from, to).join("");
    return filled(row, { class: "changed" }, [html("span", {}, part(0, mark.from), html("mark", {}, part(mark.from, mark.to)), part(mark.to))]);
  });
  const end = excerpt.after ? "" : excerpt.more ? "…" : lines.length ? "" : "(empty)";
  const last = end ? [html("div", { class: "faint" }, end)] : cut(excerpt.after, "more");
  return html("div", { class: "code" }, ...cut(excerpt.before, "earlier"), ...lines, ...last);
}

/** @param {Result} result */
function whyNoMore(result) {
  if (result.hidden) return "This case is hidden.";
  if (result.dropped !== undefined) return "Its input and output were left out, to keep this page small.";
  return result.details || result.message ? "" : "There is nothing more to show.";
}

/** @param {Result} result */
export function evidence(result) {
  const details = result.details ?? {};
  const message = html("span", { class: "message" }, visible(result.message ?? result.verdict));
  const parts = [html("p", { class: "wide" }, showName(result.solution), ": ", message, " ", html("span", { class: "faint" }, whyNoMore(result)))];
  if (details.diff) {
    const { expected, actual } = details.diff;
    const left = html("div", { class: "AC" }, html("h3", {}, "expected"), code(expected));
    const right = html("div", { class: "WA" }, html("h3", {}, "got"), code(actual));
    parts.push(html("div", { class: "wide sides" }, left, right));
  }
  for (const label of LABELS) {
    const excerpt = details[label];
    const isWide = label === "compiler" || label === "stderr";
    if (excerpt) parts.push(html("div", { class: isWide ? "wide" : "" }, html("h3", {}, label), code(excerpt)));
  }
  if (details.picture) parts.push(details.picture.kind === "spider" ? drawWeb(details.picture) : drawGrid(details.picture));
  const rerun = details.rerun ?? result.dropped;
  if (rerun) parts.push(html("div", { class: "wide" }, html("h3", {}, "rerun"), code({ first_line: 0, lines: [visible(rerun)], more: false })));
  return html("div", { class: "evidence" }, ...parts);
}
