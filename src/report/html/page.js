/**
 * Draws the report. Whatever came from a user's files is only ever set as text.
 *
 * @typedef {{lines?: number, bytes?: number}} Gap
 * @typedef {{first_line: number, lines: string[], more: boolean, before?: Gap, after?: Gap,
 *   marks?: {line: number, from: number, to: number}[]}} Excerpt
 * @typedef {{kind: "spider", lines: number, start: number, rungs: number[][], crossed: number[][]}} Web
 * @typedef {{kind: "grid", cells: string[][], route: string | null}} Grid
 * @typedef {"compiler" | "source" | "stderr" | "dialogue" | "output" | "answer" | "input"} Label
 * @typedef {Partial<Record<Label, Excerpt>> &
 *   {diff?: {expected: Excerpt, actual: Excerpt}, picture?: Web | Grid, rerun?: string}} Details
 * @typedef {{case: string, solution: string, verdict: string, cpu_ms: number | null,
 *   memory_kib: number | null, message: string | null, time_limit_ms: number | null,
 *   memory_limit_kib: number | null, hidden?: boolean, details?: Details}} Result
 * @typedef {{name: string, passed: boolean | null, verdict: string, counts: Record<string, number>,
 *   score: number | null, max_score: number | null, max_cpu_ms: number | null,
 *   max_memory_kib: number | null, expected?: {label: string}}} Standing
 * @typedef {{summary: {outcome: string, counts: string, notes: string[]},
 *   report: {warnings: string[], solutions: Standing[], results: Result[]}}} Data
 */

/**
 * @template T
 * @typedef {{title: string, style?: string, key?: (row: T) => string | number | null,
 *   show: (row: T) => Node | string}} Column
 */

const ROWS_AT_A_TIME = 100;
const STRIP_CELLS = 100;
/** @type {Label[]} */
const LABELS = ["compiler", "source", "stderr", "dialogue", "input", "output", "answer"];

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const { summary, report } = /** @type {Data} */ (JSON.parse(byId("data").textContent ?? ""));
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template {Element} E
 * @param {E} node
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, ...children: (Node | string)[]) => HTMLElement} */
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(text: string, action: (button: HTMLElement) => void) => HTMLElement} */
function button(text, action) {
  const node = html("button", { type: "button" }, text);
  node.addEventListener("click", () => action(node));
  return node;
}

/** @param {string} name */
const visible = (name) => name.replace(/\p{C}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
/** @param {number | null} ms */
const showTime = (ms) => (ms === null ? "" : ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`);
/** @param {number | null} kib */
const showMemory = (kib) => (kib === null ? "" : `${(kib / 1024).toFixed(1)} MiB`);
/** @param {string} verdict */
const showVerdict = (verdict) => html("span", { class: `verdict ${verdict}` }, verdict);
/** @param {Result} result */
const isNotable = (result) => result.verdict !== "AC" && result.verdict !== "SKIP";

/**
 * A table that sorts by its headers and draws a page of rows at a time.
 * @template T
 */
class Table {
  /** @type {T[]} */
  rows = [];
  /** @type {T[]} */
  sorted = [];
  /** @type {{column: Column<T>, sign: number} | null} */
  order = null;
  shown = 0;
  body = html("tbody");

  /** @param {HTMLElement} node @param {Column<T>[]} columns @param {number} pageSize */
  constructor(node, columns, pageSize) {
    this.columns = columns;
    this.pageSize = pageSize;
    const head = html("tr");
    for (const column of columns) {
      const cell = html("th", { scope: "col", class: column.style ?? "" });
      const sort = () => {
        const first = column.style?.includes("number") ? -1 : 1;
        this.order = { column, sign: this.order?.column === column ? -this.order.sign : first };
        for (const other of head.children) other.removeAttribute("aria-sort");
        cell.setAttribute("aria-sort", this.order.sign > 0 ? "ascending" : "descending");
        this.setRows(this.rows);
      };
      cell.append(column.key ? button(column.title, sort) : column.title);
      head.append(cell);
    }
    node.append(html("thead", {}, head), this.body);
  }

  /** @param {T[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.sorted = [...rows];
    const { key } = this.order?.column ?? {};
    const sign = this.order?.sign ?? 1;
    if (key) {
      this.sorted.sort((first, second) => {
        const [a, b] = [key(first) ?? -Infinity, key(second) ?? -Infinity];
        return sign * (typeof a === "string" ? collator.compare(a, String(b)) : Math.sign(a - Number(b)) || 0);
      });
    }
    this.shown = 0;
    this.body.replaceChildren();
    this.showMore();
  }

  showMore() {
    for (const row of this.sorted.slice(this.shown, this.shown + this.pageSize)) {
      const cells = this.columns.map((column) => html("td", { class: column.style ?? "" }, column.show(row)));
      this.body.append(html("tr", {}, ...cells));
      this.shown += 1;
    }
    this.body.dispatchEvent(new Event("drawn"));
  }
}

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

/** @param {Web} web */
function drawWeb(web) {
  const heights = [...new Set(web.rungs.map(([, height]) => height))].sort((a, b) => b - a);
  const step = Math.max(6, Math.min(24, 220 / (heights.length + 1)));
  const x = (/** @type {number} */ line) => 44 * line - 22;
  const y = (/** @type {number} */ height) => 24 + step * (heights.indexOf(height) + 1);
  const bottom = 24 + step * (heights.length + 1);
  const lines = Array.from({ length: web.lines }, (_, index) => index + 1);
  const threads = [...lines.map((line) => `M${x(line)} 24V${bottom}`), ...web.rungs.map(([left, height]) => `M${x(left)} ${y(height)}h44`)];
  const way = [web.start, ...web.crossed.map(([line]) => line)].join("-");
  const turns = web.crossed.map(([line, height]) => `V${y(height)}H${x(line)}`).join("");
  return picture(`The spider's way: ${way}`, 44 * web.lines, bottom + 6, [
    svg("path", { class: "thread", d: threads.join("") }),
    svg("path", { class: "way", d: `M${x(web.start)} 24${turns}V${bottom}` }),
    ...lines.map((line) => svg("text", { x: x(line), y: 10 }, String(line))),
  ]);
}

