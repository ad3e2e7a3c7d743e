// A profile's costs, carried from the lines of assembly to what they came from.

/** @import { Detail } from "./types.js" */
import { blockOf, overview } from "./data.js";
import { cached } from "./dom.js";

/** A cost as a share of the whole run. @param {number} cost */
export function shareOfRun(cost) {
  const share = (100 * cost) / (overview.profile?.total || 1);
  return cost > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** @template K @param {Map<K, number>} sums @param {K | null | undefined} key @param {number} cost */
function charge(sums, key, cost) {
  if (cost && key !== null && key !== undefined) sums.set(key, (sums.get(key) ?? 0) + cost);
}

/** Each by its index, or a spilled register by its number. Only what has a cost is there. */
export const costsOf = cached((/** @type {Detail} */ detail) => {
  /** @type {Map<number, number>[]} */
  const [lines, insts, blocks, sourceLines, spills] = Array.from({ length: 5 }, () => new Map());
  // Copies for phis come from no instruction, and count for the block around them.
  let block = detail.blocks.length ? 0 : undefined;
  let unplaced = 0;
  detail.assembly.forEach(([, inst, look, cost], index) => {
    charge(lines, index, cost);
    charge(insts, inst, cost);
    unplaced += cost;
    block = blockOf(detail, inst) ?? block;
    if (inst !== null || look === "label" || index === detail.assembly.length - 1) {
      charge(blocks, block, unplaced);
      unplaced = 0;
    }
  });
  detail.source.forEach((line, index) =>
    line.insts.forEach((inst) => charge(sourceLines, index, insts.get(inst) ?? 0)),
  );
  for (const [line, register] of detail.spillCode) charge(spills, register, lines.get(line) ?? 0);
  return { lines, insts, blocks, sourceLines, spills };
});

/** @param {Map<number, number>} costs */
const totalOf = (costs) => [...costs.values()].reduce((sum, cost) => sum + cost, 0);

/** The key with the highest cost, and that cost. @param {Map<number, number>} costs */
export const hottestOf = (costs) => [...costs].sort((a, b) => b[1] - a[1]).at(0);

/** The cost of some IR instructions, which may repeat. @param {Detail} detail @param {number[]} insts */
export const costOfInsts = (detail, insts) =>
  [...new Set(insts)].reduce((sum, inst) => sum + (costsOf(detail).insts.get(inst) ?? 0), 0);

/** The end of a sentence about a function's spill code. A sample on it may be due to what ran before. @param {Detail} detail */
export function spillCostInWords(detail) {
  const share = shareOfRun(totalOf(costsOf(detail).spills));
  return overview.profile?.isExact
    ? ` takes ${share} of the run.`
    : ` gets ${share} of the samples, some of which may be due to the instruction before.`;
}
