// What the overview and a function's summary show of a log of LLVM's, which has other figures than a module.

/** @import { Figure } from "./charts.js" */
/** @import { Counted } from "./data.js" */
/** @import { FunctionSummary } from "./types.js" */
import { bars } from "./charts.js";
import { family, linkTo, missCount, movedCount, overview, rankedBy, reloadCount } from "./data.js";
import { scheduledCount, spillCount, totalsOf } from "./data.js";
import { counted, grouped, h, longTable, percent, section } from "./dom.js";
import { href } from "./route.js";

/** @param {string} name @returns {(of: Counted) => number} */
const logged = (name) => (of) => of.counters[`log.${name}`] ?? 0;

const machineCount = logged("NumMachineInstrs");

/** @type {{name: string, value: (of: Counted & {instructions?: number}) => number, format?: (value: number) => string}[]} */
const LOG_MEASURES = [
  { name: "Machine instructions", value: machineCount },
  { name: "IR instructions", value: (of) => of.instructions ?? 0 },
  { name: "DAGs", value: logged("NumDAGs") },
  { name: "Regions", value: logged("NumRegions") },
  { name: "Picks", value: logged("NumPicks") },
  { name: "Moved", value: (of) => movedCount(of) / (scheduledCount(of) || 1), format: (share) => percent(share, 1) },
  { name: "Misses", value: missCount },
  { name: "Spills", value: spillCount },
  { name: "Reloads", value: reloadCount },
  { name: "Remarks", value: logged("NumRemarks") },
];

/** A log that has nothing on a measure does not say that it is zero, so such a column is left out. */
export function logColumns() {
  const known = LOG_MEASURES.filter(({ value }) => overview.functions.some(value));
  return known.length > 0 ? known : LOG_MEASURES.slice(-1);
}

/** @param {Counted} of @param {Counted | undefined} earlier @returns {Figure[]} */
export const logFigures = (of, earlier) =>
  LOG_MEASURES.filter(({ value }) => value(of)).map(({ name, value, format }) => [
    name,
    value(of),
    earlier && value(earlier),
    format,
  ]);

/** @returns {(Node | string)[][]} */
export function logFindings() {
  const totals = totalsOf(overview);
  const most = (/** @type {(fn: FunctionSummary) => number} */ measure) => rankedBy(measure).slice(0, 1);
  const link = (/** @type {FunctionSummary} */ fn, /** @type {string} */ view) =>
    linkTo(fn, { view: fn.hasDetail ? view : undefined });
  const found = [
    ...most(spillCount).map((fn) => [
      linkTo(fn),
      ` spills most: ${counted(spillCount(fn), "store")} to spill slots, and ${counted(reloadCount(fn), "load")}.`,
    ]),
    ...most(machineCount).map((fn) => [
      link(fn, "code"),
      ` is the largest function, with ${counted(machineCount(fn), "machine instruction")}.`,
    ]),
    ...most(logged("NumDAGs")).map((fn) => [link(fn, "dag"), ` has most DAGs: ${grouped(logged("NumDAGs")(fn))}.`]),
    ...most(movedCount).map((fn) => [
      `Before allocation, the scheduler moved ${percent(movedCount(totals), scheduledCount(totals))} of the instructions that it looked at, and most in `,
      link(fn, "schedule"),
      ".",
    ]),
    ...most(missCount).map((fn) => [
      h("a", { href: href({ view: "misses" }) }, "FastISel missed instructions"),
      ", most of all in ",
      linkTo(fn),
      ".",
    ]),
    ...most(logged("NumRemarks")).map((fn) => [linkTo(fn), ` has most remarks: ${grouped(logged("NumRemarks")(fn))}.`]),
  ];
  return found.length > 0 ? found : [["The log has no more than the figures below."]];
}

/** The scheduler's reasons, which LLVM counts as `NumStallPreRA` and the like. */
export function logCharts() {
  const counters = family(totalsOf(overview), "machine-scheduler.Num");
  return ["Pre", "Post"].map((phase) => {
    const rows = counters.flatMap(([name, value]) => {
      const reason = new RegExp(`^(?!Instrs|(?:Top|Bot)${phase}RA)(\\w+)${phase}RA$`).exec(name)?.[1];
      return reason ? [/** @type {[string, number]} */ ([reason, value])] : [];
    });
    return rows.length > 0 && section(`Picks by reason, ${phase.toLowerCase()}-RA`, bars(rows));
  });
}

/** @param {FunctionSummary} fn */
export const remarksSection = ({ remarks }) =>
  remarks.length > 0 &&
  section(
    "Remarks",
    longTable(["In the log's order"], remarks, (text) => [h("code", { class: "remark-text" }, text)], 20),
  );
