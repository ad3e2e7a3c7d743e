// The control-flow graph of the IR, with its loops, beside the selected block.

/** @import { Detail, FunctionSummary, Route } from "./types.js" */
import { irLines } from "./code.js";
import { costsOf, hottestOf, shareOfRun } from "./costs.js";
import { bestMatch, blockOf } from "./data.js";
import { counted, h, picker } from "./dom.js";
import { drawGraph, legend } from "./graph.js";
import { linePane } from "./lines.js";
import { href, indexIn, navigate, remember, selectionOf } from "./route.js";

/** The blocks in reverse postorder, in which only a loop's edges lead back. @param {Detail} detail */
function forwardOrder(detail) {
  const [seen, finished] = [new Set([0]), /** @type {number[]} */ ([])];
  const stack = [{ block: 0, left: [...detail.blocks[0].successors] }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = top.left.pop();
    if (next === undefined) finished.push(stack.splice(-1)[0].block);
    else if (!seen.has(next)) stack.push({ block: next, left: [...detail.blocks[next].successors] });
    seen.add(next ?? 0);
  }
  return [...finished.reverse(), ...[...detail.blocks.keys()].filter((block) => !seen.has(block))];
}

/** @param {FunctionSummary} fn @param {Detail} detail @param {Route} route */
export function flowView(fn, detail, route) {
  const selection = selectionOf(route);
  const instsOf = (/** @type {number} */ block) =>
    detail.blocks[block].insts.map((_, index) => detail.blocks[block].first + index);
  const costs = costsOf(detail).blocks;
  const selected = bestMatch([...detail.blocks.keys()].map(instsOf), selection);
  const chosen = indexIn(route.block, detail.blocks.length) ?? selected ?? hottestOf(costs)?.[0] ?? 0;
  const choose = (/** @type {number} */ block) => navigate({ block, inst: undefined });
  const tally = (/** @type {(number | null)[]} */ insts) => {
    const counts = detail.blocks.map(() => 0);
    for (const block of insts.map((inst) => blockOf(detail, inst))) if (block !== undefined) counts[block] += 1;
    return counts;
  };
  const [misses, spills] = [
    tally(detail.misses.map(([inst]) => inst)),
    tally(detail.spills.map((spill) => spill.inst)),
  ];
  const order = forwardOrder(detail);
  const ranks = new Map(order.map((block, rank) => [block, rank]));
  const nodes = order.map((id) => {
    const { label, insts, depth, isHeader } = detail.blocks[id];
    const troubles = [
      misses[id] && counted(misses[id], "miss", "misses"),
      spills[id] && counted(spills[id], "spill/reload", "spills/reloads"),
    ].filter(Boolean);
    const lines = [
      [costs.has(id) && shareOfRun(costs.get(id) ?? 0), `%${label}`, isHeader && "↻ loop"].filter(Boolean).join(" "),
      troubles.join(", ") || counted(insts.length, "instruction"),
    ];
    return { id, lines, look: `depth-${Math.min(depth, 3)} ${troubles.length ? "trouble" : ""}` };
  });
  const edges = detail.blocks.flatMap((block, from) =>
    [...new Set(block.successors)].map((to) => ({
      from,
      to,
      look: (ranks.get(to) ?? 0) <= (ranks.get(from) ?? 0) ? "back" : "",
    })),
  );
  const lines = linePane(`Block ${detail.blocks[chosen].label}`, irLines(detail, [detail.blocks[chosen]]), (line) => {
    lines.mark(line.keys, false);
    remember({ block: chosen, inst: line.keys.join(",") });
  });
  lines.mark(selection);
  const names = detail.blocks.map((block) =>
    block.isHeader ? `${block.label} (loop, depth ${block.depth})` : block.label,
  );
  return h(
    "main",
    { class: "workbench" },
    h(
      "p",
      { class: "toolbar" },
      picker("Block", names, chosen, choose),
      h("a", { href: href({ f: fn.name, view: "code", inst: instsOf(chosen).join(",") }) }, "See its code"),
      legend([
        ["depth-1", "in a loop"],
        ["depth-2", "in two"],
        ["depth-3", "in more"],
        ["back", "back edge"],
        ["trouble", "has misses, spills or reloads"],
      ]),
    ),
    h(
      "div",
      { class: "panes" },
      h("div", { class: "pane wide" }, h("h2", {}, "Control flow"), drawGraph(nodes, edges, chosen, choose)),
      lines.element,
    ),
  );
}
