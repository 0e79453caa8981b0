/** Draws the page, and keeps it in step with its address. */

import { addressOf, currentView, isMisfiled, isNotable, linkTo, report, resultsBy, standings, summary, unforeseen } from "./data.js";
import { button, byId, filled, html, showMemory, showName, showScore, showTime, showVerdict, visible } from "./dom.js";
import { evidence } from "./evidence.js";
import { drawPlots } from "./plots.js";
import { headings, strip } from "./strip.js";
import { Table } from "./table.js";

/** @import {Result, Standing, View} from "./data.js" */

const WARNINGS_AT_FIRST = 5;
const bySolution = resultsBy((result) => result.solution);
const byCase = resultsBy((result) => result.case);
const comparesSolutions = [...byCase.values()].some((own) => own.length > 1);

/** The filters that stand for several verdicts. @type {Map<string, (result: Result) => boolean>} */
const KINDS = new Map([
  ["any failure", isNotable],
  ["not as filed", (result) => isMisfiled(standings.get(result.solution))],
  ["needs a look", (result) => ["JE", "NA"].includes(result.verdict) && Boolean(standings.get(result.solution)?.student)],
]);

/** @param {View} changes @param {boolean} [isSameStep] Back does not return to each letter that was typed. */
function go(changes, isSameStep = false) {
  const address = addressOf({ ...currentView(), ...changes });
  if (isSameStep) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  render(false);
}

/** @param {Standing | undefined} standing */
const searchedText = (standing) => `${standing?.name} ${standing?.student?.name ?? ""} ${standing?.student?.id ?? ""}`;
/** @param {string} text */
const folded = (text) => text.normalize("NFC").toLowerCase();
/** @param {Standing} standing */
const resultsOf = (standing) => bySolution.get(standing.name) ?? [];
/** @param {Standing} standing */
const partsOf = (standing) => standing.exercises ?? standing.groups ?? [];

/** @param {Standing} row */
function solutionCell(row) {
  const link = html("a", { href: linkTo({ solution: row.name }) }, showName(row.name));
  return row.message ? html("div", {}, link, html("div", { class: "faint" }, visible(row.message))) : link;
}

/** @param {Standing} row */
const filingCell = (row) =>
  row.expected && row.passed !== null ? html("span", { class: `verdict ${row.passed ? "AC" : "WA"}` }, row.passed ? "yes" : "no") : "";

/** @param {Standing} row */
function scoreCell(row) {
  const parts = partsOf(row).map((part) => html("div", { class: "faint" }, showName(part.name), ` ${showScore(part)}`));
  return html("div", {}, showScore(row), ...parts);
}

/** @type {Table<Standing>} */
const solutionTable = new Table(
  byId("solutions"),
  [
    { title: "Solution", key: (row) => row.name, show: solutionCell },
    { title: "Verdict", key: (row) => row.verdict, show: (row) => showVerdict(row.verdict) },
    report.solutions.some((row) => row.expected) && { title: "As filed", key: (row) => Number(row.passed), show: filingCell },
    { title: "Passed", style: "number", key: (row) => row.counts.AC ?? 0, show: (row) => `${row.counts.AC ?? 0}/${resultsOf(row).length}` },
    report.solutions.some((row) => showScore(row)) && { title: "Score", style: "number", key: (row) => row.score, show: scoreCell },
    { title: "Time", style: "number optional", key: (row) => row.max_cpu_ms, show: (row) => showTime(row.max_cpu_ms) },
    { title: "Memory", style: "number optional", key: (row) => row.max_memory_kib, show: (row) => showMemory(row.max_memory_kib) },
    {
      title: "Cases",
      style: "marks",
      heading: headings([...bySolution.values()].map((own) => own.map((result) => result.case))),
      show: (row) => strip(resultsOf(row)),
    },
  ],
  (solutions) => go({ solutions }),
);

/** A program that did not run says nothing of the case. @param {Result[]} own */
const failuresOf = (own) => own.filter((result) => isNotable(result) && result.cpu_ms !== null);

/** @param {Result[]} own */
function commonestFailure(own) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { verdict } of failuresOf(own)) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "";
}

