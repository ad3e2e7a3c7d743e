// One block's selection DAG, stage by stage: a drawing beside the sorted text.

/** @import { Detail, FunctionSummary, Route, Stage } from "./types.js" */
import { bestMatch, instructionText, linkTo } from "./data.js";
import { cached, clipped, counted, h, note, picker, section } from "./dom.js";
import { drawGraph, legend } from "./graph.js";
import { linePane } from "./lines.js";
import { indexIn, navigate, selectionOf } from "./route.js";

/** @type {Record<string, string | undefined>} */
const STAGE_MEANINGS = {
  Initial: "The block as it was built from the IR.",
  "Optimized lowered": "After the first round of combines.",
  "Type-legalized": "Every value now has a type that fits a register.",
  "Vector-legalized": "Vector operations that the target lacks have been rewritten.",
  Legalized: "Every operation is now one that the target has.",
  Selected: "Rules have turned operations into machine instructions.",
};

/** @param {Detail} detail @param {Stage[]} stages @param {number} step */
function nodesOf(detail, stages, step) {
  const numbers = stages.slice(0, step + 1).findLast((stage) => stage.nodes)?.nodes ?? [];
  const nodes = [];
  for (let at = 0; at < numbers.length; at += 5 + numbers[at + 4]) {
    const [id, text, inst, rule, count] = numbers.slice(at, at + 5);
    nodes.push({
      id,
      inst,
      text: detail.texts[text],
      rule: detail.texts[rule],
      operands: numbers.slice(at + 5, at + 5 + count),
    });
  }
  return nodes;
}

const instsByDag = cached((/** @type {Detail} */ detail) =>
  detail.dags.map((dag) => nodesOf(detail, dag.stages, 0).map((node) => node.inst)),
);

/** The index of the DAG that has most of these IR instructions. @param {Detail} detail @param {number[]} insts */
export const dagOf = (detail, insts) => bestMatch(instsByDag(detail), insts);

/** Whether a node only carries a value to other blocks, or orders effects. @param {{text: string}} node */
const isPlumbing = (node) => / = (CopyToReg|CopyFromReg|TokenFactor|callseq_\w+)\b/.test(node.text);

/** Selection numbers the nodes afresh, so one without operands is known by its text alone. */
const identity = (/** @type {{text: string, operands: number[]}} */ node) =>
  node.operands.length ? node.text : node.text.replace(/^t\d+/, "");

/** What a node's box says: `add`, and `t7: i32` with any constants. @param {string} text */
function boxLines(text) {
  const [, result = "", operation = text, operands = ""] = /^(.*?) = ([^\s<]+)(.*)$/.exec(text) ?? [];
  const leaves = [
    ...operands.matchAll(/(?:Constant(?:FP)?|Address|FrameIndex):\w+<(?:ptr )?([^>]*)>|Register:\w+ ([%$]\w+)/g),
  ];
  return [[operation, ...leaves.slice(0, 2).map((match) => match[1] ?? match[2])].join(" "), result];
}

/** @param {FunctionSummary} fn @param {Detail} detail @param {Route} route */
export function dagView(fn, detail, route) {
  if (detail.dags.length === 0) {
    return h(
      "main",
      { class: "document" },
      section(
        "No DAG",
        note("The fast tier selected this whole function. With -O2 or -fast-isel=false, every block has a DAG."),
      ),
    );
  }
  const selection = selectionOf(route);
  const chosen = indexIn(route.block, detail.dags.length) ?? dagOf(detail, selection) ?? 0;
  const { stages } = detail.dags[chosen];
  const step = indexIn(route.stage, stages.length) ?? 0;
  const nodes = nodesOf(detail, stages, step);
  const earlier = step > 0 && new Set(nodesOf(detail, stages, step - 1).map(identity));
  const changed = new Set(nodes.filter((node) => earlier && !earlier.has(identity(node))));
  const combines = new Map(stages[step].combines.map(([rule, , , replacement]) => [replacement, rule]));
  const picked = nodes.find((node) => node.id === indexIn(route.node));
  const related = picked ? [picked] : nodes.filter((node) => selection.includes(node.inst));
  const focus = related.findLast((node) => !isPlumbing(node)) ?? related.at(-1);
  const choose = (/** @type {number} */ id) =>
    navigate({ block: chosen, node: id, inst: nodes.find((node) => node.id === id && node.inst >= 0)?.inst });

  const look = (/** @type {(typeof nodes)[number]} */ node) => (changed.has(node) ? "changed" : "");
  const boxes = nodes.map((node) => ({
    id: node.id,
    lines: boxLines(node.text),
    look: `${look(node)} ${related.includes(node) ? "related" : ""}`,
  }));
  const edges = nodes.flatMap((node) =>
    node.operands.map((operand) => ({ from: operand >> 1, to: node.id, look: operand & 1 ? "chain" : "" })),
  );
  const lines = nodes.map((node) => ({
    text: node.text,
    keys: [node.id],
    look: `wrapped ${look(node)}`,
    badge: (node.rule ?? combines.get(node.id))?.replace(/^/, "rule: "),
  }));
  const fired = stages[step].combines.map(([rule, node, op, replacement]) => ({
    text: `t${node} (${op}) became t${replacement}`,
    keys: [replacement],
    badge: rule,
  }));
  const text = linePane(
    "Sorted text",
    [
      ...lines,
      ...(fired.length ? [{ text: "Combines since the last stage:", keys: [], look: "label" }] : []),
      ...fired,
    ],
    (line) => line.keys.forEach(choose),
  );
  text.mark(related.map((node) => node.id));

  const names = detail.dags.map(({ number, name, miss }) =>
    miss === null ? `bb.${number} ${name}` : `miss: ${clipped(instructionText(detail, miss) ?? "", 50)}`,
  );
  const steps = stages.map((stage, index) =>
    h(
      "button",
      {
        id: `stage-${index}`,
        "aria-pressed": String(index === step),
        class: stage.nodes ? undefined : "muted",
        title: stage.nodes ? undefined : "This stage changed nothing",
        click: () => navigate({ block: chosen, stage: index, node: undefined }),
      },
      detail.texts[stage.name],
    ),
  );
  const origin = instructionText(detail, focus?.inst);
  return h(
    "main",
    { class: "workbench" },
    h(
      "p",
      { class: "toolbar" },
      picker("Block", names, chosen, (block) => navigate({ block, node: undefined, inst: undefined })),
      h("span", { class: "steps" }, steps),
    ),
    h(
      "p",
      { class: "toolbar", role: "status" },
      h(
        "span",
        {},
        STAGE_MEANINGS[detail.texts[stages[step].name]] ?? "After more combines.",
        earlier && ` ${counted(changed.size, "node")} of ${nodes.length} changed.`,
      ),
      selection.length > 0 && !focus && h("span", {}, "The selection has no node here."),
      origin &&
        h(
          "span",
          {},
          `t${focus?.id} is from `,
          h("code", {}, linkTo(fn, { view: "code", inst: focus?.inst }, clipped(origin, 70))),
        ),
      legend([
        ["changed", "new or changed"],
        ["value", "value"],
        ["chain", "order of effects"],
      ]),
    ),
    h(
      "div",
      { class: "panes" },
      h(
        "div",
        { class: "pane" },
        h("h2", {}, "Graph: operands above their users"),
        drawGraph(boxes, edges, focus?.id, choose),
      ),
      text.element,
    ),
  );
}
