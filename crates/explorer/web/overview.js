// The first view: findings, charts, and a table of every function.

/** @import { FunctionSummary, Route } from "./types.js" */
import { bars, tiles } from "./charts.js";
import { codeBytes, family, fastCount, linkTo, missCount, movedCount, overview, rankedBy } from "./data.js";
import { reloadCount, scheduledCount, spillCount, totals } from "./data.js";
import { counted, grouped, h, milliseconds, note, percent, section, table } from "./dom.js";
import { href, remember } from "./route.js";

const ROWS_AT_ONCE = 100;

/** @type {{name: string, value: (fn: FunctionSummary) => number, format?: (value: number) => string}[]} */
const COLUMNS = [
  { name: "Code bytes", value: codeBytes },
  { name: "IR instructions", value: (fn) => fn.instructions },
  { name: "Compile time", value: (fn) => fn.seconds, format: milliseconds },
  { name: "Misses", value: missCount },
  { name: "Spills", value: spillCount },
  { name: "Reloads", value: reloadCount },
  { name: "Moved", value: (fn) => movedCount(fn) / (scheduledCount(fn) || 1), format: (share) => percent(share, 1) },
];

/** @param {Route} route */
export function overviewView(route) {
  const missed = missCount(totals) > 0;
  const seconds = overview.passes.reduce((sum, [, time]) => sum + time, 0);
  return h(
    "main",
    { class: "document" },
    section(
      "Findings",
      h(
        "ul",
        { class: "findings" },
        findings().map((parts) => h("li", {}, parts)),
      ),
    ),
    tiles([
      ["Functions", grouped(overview.functions.length)],
      ["Code bytes", grouped(codeBytes(totals))],
      ["Compile time", milliseconds(seconds)],
      ["Misses", grouped(missCount(totals))],
      ["Spills", grouped(spillCount(totals))],
      ["Reloads", grouped(reloadCount(totals))],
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
      section("Time by pass", bars(overview.passes, milliseconds)),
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
  let column = COLUMNS.find((it) => it.name === route.sort) ?? COLUMNS[0];
  let [ascending, limit] = [route.up === "1", ROWS_AT_ONCE];
  const search = h("input", {
    id: "search",
    type: "search",
    placeholder: "Search by name  ( / )",
    "aria-label": "Search by name",
    value: route.q,
    input: draw,
  });
  const [body, status] = [h("tbody"), h("span", { class: "muted", role: "status" })];
  const more = h("button", { click: () => draw((limit *= 4)) }, "Show more");
  const headings = COLUMNS.map((it) => {
    const sort = () => draw(([column, ascending] = [it, column === it && !ascending]));
    return h("th", { class: "number" }, h("button", { click: sort }, it.name));
  });

  /** @param {unknown} [change] Anything but nothing notes the state in the address. */
  function draw(change) {
    const query = search.value.trim().toLowerCase();
    const matching = overview.functions.filter((fn) => `${fn.title}\n${fn.name}`.toLowerCase().includes(query));
    matching.sort((a, b) => (ascending ? 1 : -1) * (column.value(a) - column.value(b)));
    const row = (/** @type {FunctionSummary} */ fn) => {
      const cells = COLUMNS.map(({ value, format }) =>
        h("td", { class: value(fn) ? "number" : "number muted" }, (format ?? grouped)(value(fn))),
      );
      return h("tr", {}, h("td", {}, linkTo(fn), fn.hasDetail && h("span", { class: "tag" }, "detail")), cells);
    };
    body.replaceChildren(...matching.slice(0, limit).map(row));
    headings.forEach(
      (heading, index) =>
        (heading.ariaSort = COLUMNS[index] !== column ? null : ascending ? "ascending" : "descending"),
    );
    more.hidden = matching.length <= limit;
    status.textContent = ` ${grouped(Math.min(limit, matching.length))} of ${grouped(matching.length)} shown`;
    if (change) remember({ q: search.value, sort: column.name, up: ascending ? 1 : undefined, at: "functions" });
  }

  draw();
  const detailed = counted(overview.functions.filter((fn) => fn.hasDetail).length, "function");
  const why =
    overview.budget === null
      ? "as chosen with --function"
      : `those with most spills, misses and code, within a budget of ${counted(overview.budget, "IR instruction")}. --function=NAME picks others`;
  const element = section(
    "Functions",
    note(
      `This page holds detail for ${detailed}: ${why}. “Moved” is the share of instructions that the scheduler moved.`,
    ),
    h("p", {}, search, status),
    h("table", { class: "functions" }, h("thead", {}, h("tr", {}, h("th", {}, "Function"), headings)), body),
    more,
  );
  element.id = "functions";
  return element;
}