/** @param {Grid} grid */
function drawGrid({ cells, route }) {
  const side = Math.max(36, 10 * Math.max(...cells.flat().map((symbol) => symbol.length)) + 8);
  const stops = route === null ? [] : [[0, 0]];
  for (const move of route ?? "") {
    const [col, row] = stops[stops.length - 1];
    stops.push([col + Number(move === "R") - Number(move === "L"), row + Number(move === "D") - Number(move === "U")]);
  }
  const centre = (/** @type {number} */ index) => side * (index + 0.5);
  const squares = cells.flatMap((symbols, row) =>
    symbols.flatMap((symbol, col) => {
      const isVisited = stops.some(([c, r]) => c === col && r === row);
      const box = { x: side * col + 1, y: side * row + 1, width: side - 2, height: side - 2, rx: 4 };
      return [svg("rect", { class: isVisited ? "thread visited" : "thread", ...box }), svg("text", { x: centre(col), y: centre(row) }, symbol)];
    }),
  );
  const way = svg("polyline", { class: "way", points: stops.map(([col, row]) => `${centre(col)},${centre(row)}`).join(" ") });
  const title = route === null ? "No route spells the phrase" : `The route ${route || "-"}`;
  return picture(title, side * cells[0].length, side * cells.length, [way, ...squares]);
}

/** @type {(title: string, width: number, height: number, parts: Element[]) => HTMLElement} */
function picture(title, width, height, parts) {
  const drawing = svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, role: "img", "aria-label": title }, ...parts);
  return html("div", {}, html("h3", {}, title), drawing);
}

/** @param {Result} result */
function evidence(result) {
  const details = result.details ?? {};
  const note = result.hidden ? "This case is hidden." : result.details || result.message ? "" : "There is nothing more to show.";
  const parts = [html("p", { class: "wide" }, `${visible(result.solution)}: ${visible(result.message ?? result.verdict)} `, html("span", { class: "faint" }, note))];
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
  if (details.rerun) parts.push(html("div", { class: "wide" }, html("h3", {}, "rerun"), code({ first_line: 0, lines: [visible(details.rerun)], more: false })));
  return html("div", { class: "evidence" }, ...parts);
}

/** @param {Result} result */
function caseButton(result) {
  const toggle = button(visible(result.case), () => {
    const row = toggle.closest("tr");
    const isOpen = toggle.getAttribute("aria-expanded") === "true";
    toggle.setAttribute("aria-expanded", String(!isOpen));
    const columns = [...(row?.cells ?? [])].filter((cell) => cell.offsetParent).length;
    if (isOpen) row?.nextElementSibling?.remove();
    else row?.after(html("tr", { class: "detail" }, html("td", { colspan: columns }, evidence(result))));
  });
  return filled(toggle, { "aria-expanded": "false" }, []);
}

