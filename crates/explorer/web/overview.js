// The first view: findings, charts, and a table of every function.

/** @import { FunctionSummary, Overview, Route } from "./types.js" */
import { signed } from "./changes.js";
import { bars, tiles } from "./charts.js";
import { shareOfRun } from "./costs.js";
import { codeBytes, family, fastCount, lastResult, linkTo, live, missCount, movedCount, overview } from "./data.js";
import { rankedBy, reloadCount, scheduledCount, spillCount, totalsOf } from "./data.js";
import { banners, counted, grouped, h, matchesSearch, milliseconds, note, percent } from "./dom.js";
import { searchBox, section, table } from "./dom.js";
import { heatFindings, heatOf } from "./heat.js";
import { logCharts, logColumns, logFigures, logFindings } from "./log.js";

import { href, indexIn, remember } from "./route.js";

const ROWS_AT_ONCE = 100;

/** @type {{name: string, value: (fn: FunctionSummary) => number, format?: (value: number) => string}[]} */
const COLUMNS = [
  { name: "Run time", value: heatOf, format: shareOfRun },
  { name: "Code bytes", value: codeBytes },
  { name: "IR instructions", value: (fn) => fn.instructions },
  { name: "Compile time", value: (fn) => fn.seconds, format: milliseconds },
  { name: "Misses", value: missCount },
  { name: "Spills", value: spillCount },
  { name: "Reloads", value: reloadCount },
  { name: "Moved", value: (fn) => movedCount(fn) / (scheduledCount(fn) || 1), format: (share) => percent(share, 1) },
];

/** @param {Route} route */
export async function overviewView(route) {
  const totals = totalsOf(overview);
  const missed = missCount(totals) > 0 && !overview.isLog;
  const found = overview.isLog ? logFindings() : [...(await heatFindings()), ...findings()];
  /** @type {(label: string, of: (module: Overview) => number, format?: (value: number) => string) => import("./charts.js").Figure} */
  const figure = (label, of, format) => [label, of(overview), lastResult && of(lastResult.overview), format];

  return h(
    "main",
    { class: "document" },
    banners(overview.notices),
    section(
      "Findings",
      h(
        "ul",
        { class: "findings" },
        found.map((parts) => h("li", {}, parts)),
      ),
    ),
    tiles([
      figure("Functions", (it) => it.functions.length),
      ...(overview.isLog
        ? logFigures(totals, lastResult && totalsOf(lastResult.overview))
        : [
            figure("Code bytes", (it) => codeBytes(totalsOf(it))),
            figure("Compile time", (it) => it.passes.reduce((sum, [, time]) => sum + time, 0), milliseconds),
            figure("Misses", (it) => missCount(totalsOf(it))),
            figure("Spills", (it) => spillCount(totalsOf(it))),
            figure("Reloads", (it) => reloadCount(totalsOf(it))),
          ]),
    ]),
    h(
      "div",
      { class: "columns" },
      missed && section("Misses by opcode", bars(family(totals, "isel.NumFastIselFail"))),
      missed &&
        section(
          "Misses by cause",
          bars(family(totals, "isel-cause."), grouped, (cause) => href({ view: "misses", cause })),
        ),
      overview.isLog ? logCharts() : section("Time by pass", bars(overview.passes, milliseconds)),
    ),
    functionTable(route),
    h(
      "details",
      { id: "counters" },
      h("summary", {}, "All counters"),
      table(["Counter", "Value", "Meaning"], overview.counters),
    ),
  );
}

