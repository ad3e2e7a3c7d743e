// One function in figures, with the reasons for its spills and misses.

/** @import { Detail, FunctionSummary } from "./types.js" */
import { tiles } from "./charts.js";
import { blockOf, codeBytes, definitionOf, instructionText, linkTo, missCount, movedCount, overview } from "./data.js";
import { reloadCount, scheduledCount, spillCount, tightest } from "./data.js";
import { clipped, counted, grouped, h, milliseconds, note, percent, section, table } from "./dom.js";
import { missLink } from "./misses.js";

const MOST_ROWS = 8;

/** @param {FunctionSummary} fn @param {Detail | null} detail */
export function summaryView(fn, detail) {
  const counters = Object.entries(fn.counters).map(([name, value]) => [name, value]);
  const properties = overview.propertyNames.map((name, index) => [name, fn.properties[index]]);
  return h(
    "main",
    { class: "document" },
    tiles([
      ["Code bytes", grouped(codeBytes(fn))],
      ["IR instructions", grouped(fn.instructions)],
      ["Compile time", milliseconds(fn.seconds)],
      ["Misses", grouped(missCount(fn))],
      ["Spills", grouped(spillCount(fn))],
      ["Reloads", grouped(reloadCount(fn))],
      ["Moved", percent(movedCount(fn), scheduledCount(fn))],
    ]),
    !detail &&
      section(
        "No detail in this page",
        h("p", {}, "To see this function's code, run again with ", h("code", {}, `--function=${fn.name}`)),
      ),
    detail && detail.spills.length > 0 && whyItSpills(fn, detail),
    fn.misses.length > 0 &&
      section(
        "What missed the fast tier",
        table(
          ["Instruction", "Cause"],
          fn.misses.map((miss) => [missLink(fn, miss), miss.cause]),
        ),
      ),
    h(
      "div",
      { class: "columns" },
      section("Counters", table(["Counter", "Value"], counters)),
      section("Properties", table(["Property", "Value"], properties)),
    ),
    fn.title !== fn.name && note("Symbol: ", h("code", {}, fn.name)),
  );
}

/** @param {FunctionSummary} fn @param {Detail} detail */
function whyItSpills(fn, detail) {
  const peaks = detail.regions.flatMap((schedule, index) => {
    const worst = tightest(schedule);
    return worst && worst.excess > 0 ? [{ ...worst, index, block: schedule.region.block }] : [];
  });
  peaks.sort((a, b) => b.excess - a.excess);
  const calls = detail.blocks
    .flatMap((block) => block.insts)
    .filter((text) => /\b(call|invoke) /.test(text) && !text.includes("@llvm.")).length;
  const inLoops = detail.spills.filter((spill) => detail.blocks[blockOf(detail, spill.inst) ?? -1]?.depth).length;
  const regionLink = (/** @type {{index: number, block: number}} */ peak) =>
    linkTo(fn, { view: "schedule", region: peak.index }, `bb.${peak.block}`);
  const reasons = [
    peaks.length > 0 && [
      `More values are live at once than there are registers, in ${counted(peaks.length, "region")}. The worst is in `,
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
  ];
  const regions = peaks.slice(0, MOST_ROWS).map((peak) => [regionLink(peak), peak.set.set, peak.peak, peak.set.limit]);
  return section(
    "Why it spills",
    h(
      "ul",
      { class: "findings" },
      reasons.map((parts) => parts && h("li", {}, parts)),
    ),
    h("h3", {}, "The values that move most"),
    table(["Virtual register", "Spills", "Reloads", "The value, in the IR"], spilledValues(fn, detail)),
    regions.length > 0 && [
      h("h3", {}, "The regions that are most over their limit"),
      table(["Region in", "Registers", "Peak", "Limit"], regions),
    ],
  );
}

/** @param {FunctionSummary} fn @param {Detail} detail */
function spilledValues(fn, detail) {
  /** @type {Map<string, {spill: number, reload: number}>} */
  const values = new Map();
  for (const { register, kind } of detail.spills) {
    const value = values.get(`%${register}`) ?? { spill: 0, reload: 0 };
    value[kind] += 1;
    values.set(`%${register}`, value);
  }
  const most = [...values].sort(([, a], [, b]) => b.spill + b.reload - a.spill - a.reload).slice(0, MOST_ROWS);
  return most.map(([register, { spill, reload }]) => {
    const inst = definitionOf(detail, register);
    const text = instructionText(detail, inst);
    return [
      register,
      spill,
      reload,
      text ? h("code", {}, linkTo(fn, { view: "code", inst }, clipped(text, 110))) : "an argument or a constant",
    ];
  });
}
