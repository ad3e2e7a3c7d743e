// One function in figures, with the reasons for its spills and misses.

/** @import { Detail, FunctionSummary } from "./types.js" */
import { tiles } from "./charts.js";
import { costOfInsts, costsOf, shareOfRun, spillCostInWords } from "./costs.js";
import { blockOf, codeBytes, instructionText, lastResult, linkTo, missCount, movedCount, overview } from "./data.js";
import { reloadCount, scheduledCount, spillCount, tightest } from "./data.js";
import { counted, grouped, h, longTable, milliseconds, note, percent, section, table } from "./dom.js";
import { logFigures, remarksSection } from "./log.js";
import { missLink } from "./misses.js";
import { valuesIn } from "./values.js";

/** A word that a POSIX shell takes as it is. @param {string} word */
const shellQuoted = (word) => (/^[\w=.,:@+/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {FunctionSummary} fn @param {Detail | null} detail */
export function summaryView(fn, detail) {
  const counters = Object.entries(fn.counters).map(([name, value]) => [name, value]);
  const properties = fn.properties.map((value, index) => [overview.propertyNames[index], value]);
  const earlier = lastResult?.overview.functions.find((it) => it.name === fn.name);
  /** @type {(label: string, of: (fn: FunctionSummary) => number, format?: (value: number) => string) => import("./charts.js").Figure} */
  const figure = (label, of, format) => [label, of(fn), earlier && of(earlier), format];
  const misses = detail?.blocks.length
    ? detail.misses.map(([inst, cause]) => ({ inst, cause, text: instructionText(detail, inst) ?? "" }))
    : fn.misses;
  return h(
    "main",
    { class: "document" },
    tiles(
      overview.isLog
        ? logFigures(fn, earlier)
        : [
            ...(fn.heat
              ? [/** @type {import("./charts.js").Figure} */ (["Run time", fn.heat, undefined, shareOfRun])]
              : []),
            figure("Code bytes", codeBytes),
            figure("IR instructions", (it) => it.instructions),
            figure("Compile time", (it) => it.seconds, milliseconds),
            figure("Misses", missCount),
            figure("Spills", spillCount),
            figure("Reloads", reloadCount),
            figure(
              "Moved",
              (it) => movedCount(it) / (scheduledCount(it) || 1),
              (share) => percent(share, 1),
            ),
          ],
    ),
    !detail &&
      section(
        "No detail in this page",
        h(
          "p",
          {},
          "To see this function's code, run again with --serve, or with ",
          h("code", { id: "hint" }, `--function=${shellQuoted(fn.name)}`),
        ),
      ),
    detail && detail.spills.length > 0 && whyItSpills(fn, detail),
    misses.length > 0 &&
      section(
        "What missed the fast tier",
        misses.length < missCount(fn) &&
          note(`${grouped(misses.length)} of ${grouped(missCount(fn))} are listed: the first of each cause.`),
        longTable(
          ["Instruction", "Cause"],
          misses,
          (miss) => [missLink(fn, miss), h("span", { class: "unbroken" }, miss.cause)],
          50,
        ),
      ),
    remarksSection(fn),
    fn.title !== fn.name &&
      section(
        "Name",
        h("p", { class: "name" }, h("code", { id: "full-name" }, fn.fullName ?? fn.title)),
        h("p", { class: "name muted" }, "Symbol: ", h("code", {}, fn.name)),
      ),
    h(
      "div",
      { class: "columns" },
      section("Counters", table(["Counter", "Value"], counters)),
      properties.length > 0 && section("Properties", table(["Property", "Value"], properties)),
    ),
  );
}

/** @param {FunctionSummary} fn @param {Detail} detail */
function whyItSpills(fn, detail) {
  const peaks = detail.regions.flatMap((schedule, index) => {
    const worst = tightest(schedule);
    return worst && worst.excess > 0
      ? [{ ...worst, index, block: schedule.region.block, cost: costOfInsts(detail, schedule.region.insts) }]
      : [];
  });
  peaks.sort((a, b) => b.cost - a.cost || b.excess - a.excess);
  const calls = detail.blocks
    .flatMap((block) => block.insts)
    .filter((text) => /\b(call|invoke) /.test(text) && !text.includes("@llvm.")).length;
  const inLoops = detail.spills.filter((spill) => detail.blocks[blockOf(detail, spill.inst) ?? -1]?.depth).length;
  const regionLink = (/** @type {{index: number, block: number}} */ peak) =>
    linkTo(fn, { view: "schedule", region: peak.index }, `bb.${peak.block}`);
  const reasons = [
    peaks.length > 0 && [
      `More values are live at once than there are registers, in ${counted(peaks.length, "region")}. The ${peaks[0].cost ? "hottest" : "worst"} is in `,
      regionLink(peaks[0]),
      `, which needs ${peaks[0].peak} ${peaks[0].set.set} registers and has ${peaks[0].set.limit}.`,
    ],
    calls > 0 && [
      `It makes ${counted(calls, "call")}. A value that lives across a call needs one of the few registers that calls preserve, or a stack slot.`,
    ],
    peaks.length + calls === 0 && [
      "No scheduled region is over its limit, so the cause is values that live across blocks, or instructions that need particular registers.",
    ],
    [`${grouped(inLoops)} of its ${grouped(detail.spills.length)} spills and reloads are inside loops.`],
    costsOf(detail).lines.size > 0 && ["Its spill code", spillCostInWords(detail)],
  ];
  return section(
    "Why it spills",
    h(
      "ul",
      { class: "findings" },
      reasons.map((parts) => parts && h("li", {}, parts)),
    ),
    h("h3", {}, costsOf(detail).spills.size ? "The values that cost most" : "The values that move most"),
    spilledValues(fn, detail),
    peaks.length > 0 && [
      h(
        "h3",
        {},
        peaks[0].cost ? "The hottest regions that are over their limit" : "The regions that are most over their limit",
      ),
      longTable(["Region in", "Registers", "Peak", "Limit"], peaks, (it) => [
        regionLink(it),
        it.set.set,
        it.peak,
        it.set.limit,
      ]),
    ],
  );
}

/** @param {FunctionSummary} fn @param {Detail} detail */
function spilledValues(fn, detail) {
  const costs = costsOf(detail).spills;
  /** @type {Map<number, {register: number, cost: number, spill: number, reload: number}>} */
  const values = new Map();
  for (const { register, kind } of detail.spills) {
    const value = values.get(register) ?? { register, cost: costs.get(register) ?? 0, spill: 0, reload: 0 };
    value[kind] += 1;
    values.set(register, value);
  }
  const ranked = [...values.values()].sort((a, b) => b.cost - a.cost || b.spill + b.reload - a.spill - a.reload);
  const headings = ["Register", ...(costs.size ? ["Cost"] : []), "Spills", "Reloads"];
  const element = longTable(headings, ranked, ({ register, cost, spill, reload }) => [
    [`%${register}: `, valuesIn(fn, detail, register)],
    ...(costs.size ? [h("div", { class: "number" }, shareOfRun(cost))] : []),
    spill,
    reload,
  ]);
  element.id = "spilled";
  return element;
}
