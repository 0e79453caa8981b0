/** Makes elements. Whatever came from a user's files is only ever set as text. */

/** @import {Scored} from "./data.js" */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, ...children: (Node | string)[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
export const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(text: string, action: (button: HTMLElement) => void) => HTMLElement} */
export function button(text, action) {
  const node = html("button", { type: "button" }, text);
  node.addEventListener("click", () => action(node));
  return node;
}

/** Persian and Indic names need the two joiners. @param {string} text */
export const visible = (text) =>
  text.replace(/(?!\u200c|\u200d)\p{C}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
/** A name keeps its own direction, and changes that of nothing around it. @param {string} name */
export const showName = (name) => html("bdi", {}, visible(name));
/** @param {number | null} ms */
export const showTime = (ms) => (ms === null ? "" : ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`);
/** @param {number | null} kib */
export const showMemory = (kib) => (kib === null ? "" : `${(kib / 1024).toFixed(1)} MiB`);
/** @param {string} verdict */
export const showVerdict = (verdict) => html("span", { class: `verdict ${verdict}` }, verdict);
/** @param {Scored} scored */
export function showScore({ score, max_score }) {
  const rounded = (/** @type {number} */ number) => String(Number(number.toFixed(4)));
  const most = typeof max_score === "number" ? `/${rounded(max_score)}` : "";
  return score === null ? most && `?${most}` : rounded(score) + most;
}