/** @type {Table<Result>} */
const results = new Table(
  byId("results"),
  [
    { title: "Verdict", key: (row) => row.verdict, show: (row) => showVerdict(row.verdict) },
    { title: "Case", key: (row) => row.case, show: caseButton },
    { title: "Solution", style: "optional", key: (row) => row.solution, show: (row) => visible(row.solution) },
    { title: "Time", style: "number", key: (row) => row.cpu_ms, show: (row) => showTime(row.cpu_ms) },
    { title: "Memory", style: "number optional", key: (row) => row.memory_kib, show: (row) => showMemory(row.memory_kib) },
    { title: "Message", style: "optional faint", show: (row) => visible(row.message ?? "").replace(/^(.{70}).+/u, "$1…") },
  ],
  ROWS_AT_A_TIME,
);

/** Shows the results that the filters leave, failures first. @param {Result} [chosen] one to open */
function applyFilters(chosen) {
  const [text, verdict, solution] = [byId("search").value.toLowerCase(), byId("verdict").value, byId("solution").value];
  const rows = report.results.filter(
    (result) =>
      (!verdict || result.verdict === verdict) &&
      (!solution || result.solution === solution) &&
      (!text || `${result.case} ${result.message ?? ""}`.toLowerCase().includes(text)),
  );
  const rank = (/** @type {Result} */ result) => (result === chosen ? 0 : isNotable(result) ? 1 : 2);
  results.setRows(rows.sort((a, b) => rank(a) - rank(b)));
  byId("matches").textContent = `${rows.length} of ${report.results.length}`;
  drawPlots(report.results.filter((result) => !solution || result.solution === solution));
}

/** @param {string} solution @param {Result} [chosen] */
function focusOn(solution, chosen) {
  [byId("solution").value, byId("verdict").value, byId("search").value] = [solution, "", chosen?.case ?? ""];
  applyFilters(chosen);
  const first = results.body.querySelector("button");
  if (chosen) first?.click();
  first?.focus();
}

/** One mark a case, or a mark for several that shows the first failure among them. @param {Result[]} own */
function strip(own) {
  const size = Math.ceil(own.length / STRIP_CELLS);
  const node = html("div", { class: "strip", "aria-hidden": "true" });
  for (let start = 0; start < own.length; start += size) {
    const result = own.slice(start, start + size).find(isNotable) ?? own[start];
    const mark = html("span", { class: result.verdict, title: `${result.verdict} ${visible(result.case)}` });
    mark.addEventListener("click", () => focusOn(result.solution, result));
    node.append(mark);
  }
  return node;
}

function drawSolutions() {
  /** @type {Map<string, Result[]>} */
  const resultsOf = new Map(report.solutions.map((standing) => [standing.name, []]));
  for (const result of report.results) resultsOf.get(result.solution)?.push(result);
  const own = (/** @type {Standing} */ row) => resultsOf.get(row.name) ?? [];
  const rounded = (/** @type {number} */ score) => String(Number(score.toFixed(4)));
  const showScore = (/** @type {Standing} */ row) => [row.score, row.max_score].filter((score) => score !== null).map(rounded).join("/");
  const showFiling = (/** @type {Standing} */ row) =>
    row.expected && row.passed !== null ? html("span", { class: `verdict ${row.passed ? "AC" : "WA"}` }, row.passed ? "yes" : "no") : "";
  /** @type {(Column<Standing> | false)[]} */
  const columns = [
    { title: "Solution", key: (row) => row.name, show: (row) => button(visible(row.name), () => focusOn(row.name)) },
    { title: "Verdict", key: (row) => row.verdict, show: (row) => showVerdict(row.verdict) },
    report.solutions.some((row) => row.expected) && { title: "As filed", key: (row) => Number(row.passed), show: showFiling },
    { title: "Passed", style: "number", key: (row) => row.counts.AC ?? 0, show: (row) => `${row.counts.AC ?? 0}/${own(row).length}` },
    report.solutions.some((row) => row.score !== null) && { title: "Score", style: "number", key: (row) => row.score, show: showScore },
    { title: "Time", style: "number optional", key: (row) => row.max_cpu_ms, show: (row) => showTime(row.max_cpu_ms) },
    { title: "Memory", style: "number optional", key: (row) => row.max_memory_kib, show: (row) => showMemory(row.max_memory_kib) },
    { title: "Cases", show: (row) => strip(own(row)) },
  ];
  new Table(byId("solutions"), columns.filter((column) => column !== false), Infinity).setRows(report.solutions);
}