/** @type {Table<Result[]>} */
const caseTable = new Table(
  byId("cases"),
  [
    { title: "Case", key: (own) => own[0].case, show: (own) => html("a", { href: linkTo({ case: own[0].case }) }, showName(own[0].case)) },
    { title: "Failed", style: "number", key: (own) => failuresOf(own).length, show: (own) => String(failuresOf(own).length) },
    { title: "Passed", style: "number", key: (own) => own.filter(hasPassed).length, show: (own) => `${own.filter(hasPassed).length}/${own.length}` },
    { title: "Mostly", key: commonestFailure, show: (own) => showVerdict(commonestFailure(own)) },
    { title: "Solutions", style: "marks", show: strip },
  ],
  (cases) => go({ cases }),
);

/** @param {Result} result */
function hasPassed(result) {
  return result.verdict === "AC";
}

/** @param {Result} result */
function caseCell(result) {
  const toggle = button("", () => {
    const isOpen = toggle.getAttribute("aria-expanded") === "true";
    go(isOpen ? { open: "", of: "" } : { open: result.case, of: result.solution });
  });
  filled(toggle, { "aria-expanded": "false" }, [showName(result.case)]);
  return html("div", {}, toggle, html("div", { class: "narrow faint" }, showName(result.solution)));
}

/** @type {Table<Result>} */
const resultTable = new Table(
  byId("results"),
  [
    { title: "Verdict", key: (row) => row.verdict, show: (row) => showVerdict(row.verdict) },
    { title: "Case", key: (row) => row.case, show: caseCell },
    { title: "Solution", style: "optional", key: (row) => row.solution, show: (row) => showName(row.solution) },
    report.results.some((row) => row.score !== null) && { title: "Points", style: "number", key: (row) => row.score, show: showScore },
    { title: "Time", style: "number", key: (row) => row.cpu_ms, show: (row) => showTime(row.cpu_ms) },
    { title: "Memory", style: "number optional", key: (row) => row.memory_kib, show: (row) => showMemory(row.memory_kib) },
    { title: "Message", style: "optional faint message", show: (row) => visible(row.message ?? "").replace(/^(.{70}).+/u, "$1…") },
  ],
  (results) => go({ results }),
);

/** @param {View} view */
function matching({ search = "", verdict, solution, case: name }) {
  const hasVerdict = KINDS.get(verdict ?? "") ?? ((/** @type {Result} */ result) => !verdict || result.verdict === verdict);
  const text = folded(search);
  const hasText = (/** @type {Result} */ result) =>
    !text || folded(`${result.case} ${searchedText(standings.get(result.solution))} ${result.message ?? ""}`).includes(text);
  const isNamed = (/** @type {Result} */ result) => (!solution || result.solution === solution) && (!name || result.case === name);
  return report.results.filter((result) => isNamed(result) && hasVerdict(result) && hasText(result));
}

/** What each part of the page was last drawn for. @type {Map<string, string>} */
const drawnFor = new Map();

/** Drawing a part again would lose the focus, and its further pages. @type {(part: string, inputs: unknown[], draw: () => void) => void} */
function whenChanged(part, inputs, draw) {
  const now = JSON.stringify(inputs.map((input) => input || ""));
  if (drawnFor.get(part) !== now) draw();
  drawnFor.set(part, now);
}

/** @param {boolean} scrolls whether a link has led here, and what it names should come into view */
function render(scrolls) {
  const view = currentView();
  const { search, verdict, solution } = view;
  for (const key of /** @type {const} */ (["search", "verdict", "solution", "case"])) byId(key).value = view[key] ?? "";
  whenChanged("solutions", [search, verdict, view.solutions, view.cases], () => {
    const found = matching({ search, verdict });
    const [solutions, cases] = [new Set(found.map((result) => result.solution)), new Set(found.map((result) => result.case))];
    solutionTable.setRows(report.solutions.filter(({ name }) => solutions.has(name)), view.solutions);
    if (comparesSolutions) caseTable.setRows([...byCase.values()].filter((own) => cases.has(own[0].case)), view.cases ?? "-Failed");
  });
  whenChanged("results", [search, verdict, solution, view.case, view.results], () => {
    const rank = (/** @type {Result} */ result) => (unforeseen.has(result) ? 0 : isNotable(result) ? 1 : 2);
    resultTable.setRows(matching(view).sort((a, b) => rank(a) - rank(b)), view.results);
    byId("matches").textContent = `${resultTable.rows.length} of ${report.results.length}`;
  });
  whenChanged("plots", [solution], redrawPlots);
  const opened = open(resultTable.rows.find((result) => result.case === view.open && result.solution === view.of));
  if (scrolls && location.hash && (opened || solution || view.case)) {
    (opened ?? byId("results-title")).scrollIntoView();
    (opened ?? resultTable.body).querySelector("button")?.focus({ preventScroll: true });
  }
}

