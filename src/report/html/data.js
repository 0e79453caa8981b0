/**
 * The report, and the part of the page's address that says what is shown of it.
 *
 * @typedef {{lines?: number, bytes?: number}} Gap
 * @typedef {{first_line: number, lines: string[], more: boolean, before?: Gap, after?: Gap,
 *   marks?: {line: number, from: number, to: number}[]}} Excerpt
 * @typedef {{kind: "spider", lines: number, start: number, rungs: number[][], crossed: number[][]}} Web
 * @typedef {{kind: "grid", cells: string[][], route: string | null, query?: string}} Grid
 * @typedef {"compiler" | "source" | "stderr" | "dialogue" | "output" | "answer" | "input"} Label
 * @typedef {Partial<Record<Label, Excerpt>> &
 *   {diff?: {expected: Excerpt, actual: Excerpt}, picture?: Web | Grid, rerun?: string}} Details
 * @typedef {{score: number | null, max_score?: number | null}} Scored
 * @typedef {Scored & {case: string, solution: string, verdict: string, reason?: string,
 *   cpu_ms: number | null, wall_ms: number | null, memory_kib: number | null, message: string | null,
 *   time_limit_ms: number | null, memory_limit_kib: number | null, hidden?: boolean,
 *   details?: Details, dropped?: string}} Result
 * @typedef {Scored & {name: string, passed: boolean | null, verdict: string, message?: string,
 *   counts: Record<string, number>, max_cpu_ms: number | null, max_memory_kib: number | null,
 *   expected?: {label: string}, student?: {name: string, id: string | null},
 *   groups?: (Scored & {name: string})[], exercises?: (Scored & {name: string})[]}} Standing
 * @typedef {{summary: {outcome: string, counts: string, notes: string[]}, unforeseen: number[],
 *   report: {warnings: string[], solutions: Standing[], results: Result[]}}} Data
 *
 * `open` and `of` are the case and the solution of the result that is open.
 * @typedef {"search" | "verdict" | "solution" | "case" | "open" | "of" | "results" | "solutions" | "cases"} Key
 * @typedef {Partial<Record<Key, string>>} View
 */

const data = /** @type {Data} */ (JSON.parse(document.getElementById("data")?.textContent ?? ""));
export const { summary, report } = data;

/** The results that a package does not allow its submissions. */
export const unforeseen = new Set(data.unforeseen.map((index) => report.results[index]));
export const standings = new Map(report.solutions.map((standing) => [standing.name, standing]));

/** @param {Result} result */
export const isNotable = (result) => result.verdict !== "AC" && result.verdict !== "SKIP";
/** @param {Standing | undefined} standing */
export const isMisfiled = (standing) => Boolean(standing?.expected) && standing?.passed === false;

/** @param {(result: Result) => string} key */
export function resultsBy(key) {
  /** @type {Map<string, Result[]>} */
  const groups = new Map();
  for (const result of report.results) {
    const group = groups.get(key(result)) ?? [];
    group.push(result);
    groups.set(key(result), group);
  }
  return groups;
}

/** The view with no address: the first thing that needs attention. @returns {View} */
function firstView() {
  const solution = report.solutions.find(isMisfiled)?.name;
  const needsAttention = (/** @type {Result} */ result) =>
    standings.get(result.solution)?.expected ? unforeseen.has(result) : isNotable(result);
  const first = report.results.find((result) => needsAttention(result) && result.solution === (solution ?? result.solution));
  return { solution, open: first?.case, of: first?.solution };
}

const opening = firstView();

/** @returns {View} */
export const currentView = () => (location.hash ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : opening);

/** @param {View} view */
export function addressOf(view) {
  const given = Object.entries(view).filter(([, value]) => value);
  return `#${given.length ? new URLSearchParams(given) : "all"}`;
}

/** The tables stay sorted as they are. @param {View} view */
export function linkTo(view) {
  const { solutions, cases } = currentView();
  return addressOf({ solutions, cases, ...view });
}

/** @param {Result} result @returns {View} */
export const viewOf = (result) => ({ solution: result.solution, case: result.case, open: result.case, of: result.solution });
