// Draws a control-flow graph or a DAG. Of a large one, it draws the part around the node in focus.

import { clipped, counted, grouped, h, largest, note, reveal, svg } from "./dom.js";
import { layOut } from "./layout.js";

/** @typedef {{id: number, lines: string[], look: string}} GraphNode */
/** @typedef {{from: number, to: number, look: string}} GraphEdge */

const MOST_NODES = 120;
const [LETTER_WIDTH, NODE_HEIGHT, LAYER_HEIGHT, MARGIN] = [6.7, 36, 66, 30];

/**
 * @param {GraphNode[]} nodes An edge against their order is drawn as leading back.
 * @param {GraphEdge[]} edges
 * @param {number | undefined} focus
 * @param {(id: number) => void} pick
 */
export function drawGraph(nodes, edges, focus, pick) {
  const kept = neighbourhood(nodes, edges, focus ?? nodes[0]?.id);
  const shown = nodes
    .filter((node) => kept.has(node.id))
    .map((node) => ({ ...node, lines: node.lines.map((it) => clipped(it, 30)) }));
  const indices = new Map(shown.map((node, index) => [node.id, index]));
  const ends = edges.map((edge) => ({
    look: edge.look,
    from: indices.get(edge.from) ?? -1,
    to: indices.get(edge.to) ?? -1,
  }));
  const inner = ends.filter((edge) => edge.from >= 0 && edge.to >= 0);
  const plain = inner.filter((edge) => edge.from !== edge.to);
  const widths = shown.map((node) => 18 + LETTER_WIDTH * largest(node.lines.map((line) => line.length)));
  const placed = layOut(
    widths,
    plain.map(({ from, to }) => [Math.min(from, to), Math.max(from, to)]),
  );

  const curves = placed.paths.map((path, index) => {
    const { from, to, look } = plain[index];
    // A way back runs beside the way there.
    const shift = from > to ? 14 : 0;
    const pieces = path.slice(1).map((slot, step) => {
      const [x0, x1, y] = [path[step].x + shift, slot.x + shift, slot.layer * LAYER_HEIGHT];
      const [y0, middle] = [y - LAYER_HEIGHT + NODE_HEIGHT, y - (LAYER_HEIGHT - NODE_HEIGHT) / 2];
      return `${step ? "L" : "M"}${x0},${y0}C${x0},${middle} ${x1},${middle} ${x1},${y - 5}V${y}`;
    });
    const touches = [from, to].some((end) => shown[end].id === focus) ? "near" : "";
    return svg("path", {
      class: `edge ${look} ${touches}`,
      d: pieces.join(""),
      [from > to ? "marker-start" : "marker-end"]: "url(#arrow)",
    });
  });
  const selfLoops = inner
    .filter((edge) => edge.from === edge.to)
    .map(({ from, look }) => {
      const { x, width, layer } = placed.nodes[from];
      return svg("path", {
        class: `edge ${look}`,
        d: `M${x + width / 2},${layer * LAYER_HEIGHT + 28}c26,6 26,-26 0,-20`,
        "marker-end": "url(#arrow)",
      });
    });
  const boxes = shown.map((node, index) => {
    const { x, width, layer } = placed.nodes[index];
    const attributes = {
      id: `node-${node.id}`,
      class: `node ${node.look} ${node.id === focus ? "marked" : ""}`,
      transform: `translate(${x},${layer * LAYER_HEIGHT})`,
      tabindex: 0,
      role: "button",
      click: () => pick(node.id),
      keydown: (/** @type {Event} */ event) => event instanceof KeyboardEvent && event.key === "Enter" && pick(node.id),
    };
    const lines = node.lines.map((line, row) =>
      svg("text", { y: 15 + 14 * row, class: row ? "minor" : undefined }, line),
    );
    return svg("g", attributes, svg("rect", { x: -width / 2, width, height: NODE_HEIGHT, rx: 5 }), lines);
  });

  const [width, height] = [placed.width + 2 * MARGIN, placed.layers * LAYER_HEIGHT + MARGIN];
  const arrow = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 7,
    markerHeight: 7,
    markerUnits: "userSpaceOnUse",
  };
  const marker = svg("marker", { ...arrow, orient: "auto-start-reverse" }, svg("path", { d: "M0,0L8,4L0,8z" }));
  const picture = svg(
    "svg",
    { width, height, viewBox: `${-MARGIN} ${-MARGIN / 2} ${width} ${height}` },
    marker,
    curves,
    selfLoops,
    boxes,
  );
  const canvas = h("div", { class: "graph" }, picture);
  requestAnimationFrame(() => {
    const target = canvas.querySelector(".marked") ?? boxes[0];
    if (target) reveal(canvas, target, true);
  });
  const partial = `Showing the ${grouped(shown.length)} of ${counted(nodes.length, "node")} nearest the selection. Select another to move.`;
  return [shown.length < nodes.length && note(partial), canvas];
}

/** @param {GraphNode[]} nodes @param {GraphEdge[]} edges @param {number} centre */
function neighbourhood(nodes, edges, centre) {
  if (nodes.length <= MOST_NODES) return new Set(nodes.map((node) => node.id));
  const neighbours = new Map(nodes.map((node) => [node.id, /** @type {number[]} */ ([])]));
  for (const { from, to } of edges) {
    neighbours.get(from)?.push(to);
    neighbours.get(to)?.push(from);
  }
  const kept = new Set([centre]);
  for (const id of kept) {
    // A hub, such as an interpreter's dispatch, would fill the picture by itself.
    for (const other of neighbours.get(id)?.slice(0, id === centre ? 24 : 5) ?? [])
      if (kept.size < MOST_NODES) kept.add(other);
  }
  return kept;
}

/** @param {[look: string, meaning: string][]} entries */
export function legend(entries) {
  return h(
    "span",
    { class: "legend" },
    entries.map(([look, meaning]) => h("span", {}, h("i", { class: look }), meaning)),
  );
}
