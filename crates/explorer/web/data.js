// The embedded data, and the figures that several views derive from it.

/** @import { Detail, FunctionSummary, Overview, Pressure, Route, Schedule } from "./types.js" */
import { clipped, h, largest } from "./dom.js";
import { href } from "./route.js";

/** @param {string} id @returns {unknown} */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

export const overview = /** @type {Overview} */ (embedded("overview"));

/** The whole module, in the shape of one function. */
export const totals = { counters: Object.fromEntries(overview.counters.map(([name, value]) => [name, value])) };

/** @type {Map<FunctionSummary, Detail | null>} */
const parsedDetails = new Map();

/** @param {FunctionSummary} fn */
export function detailOf(fn) {
  if (!parsedDetails.has(fn)) {
    parsedDetails.set(fn, /** @type {Detail | null} */ (embedded(`detail-${overview.functions.indexOf(fn)}`)));
  }
  return parsedDetails.get(fn) ?? null;
}

/** @typedef {{counters: FunctionSummary["counters"]}} Counted */

/** @param {string} name @returns {(of: Counted) => number} */
const counter = (name) => (of) => of.counters[name] ?? 0;

export const codeBytes = counter("asm-printer.NumCodeBytes");
export const missCount = counter("isel.NumFastIselFailures");
export const fastCount = counter("isel.NumFastIselSuccess");
export const spillCount = counter("regalloc.NumSpills");
export const reloadCount = counter("regalloc.NumReloads");
export const scheduledCount = counter("machine-scheduler.NumInstrsScheduledPreRA");

/** @param {Counted} of */
export const movedCount = (of) => scheduledCount(of) - counter("machine-scheduler.NumInstrsInSourceOrderPreRA")(of);

/**
 * The counters whose names start with `prefix`, without it, largest first.
 * @param {Counted} of
 * @param {string} prefix
 * @returns {[string, number][]}
 */
export function family(of, prefix) {
  const members = Object.entries(of.counters).filter(([name]) => name.startsWith(prefix) && !name.endsWith("Failures"));
  return members
    .map(([name, value]) => /** @type {[string, number]} */ ([name.slice(prefix.length), value ?? 0]))
    .sort((a, b) => b[1] - a[1]);
}

/**
 * The functions for which `measure` is not zero, largest first.
 * @param {(fn: FunctionSummary) => number} measure
 */
export const rankedBy = (measure) =>
  overview.functions.filter((fn) => measure(fn) > 0).sort((a, b) => measure(b) - measure(a));

/** @param {FunctionSummary} fn @param {Route} route @param {string} text */
export function linkTo(fn, route = {}, text = clipped(fn.title, 110)) {
  return h("a", { href: href({ f: fn.name, ...route }), title: text === fn.title ? undefined : fn.title }, text);
}

/**
 * The index of the IR block that holds an instruction.
 * @param {Detail} detail
 * @param {number | null | undefined} inst
 */
export function blockOf(detail, inst) {
  const index = detail.blocks.findLastIndex((block) => block.first <= (inst ?? -1));
  return index < 0 ? undefined : index;
}

/** @param {Detail} detail @param {number | null | undefined} inst */
export function instructionText(detail, inst) {
  const block = detail.blocks[blockOf(detail, inst) ?? -1];
  return block?.insts[(inst ?? 0) - block.first];
}

/** @type {Map<Detail, Map<string, number>>} */
const knownDefinitions = new Map();

/**
 * The IR instruction whose value a virtual register first holds, if there is one.
 * @param {Detail} detail
 * @param {string} register As in `%5`.
 */
export function definitionOf(detail, register) {
  const definitions = knownDefinitions.get(detail) ?? new Map();
  if (!knownDefinitions.has(detail)) {
    for (const block of detail.passes.flatMap((pass) => pass.blocks)) {
      for (let at = 1; at < block.length; at += 2) {
        const defined = /^%\d+(?=:)/.exec(detail.texts[block[at]])?.[0];
        if (defined && block[at + 1] >= 0 && !definitions.has(defined)) definitions.set(defined, block[at + 1]);
      }
    }
    knownDefinitions.set(detail, definitions);
  }
  return /** @type {number | undefined} */ (definitions.get(register));
}

/**
 * The pressure set that is furthest over its limit, or nearest to it, after scheduling.
 * @param {Schedule} schedule
 */
export function tightest(schedule) {
  const peaks = schedule.result.pressure.map((/** @type {Pressure} */ set) => {
    const peak = largest(set.after);
    return { set, peak, excess: peak - set.limit };
  });
  return peaks.sort((a, b) => b.excess - a.excess).at(0);
}