/** Closes any other result, and returns the row of this one. @param {Result | undefined} result */
function open(result) {
  resultTable.body.querySelector(".detail")?.remove();
  resultTable.body.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
  const row = result && resultTable.reveal(result);
  if (!row) return undefined;
  row.querySelector("button")?.setAttribute("aria-expanded", "true");
  const columns = [...row.children].filter((cell) => cell.checkVisibility()).length;
  row.after(html("tr", { class: "detail" }, html("td", { colspan: columns }, evidence(result))));
  return row;
}

function redrawPlots() {
  drawPlots(matching({ solution: currentView().solution }));
}

/** A sentence in which each name from right to left keeps to itself. @param {string} text */
function withNames(text) {
  const parts = text.split(/([\p{sc=Arabic}\p{sc=Hebrew}](?:[^:,()]*[^:,()\s])?)/u);
  return parts.map((part, index) => (index % 2 ? showName(part) : visible(part)));
}

function drawHeader() {
  const student = report.solutions.length === 1 ? report.solutions[0].student : undefined;
  const whose = student ? student.name || report.solutions[0].name : "gavel";
  document.title = `${summary.outcome} · ${visible(whose)}`;
  byId("whose").append(showName(whose));
  filled(byId("outcome"), { class: summary.outcome }, [summary.outcome]);
  byId("counts").append(summary.counts);
  const item = (/** @type {string} */ text) => html("li", { class: "message" }, ...withNames(text));
  const warnings = report.warnings.map((warning) => item(`warning: ${warning}`));
  const rest = warnings.splice(WARNINGS_AT_FIRST);
  byId("notes").append(...summary.notes.map(item), ...warnings);
  if (rest.length) {
    const list = html("ul");
    for (const warning of rest) list.append(warning);
    byId("notes").after(html("details", { class: "faint" }, html("summary", {}, `${rest.length} more warnings`), list));
  }
}

function drawFilters() {
  const kinds = [...KINDS].map(([name, fits]) => ({ name, count: report.results.filter(fits).length }));
  const verdicts = [...resultsBy((result) => result.verdict)].map(([name, own]) => ({ name, count: own.length }));
  for (const { name, count } of verdicts) byId("shares").append(html("span", { class: name, style: `flex-grow: ${count}` }));
  for (const id of ["verdict", "solution", "case"]) byId(id).append(new Option("all", ""));
  for (const { name, count } of [...kinds, ...verdicts]) if (count) byId("verdict").append(new Option(`${name} (${count})`, name));
  for (const name of bySolution.keys()) byId("solution").append(new Option(visible(name), name));
  for (const name of byCase.keys()) byId("case").append(new Option(visible(name), name));
  byId("filters").addEventListener("input", ({ target }) => {
    const { id, value } = /** @type {HTMLInputElement} */ (target);
    // A new search looks everywhere, and not only where the last link led.
    const widened = id === "search" || id === "verdict" ? { case: "", ...(location.hash ? {} : { solution: "" }) } : {};
    go({ ...widened, [id]: value, open: "", of: "" }, id === "search" && Boolean(currentView().search));
  });
}

drawHeader();
drawFilters();
byId("by-case").hidden = !comparesSolutions;
addEventListener("hashchange", () => render(true));
addEventListener("resize", () => whenChanged("width", [innerWidth], redrawPlots));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawPlots);
render(true);
