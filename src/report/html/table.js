/** A table that sorts by its headers and draws a page of rows at a time. */

import { button, html } from "./dom.js";

/**
 * @template T
 * @typedef {{title: string, heading?: Node, style?: string, key?: (row: T) => string | number | null,
 *   show: (row: T) => Node | string}} Column
 */

const ROWS_AT_A_TIME = 100;
const collator = new Intl.Collator("en", { numeric: true });

/** @template T */
export class Table {
  /** @type {T[]} */
  rows = [];
  /** The rows that are drawn. @type {Map<T, HTMLElement>} */
  drawn = new Map();
  head = html("tr");
  body = html("tbody");
  more = button("", () => this.showMore());

  /**
   * An order is a column's title, after a `-` if it descends.
   * @param {HTMLElement} node @param {(Column<T> | false)[]} columns @param {(order: string) => void} onSort
   */
  constructor(node, columns, onSort) {
    this.columns = columns.filter((column) => column !== false);
    for (const { title, heading, style = "", key } of this.columns) {
      const cell = html("th", { scope: "col", class: style });
      const sort = () => {
        const now = cell.getAttribute("aria-sort");
        const descends = now ? now === "ascending" : style.includes("number");
        onSort(descends ? `-${title}` : title);
      };
      cell.append(key ? button(title, sort) : (heading ?? title));
      this.head.append(cell);
    }
    this.more.className = "more";
    node.append(html("thead", {}, this.head), this.body);
    node.after(this.more);
  }

  /** @param {T[]} rows @param {string} [order] */
  setRows(rows, order = "") {
    const sign = order.startsWith("-") ? -1 : 1;
    const index = this.columns.findIndex(({ title, key }) => key && title === order.replace(/^-/, ""));
    const key = this.columns[index]?.key;
    for (const cell of this.head.children) cell.removeAttribute("aria-sort");
    this.head.children[index]?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    this.rows = [...rows];
    if (key) {
      this.rows.sort((first, second) => {
        const [a, b] = [key(first) ?? -Infinity, key(second) ?? -Infinity];
        return sign * (typeof a === "string" ? collator.compare(a, String(b)) : Math.sign(a - Number(b)) || 0);
      });
    }
    this.drawn.clear();
    this.body.replaceChildren();
    this.showMore();
  }

  showMore() {
    const next = this.rows.filter((row) => !this.drawn.has(row));
    for (const row of next.slice(0, ROWS_AT_A_TIME)) this.body.append(this.draw(row));
    const left = this.rows.length - this.drawn.size;
    this.more.hidden = left === 0;
    this.more.textContent = `Show ${Math.min(left, ROWS_AT_A_TIME)} of ${left} more`;
  }

  /** The row's element. One that lies on a later page is put at the top. @param {T} row */
  reveal(row) {
    if (!this.drawn.has(row)) this.body.prepend(this.draw(row));
    return this.drawn.get(row);
  }

  /** @param {T} row */
  draw(row) {
    const node = html("tr", {}, ...this.columns.map((column) => html("td", { class: column.style ?? "" }, column.show(row))));
    this.drawn.set(row, node);
    return node;
  }
}
