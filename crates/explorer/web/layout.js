// Places a directed graph in layers, top to bottom. An edge that skips layers gets a narrow slot in each.

/** @typedef {{width: number, x: number, layer: number, above: Slot[], below: Slot[]}} Slot */

const SLOT_GAP = 14;

/**
 * @param {number[]} widths The nodes, in an order in which every edge leads forward.
 * @param {[from: number, to: number][]} edges
 * @returns {{nodes: Slot[], paths: Slot[][], width: number, layers: number}} A slot's `x` is its middle.
 */
export function layOut(widths, edges) {
  /** @type {(width: number, layer: number) => Slot} */
  const slot = (width, layer) => ({ width, x: 0, layer, above: [], below: [] });
  const nodes = widths.map((width) => slot(width, 0));
  const ordered = edges.toSorted((a, b) => a[0] - b[0]);
  for (const [from, to] of ordered) nodes[to].layer = Math.max(nodes[to].layer, nodes[from].layer + 1);
  // A node that nothing leads to sinks to just above its first user, which keeps its edges short.
  const entered = new Set(edges.map(([, to]) => to));
  /** @type {Map<number, number>} */
  const lowest = new Map();
  for (const [from, to] of edges) lowest.set(from, Math.min(lowest.get(from) ?? Infinity, nodes[to].layer - 1));
  for (const [node, layer] of lowest) if (!entered.has(node)) nodes[node].layer = layer;

  /** @type {Slot[][]} */
  const layers = [];
  for (const node of nodes) (layers[node.layer] ??= []).push(node);
  const paths = edges.map(([from, to]) => {
    const path = [nodes[from]];
    for (let layer = nodes[from].layer + 1; layer < nodes[to].layer; layer++) {
      path.push(slot(0, layer));
      (layers[layer] ??= []).push(path[path.length - 1]);
    }
    path.push(nodes[to]);
    path.slice(1).forEach((lower, index) => {
      lower.above.push(path[index]);
      path[index].below.push(lower);
    });
    return path;
  });

  layers.forEach((layer) => settle(layer, () => []));
  for (let round = 0; round < 4; round++) {
    layers.forEach((layer) => settle(layer, (it) => it.above));
    layers.toReversed().forEach((layer) => layer && settle(layer, (it) => it.below));
  }
  layers.forEach((layer) => settle(layer, (it) => [...it.above, ...it.below]));
  const all = layers.flat();
  const left = all.reduce((least, it) => Math.min(least, it.x - it.width / 2), Infinity);
  for (const it of all) it.x -= left;
  return {
    nodes,
    paths,
    width: all.reduce((most, it) => Math.max(most, it.x + it.width / 2), 0),
    layers: layers.length,
  };
}

/**
 * Moves each slot towards the middle of its neighbours. Slots that would overlap move as one run.
 * @param {Slot[]} layer
 * @param {(slot: Slot) => Slot[]} neighbours
 */
function settle(layer, neighbours) {
  for (const it of layer) {
    const others = neighbours(it);
    if (others.length) it.x = others.reduce((sum, other) => sum + other.x, 0) / others.length;
  }
  layer.sort((a, b) => a.x - b.x);
  /** @type {{slots: Slot[], width: number, left: number}[]} */
  const runs = [];
  for (const it of layer) {
    let run = { slots: [it], width: it.width + SLOT_GAP, left: it.x - (it.width + SLOT_GAP) / 2 };
    for (let last = runs.at(-1); last && last.left + last.width > run.left; last = runs.at(-1)) {
      const slots = last.slots.concat(run.slots);
      const left = (last.left * last.slots.length + (run.left - last.width) * run.slots.length) / slots.length;
      run = { slots, width: last.width + run.width, left };
      runs.pop();
    }
    runs.push(run);
  }
  for (const run of runs) {
    for (const it of run.slots) {
      it.x = run.left + (it.width + SLOT_GAP) / 2;
      run.left += it.width + SLOT_GAP;
    }
  }
}