/** @param {Result[]} rows */
function drawPlots(rows) {
  byId("plots").replaceChildren();
  /** @type {[string, (row: Result) => (number | null)[], (amount: number) => string][]} */
  const kinds = [
    ["CPU time", (row) => [row.cpu_ms, row.time_limit_ms], showTime],
    ["Memory", (row) => [row.memory_kib, row.memory_limit_kib], showMemory],
  ];
  const drawings = kinds.flatMap(([title, measure, show]) => {
    const points = rows.flatMap((row) => {
      const [used, limit] = measure(row);
      return used === null || !limit ? [] : [{ used, limit, verdict: row.verdict }];
    });
    if (!points.length) return [];
    const peak = points.reduce((a, b) => (b.used / b.limit > a.used / a.limit ? b : a));
    const caption = `${title}: at most ${show(peak.used)} of ${show(peak.limit)}`;
    const canvas = filled(document.createElement("canvas"), { role: "img", "aria-label": caption }, []);
    byId("plots").append(html("figure", {}, html("figcaption", {}, caption), canvas));
    return [() => plot(canvas, points)];
  });
  // A canvas knows its width only once all of them are in place.
  for (const draw of drawings) draw();
}

/**
 * Each run's share of its limit, on a logarithmic scale, so that fast runs still differ.
 * @param {HTMLCanvasElement} canvas @param {{used: number, limit: number, verdict: string}[]} points
 */
function plot(canvas, points) {
  const [width, height, left] = [canvas.clientWidth, canvas.clientHeight, 44];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const colour = (/** @type {string} */ style, name = "--tone") => getComputedStyle(filled(canvas, { class: style }, [])).getPropertyValue(name);
  const y = (/** @type {number} */ share) => 6 + ((height - 14) * (0.4 - Math.log10(Math.min(2.5, Math.max(share, 1e-4))))) / 4.4;
  pen.font = "11px system-ui";
  for (const share of [1, 0.1, 0.01, 0.001, 0.0001]) {
    pen.fillStyle = share === 1 ? colour("WA") : colour("", "--rule");
    pen.fillRect(left, y(share), width, 1);
    pen.fillStyle = colour("SKIP");
    pen.fillText(share === 1 ? "limit" : `${share * 100}%`, 0, y(share) + 4);
  }
  const size = points.length > 500 ? 2 : 5;
  // Passes first, so that no failure is hidden under them.
  for (const verdict of new Set(["AC", ...points.map((point) => point.verdict)])) {
    pen.fillStyle = colour(verdict);
    points.forEach((point, index) => {
      const x = left + ((width - left - size) * (index + 0.5)) / points.length;
      if (point.verdict === verdict) pen.fillRect(x, y(point.used / point.limit) - size / 2, size, size);
    });
  }
}

function drawHeader() {
  document.title = `${summary.outcome} · gavel`;
  filled(byId("outcome"), { class: summary.outcome }, [summary.outcome]);
  byId("counts").append(summary.counts);
  const notes = [...summary.notes, ...report.warnings.slice(0, 20).map((warning) => `warning: ${visible(warning)}`)];
  byId("notes").append(...notes.map((note) => html("li", {}, note)));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { verdict } of report.results) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  byId("verdict").append(new Option("all", ""));
  for (const [verdict, count] of counts) {
    byId("shares").append(html("span", { class: verdict, style: `flex-grow: ${count}` }));
    byId("verdict").append(new Option(`${verdict} (${count})`, verdict));
  }
  byId("solution").append(new Option("all", ""), ...report.solutions.map(({ name }) => new Option(visible(name), name)));
}

drawHeader();
drawSolutions();
results.body.addEventListener("drawn", () => {
  byId("more").hidden = results.shown >= results.rows.length;
});
byId("more").addEventListener("click", () => results.showMore());
byId("filters").addEventListener("input", () => applyFilters());
const redraw = () => drawPlots(report.results.filter((result) => [result.solution, ""].includes(byId("solution").value)));
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
applyFilters();
if (results.sorted[0]?.details) results.body.querySelector("button")?.click();
