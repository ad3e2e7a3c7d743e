// The shapes of the JSON that the Rust side embeds or serves. This module holds only types, and is not part of the page.

/**
 * @typedef {object} Overview
 * @property {string} input
 * @property {string} flags
 * @property {boolean} isLog Whether the input is a log of LLVM's, and no module.
 * @property {string} version
 * @property {number | null} budget The IR instructions that could get detail, or null if the user chose the functions.
 * @property {[name: string, value: number, description: string][]} counters
 * @property {[pass: string, seconds: number][]} passes
 * @property {string[]} propertyNames
 * @property {FunctionSummary[]} functions
 * @property {{text: string, lines: string[]}[]} notices
 * @property {{unit: string, total: number, isExact: boolean} | null} profile `total` is the cost of the whole run.
 */

/**
 * @typedef {object} Named
 * @property {string} name The symbol.
 * @property {string} title A short name that no other function has.
 * @property {string} [fullName] The name as its source spells it, if that is not the title.
 */

/** @typedef {Named & FunctionFigures} FunctionSummary */

/** @typedef {{run: number, version: string, overview: Overview}} LiveResult */

/** @typedef {{summary: Partial<FunctionFigures>, detail: Detail}} LiveFunction */

/**
 * A served overview has only a few of the counters, and no properties.
 * @typedef {object} FunctionFigures
 * @property {number} instructions
 * @property {number} seconds
 * @property {Record<string, number | undefined>} counters
 * @property {number[]} properties In the order of `propertyNames`.
 * @property {{inst: number, cause: string, text: string}[]} misses The first few of each cause.
 * @property {number} heat Its cost in the profile.
 * @property {boolean} hasHistory
 * @property {boolean} hasDetail
 * @property {string[]} remarks Those of a log.
 */

/**
 * An `inst` is the index of an IR instruction. In flat lists of numbers, a text is an index into `texts`, and -1 is none.
 * @typedef {object} Detail
 * @property {string[]} texts
 * @property {string[]} arguments The first instructions.
 * @property {IrBlock[]} blocks
 * @property {{file: string, line: number, text: string | null, missing: string | null, insts: number[]}[]} source A line has its text, or why that is missing.
 * @property {[text: string, inst: number | null, look: "" | "label" | "padding", cost: number][]} assembly
 * @property {[line: number, register: number, isStore: boolean][]} spillCode The lines of assembly that use a spill slot.
 * @property {[register: number, role: Role, inst: number | null, definition: number][]} registers Before coalescing.
 * @property {[register: number, members: number[]][]} webs What a register stands for after it, the most telling first.
 * @property {[inst: number, cause: string][]} misses
 * @property {{kind: "spill" | "reload", block: number, register: number, inst: number | null}[]} spills
 * @property {{region: number, spills: number, reloads: number}[]} regionSpills What allocation added to each region.
 * @property {BlockDags[]} dags
 * @property {{name: string, blocks: number[][]}[]} passes A block is its heading, then a text and an inst for each line.
 * @property {Schedule[]} regions
 */

/** @typedef {"value" | "part" | "induction" | "temporary" | "constant"} Role */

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

/** @typedef {{before: string, after: string, counters: Change[], functions: FunctionChange[], notices: Overview["notices"]}} Comparison */

/** @typedef {[counter: string, before: number, after: number]} Change */

/** @typedef {Named & {counters: Change[], listings: Pairs[], partsAt: string | null}} FunctionChange */

/**
 * Two listings side by side. A null row stands for lines that are the same. A server sends the rows on request.
 * @typedef {{title: string, rows: ([differs: boolean, before: string | null, after: string | null] | null)[] | null}} Pairs
 */

/** @typedef {Record<string, string | number | undefined>} Route */

export {};