/** Plain sentences, the most useful first. @returns {(Node | string)[][]} */
function findings() {
  const totals = totalsOf(overview);
  const found = [];
  const spillers = rankedBy(spillCount);
  if (spillers.length) {
    let [few, held] = [0, 0];
    while (held < 0.8 * spillCount(totals)) held += spillCount(spillers[few++]);
    const most = `${counted(spillCount(spillers[0]), "spill")} and ${counted(reloadCount(spillers[0]), "reload")}`;
    found.push([linkTo(spillers[0]), ` spills most: ${most}.`]);
    const share = `${counted(few, "function holds", "functions hold")} ${percent(held, spillCount(totals))} of the spills`;
    if (spillers.length > 1) found.push([h("a", { href: href({ sort: "Spills", at: "functions" }) }, share), "."]);
  } else if (fastCount(totals) === 0) {
    found.push(["No function spills."]);
  }
  const [misses, selected] = [missCount(totals), missCount(totals) + fastCount(totals)];
  if (misses) {
    const [[cause, count]] = family(totals, "isel-cause.");
    const text = `${grouped(misses)} of ${counted(selected, "instruction")} missed the fast tier`;
    found.push([
      h("a", { href: href({ view: "misses" }) }, text),
      `. The commonest cause is ${cause}, with ${percent(count, misses)}.`,
    ]);
  } else if (selected) {
    found.push([`Nothing missed the fast tier, which selected ${counted(selected, "instruction")}.`]);
  }
  const [biggest] = rankedBy(codeBytes);
  if (biggest) {
    const share = percent(codeBytes(biggest), codeBytes(totals));
    found.push([
      linkTo(biggest, { view: biggest.hasDetail ? "code" : undefined }),
      ` is the largest function, with ${share} of the code.`,
    ]);
  }
  if (scheduledCount(totals)) {
    const text = `The scheduler moved ${percent(movedCount(totals), scheduledCount(totals))} of the instructions`;
    found.push([h("a", { href: href({ sort: "Moved", at: "functions" }) }, text), " that it looked at."]);
  }
  return found.length && overview.functions.length ? found : [["The module defines no functions."]];
}

/** @param {Route} route */
function functionTable(route) {
  const columns = overview.isLog
    ? logColumns()
    : COLUMNS.filter((it) => it.value !== heatOf || overview.functions.some(heatOf));
  const earlier = new Map(lastResult?.overview.functions.map((fn) => [fn.name, fn]));
  let column = columns.find((it) => it.name === route.sort) ?? columns[0];
  let ascending = route.up === "1";
  let limit = indexIn(route.rows) || ROWS_AT_ONCE;
  const search = searchBox(route.q, update);
  const body = h("tbody");
  const status = h("span", { class: "muted", role: "status" });
  const showMore = () => {
    limit *= 4;
    update();
  };
  const more = h("button", { click: showMore }, "Show more");
  const headings = columns.map((it) => {
    const sort = () => {
      ascending = column === it && !ascending;
      column = it;
      update();
    };
    return h("th", { class: "number" }, h("button", { click: sort }, it.name));
  });

  /** @param {FunctionSummary} fn */
  function row(fn) {
    const cells = columns.map(({ name, value, format }) => {
      const change = format ? 0 : value(fn) - value(earlier.get(fn.name) ?? fn);
      const look = value(fn) ? "number" : "number muted";
      return h(
        "td",
        { class: look, "data-label": name },
        (format ?? grouped)(value(fn)),
        change !== 0 && h("span", { class: "last" }, ` ${signed(change)}`),
      );
    });
    return h("tr", {}, h("td", {}, linkTo(fn), fn.hasDetail && !live && h("span", { class: "tag" }, "detail")), cells);
  }

  function draw() {
    const matching = overview.functions.filter((fn) => matchesSearch(fn, search.value));
    matching.sort((a, b) => (ascending ? 1 : -1) * (column.value(a) - column.value(b)));
    body.replaceChildren(...matching.slice(0, limit).map(row));
    headings.forEach(
      (heading, index) =>
        (heading.ariaSort = columns[index] !== column ? null : ascending ? "ascending" : "descending"),
    );
    more.hidden = matching.length <= limit;
    status.textContent = ` ${grouped(Math.min(limit, matching.length))} of ${grouped(matching.length)} shown`;
  }

  function update() {
    draw();
    const rows = limit > ROWS_AT_ONCE ? limit : undefined;
    remember({ q: search.value, sort: column.name, up: ascending ? 1 : undefined, rows, at: "functions" });
  }

  draw();
  const detailed = counted(overview.functions.filter((fn) => fn.hasDetail).length, "function");
  const why =
    overview.budget === null
      ? "as chosen with --function"
      : `those with most ${overview.profile ? "heat, " : ""}spills, misses and code, within a budget of ${counted(overview.budget, "IR instruction")}`;
  const flag = (/** @type {string} */ text) => h("code", { class: "unbroken" }, text);
  const element = section(
    "Functions",
    note(
      !live && [
        `This page holds detail for ${detailed}: ${why}. `,
        flag("--function=NAME"),
        " picks others, and ",
        flag("--serve"),
        " has all. ",
      ],
      "“Moved” is the share of instructions that the scheduler moved.",
    ),
    h("p", {}, search, status),
    h("table", { class: "functions" }, h("thead", {}, h("tr", {}, h("th", {}, "Function"), headings)), body),
    more,
  );
  element.id = "functions";
  return element;
}
