// The shapes of the JSON that the Rust side embeds. This module holds only types, and is not part of the page.

/**
 * @typedef {object} Overview
 * @property {string} input
 * @property {string} flags
 * @property {string} version
 * @property {number | null} budget The IR instructions that could get detail, or null if the user chose the functions.
 * @property {[name: string, value: number, description: string][]} counters
 * @property {[pass: string, seconds: number][]} passes
 * @property {string[]} propertyNames
 * @property {FunctionSummary[]} functions
 */

/**
 * @typedef {object} FunctionSummary
 * @property {string} name The symbol.
 * @property {string} title The name as its source spells it.
 * @property {number} instructions
 * @property {number} seconds
 * @property {Record<string, number | undefined>} counters
 * @property {number[]} properties In the order of `propertyNames`.
 * @property {{inst: number, cause: string, text: string}[]} misses The first few.
 * @property {boolean} hasDetail
 */

/**
 * An `inst` is the index of an IR instruction. In flat lists of numbers, a text is an index into `texts`, and -1 is none.
 * @typedef {object} Detail
 * @property {string[]} texts
 * @property {IrBlock[]} blocks
 * @property {{file: string, line: number, text: string | null, missing: string | null, insts: number[]}[]} source A line has its text, or why that is missing.
 * @property {[text: string, inst: number | null, isLabel: boolean][]} assembly
 * @property {[inst: number, cause: string][]} misses
 * @property {{kind: "spill" | "reload", block: number, register: number, inst: number | null}[]} spills
 * @property {{region: number, spills: number, reloads: number}[]} regionSpills What allocation added to each region.
 * @property {BlockDags[]} dags
 * @property {{name: string, blocks: number[][]}[]} passes A block is its heading, then a text and an inst for each line.
 * @property {Schedule[]} regions
 * @property {History | null} history Null if the optimizer did not run on the function.
 */

/**
 * @typedef {object} History
 * @property {string[]} texts
 * @property {Step[]} steps The function as it came in, and after each pass that changed it.
 * @property {Remark[]} remarks
 * @property {number} remarksLeftOut
 */

/**
 * @typedef {object} Step
 * @property {string} pass
 * @property {number[] | null} lines Indices into `texts`, or null if there was no room.
 * @property {[index: number, value: number][]} properties Those that changed, by their place in `propertyNames`.
 */

/**
 * @typedef {object} Remark
 * @property {"passed" | "missed" | "analysis"} kind
 * @property {string} pass
 * @property {string} message
 * @property {number} step The first step that came after it.
 * @property {string | null} file
 * @property {number | null} line
 * @property {string | null} text The source line.
 * @property {string | null} missing Why it has no text.
 */

/**
 * @typedef {object} IrBlock
 * @property {string} label
 * @property {number[]} successors
 * @property {number} depth How many loops it is in.
 * @property {boolean} isHeader
 * @property {number} first The index of its first instruction.
 * @property {string[]} insts
 */

/**
 * @typedef {object} BlockDags
 * @property {number} number
 * @property {string} name
 * @property {number | null} miss The missed instruction that this block computes.
 * @property {Stage[]} stages
 */

/**
 * @typedef {object} Stage
 * @property {number} name
 * @property {number[] | null} nodes Null if the stage changed nothing. For each: id, text, inst, rule, a count of operands, and twice each one's id, plus 1 for a chain.
 * @property {[rule: string, node: number, op: string, replacement: number][]} combines
 */

/**
 * @typedef {object} Schedule
 * @property {{phase: string, region: number, block: number, keepsOrder: boolean, texts: number[], insts: number[]}} region A text and an inst for each node.
 * @property {Pick[]} picks
 * @property {{order: number[], cycles_before: number, cycles_after: number, pressure: Pressure[]}} result
 */

/**
 * A queue is null at an end from which the scheduler does not pick.
 * @typedef {[node: number, fromTop: boolean, reason: string, runnerUp: number | null, detail: string | null,
 *   top: Queue | null, bottom: Queue | null]} Pick
 */

/** @typedef {[available: number[], pending: [node: number, why: string][]]} Queue */

/** @typedef {{set: string, limit: number, before: number[], after: number[], live_at_peak: string[]}} Pressure */

/** @typedef {Record<string, string | number | undefined>} Route */

export {};
