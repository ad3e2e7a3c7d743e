// The data, which is embedded or else asked of the server, and the figures that several views derive from it.

/** @import { Detail, FunctionSummary, History, LiveFunction, LiveResult, Overview, Pressure, Route, Schedule } from "./types.js" */
import { cached, embedded, h, largest } from "./dom.js";
import { href } from "./route.js";

/** Null unless the page is served. */
export const live = /** @type {{flags: string} | null} */ (embedded("live"));

/** A served page has none until its first result. */
export let overview = /** @type {Overview} */ (embedded("overview"));

/** What a served page shows. @type {LiveResult | undefined} */
export let result;

/** What it showed before. @type {LiveResult | undefined} */
export let lastResult;

/** @param {LiveResult} next */
export function adopt(next) {
  if (next.run === result?.run) return;
  lastResult = result;
  result = next;
  overview = next.overview;
}

/** @param {string} question @param {Route} parameters @returns {Promise<unknown>} */
export async function ask(question, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`${question}?${query}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** A whole module, in the shape of one function. */
export const totalsOf = cached((/** @type {Overview} */ module) => ({
  counters: Object.fromEntries(module.counters.map(([name, value]) => [name, value])),
}));

/** @type {WeakMap<FunctionSummary, Detail | null>} */
const knownDetails = new WeakMap();

/** A served function gets the rest of its summary too. @param {FunctionSummary} fn @param {LiveResult} [owner] */
export async function detailOf(fn, owner = result) {
  if (!knownDetails.has(fn) && owner) {
    const answer = /** @type {LiveFunction} */ (await ask("function", { run: owner.run, name: fn.name }));
    knownDetails.set(Object.assign(fn, answer.summary), answer.detail);
  } else if (!knownDetails.has(fn)) {
    knownDetails.set(fn, /** @type {Detail | null} */ (embedded(`detail-${overview.functions.indexOf(fn)}`)));
  }
  return knownDetails.get(fn) ?? null;
}

export const historyOf = cached(async (/** @type {FunctionSummary} */ fn) => {
  const found = result
    ? ask("history", { run: result.run, name: fn.name })
    : embedded(`history-${overview.functions.indexOf(fn)}`);
  return /** @type {History | null} */ (await found);
});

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
export function linkTo(fn, route = {}, text = fn.title) {
  return h("a", { href: href({ f: fn.name, ...route }), title: text === fn.title && fn.fullName }, text);
}

/**
 * The index of the IR block that holds an instruction.
 * @param {Detail} detail
 * @param {number | null | undefined} inst
 */
export function blockOf(detail, inst) {
  let below = 0;
  for (let above = detail.blocks.length; below < above;) {
    const middle = (below + above) >> 1;
    if (detail.blocks[middle].first <= (inst ?? -1)) below = middle + 1;
    else above = middle;
  }
  return below > 0 ? below - 1 : undefined;
}

/** An instruction, or an argument. @param {Detail} detail @param {number | null | undefined} inst @returns {string | undefined} */
export function instructionText(detail, inst) {
  const block = detail.blocks[blockOf(detail, inst) ?? -1];
  return block ? block.insts[(inst ?? 0) - block.first] : detail.arguments[inst ?? -1];
}

const sourceByInst = cached(
  (/** @type {Detail} */ detail) => new Map(detail.source.flatMap((line) => line.insts.map((inst) => [inst, line]))),
);

/** @param {Detail} detail @param {number | null | undefined} inst */
export const sourceOf = (detail, inst) => sourceByInst(detail).get(inst ?? -1);

/**
 * The index of the group that has most of the selection, if any has some.
 * @param {number[][]} groups The IR instructions of each.
 * @param {number[]} selection
 */
export function bestMatch(groups, selection) {
  const wanted = new Set(selection);
  const counts = groups.map((insts) => new Set(insts.filter((inst) => wanted.has(inst))).size);
  return largest(counts) > 0 ? counts.indexOf(largest(counts)) : undefined;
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
