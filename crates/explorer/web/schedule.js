// One region's schedule: the order before and after, register pressure, and a stepper through the picks.

/** @import { Detail, FunctionSummary, Pick, Pressure, Queue, Route, Schedule } from "./types.js" */
import { pressureChart } from "./charts.js";
import { bestMatch, linkTo, overview, tightest } from "./data.js";
import { costOfInsts, costsOf } from "./costs.js";
import { counted, h, largest, longTable, note, picker, reveal, section, svg } from "./dom.js";
import { legend } from "./graph.js";
import { keysOf } from "./lines.js";
import { inWords } from "./reasons.js";
import { indexIn, navigate, remember, selectionOf } from "./route.js";
import { valueIn } from "./values.js";

const [ORDER_ROW, JOIN_WIDTH] = [18, 70];

/** @param {Schedule} schedule */
const movedIn = (schedule) => schedule.result.order.filter((node, place) => node !== place).length;

/** @param {Schedule} schedule */
function regionName(schedule) {
  const { block, phase, texts } = schedule.region;
  const excess = tightest(schedule)?.excess ?? 0;
  return `bb.${block}, ${phase}: ${texts.length} instructions, ${movedIn(schedule)} moved${excess > 0 ? `, ${excess} over the limit` : ""}`;
}

/** The index of the region that has most of these IR instructions. @param {Detail} detail @param {number[]} insts */
export const regionOf = (detail, insts) =>
  bestMatch(
    detail.regions.map(({ region }) => region.insts),
    insts,
  );

/** The hottest region, or else the one with most to show. @param {Detail} detail */
function likeliestRegion(detail) {
  const score = (/** @type {Schedule} */ schedule) =>
    costsOf(detail).insts.size > 0
      ? costOfInsts(detail, schedule.region.insts)
      : Math.max(0, tightest(schedule)?.excess ?? 0) + movedIn(schedule);
  const scores = detail.regions.map(score);
  return scores.indexOf(largest(scores));
}

/** @param {FunctionSummary} fn @param {Detail} detail @param {Route} route */
export function scheduleView(fn, detail, route) {
  if (detail.regions.length === 0) {
    return h(
      "main",
      { class: "document" },
      section(
        "No schedule",
        note("The scheduler runs from -O1, on regions of at least two instructions. It did not run here."),
      ),
    );
  }
  const selection = selectionOf(route);
  const chosen = indexIn(route.region, detail.regions.length) ?? regionOf(detail, selection) ?? likeliestRegion(detail);
  const schedule = detail.regions[chosen];
  const { region, picks, result } = schedule;
  const pickOf = (/** @type {number} */ node) => picks.findIndex(([picked]) => picked === node);
  const asked = pickOf(region.insts.findIndex((inst) => selection.includes(inst)));
  let step = indexIn(route.pick, picks.length) ?? Math.max(0, asked);

  const orders = drawOrders(detail, schedule, (node) => show(pickOf(node)));
  const slider = h("input", {
    type: "range",
    min: 0,
    max: picks.length - 1,
    "aria-label": "Pick",
    input: () => show(slider.valueAsNumber),
  });
  const [count, explanation] = [h("span", { role: "status" }), h("div")];
  const stepper = h(
    "p",
    { class: "toolbar stepper" },
    h("button", { click: () => show(step - 1) }, "← Previous"),
    h("button", { click: () => show(step + 1) }, "Next →"),
    slider,
    count,
  );

  /** @param {number} index */
  function show(index) {
    const pick = picks[index];
    if (!pick) return;
    if (index !== step) remember({ region: chosen, pick: index, inst: keysOf(region.insts[pick[0]]).join() });
    [step, slider.value, count.textContent] = [index, String(index), `Pick ${index + 1} of ${picks.length}`];
    orders.mark(pick);
    const place = result.order.indexOf(pick[0]);
    const sets = result.pressure.filter((set) => largest([...set.before, ...set.after]) > 0);
    explanation.replaceChildren(
      explainPick(fn, detail, schedule, pick),
      ...sets.map((set) => explainPressure(fn, detail, set, place)),
    );
  }

  show(step);
  const added = detail.regionSpills.find((it) => it.region === region.region);
  const followed = `Allocation then added ${counted(added?.spills ?? 0, "spill")} and ${counted(added?.reloads ?? 0, "reload")} here.`;
  const facts = `Estimated cycles: ${result.cycles_before} before, ${result.cycles_after} after. ${region.phase === "pre-RA" ? followed : ""}`;
  return h(
    "main",
    { class: "workbench" },
    h(
      "p",
      { class: "toolbar" },
      picker("Region", detail.regions.map(regionName), chosen, (index) =>
        navigate({ region: index, pick: undefined, inst: undefined }),
      ),
      !overview.isLog && h("span", {}, facts),
      selection.length > 0 && asked < 0 && h("span", {}, "The selection has no instruction here."),
      region.keepsOrder && " A rehearsal did not lower the pressure, so the picks follow the source order.",
    ),
    h(
      "div",
      { class: "panes" },
      h(
        "div",
        { class: "pane wide" },
        h("h2", { class: "orders" }, h("span", {}, "Before"), h("span"), h("span", {}, "After")),
        orders.element,
      ),
      h("div", { class: "pane" }, h("h2", {}, "Picks"), stepper, h("div", { class: "prose" }, explanation)),
    ),
  );
}

/**
 * The two orders, with a line from each instruction's old place to its new one.
 * @param {Detail} detail
 * @param {Schedule} schedule
 * @param {(node: number) => void} choose
 */
function drawOrders(detail, { region, result }, choose) {
  const column = (/** @type {number[]} */ order) =>
    order.map((node) => {
      const text = detail.texts[region.texts[node]];
      return h(
        "div",
        { class: "line", title: text, click: () => choose(node) },
        h("span", { class: "gutter" }, node),
        text,
      );
    });
  const [before, after] = [column([...region.texts.keys()]), column(result.order)];
  const joins = result.order.map((node, place) => {
    const [from, to] = [node, place].map((row) => (row + 0.5) * ORDER_ROW);
    return svg("path", {
      class: node === place ? "edge faint" : "edge",
      d: `M0,${from}C${JOIN_WIDTH / 2},${from} ${JOIN_WIDTH / 2},${to} ${JOIN_WIDTH},${to}`,
    });
  });
  const picture = svg("svg", { width: JOIN_WIDTH, height: ORDER_ROW * before.length }, joins);
  const element = h("div", { class: "lines orders" }, h("div", {}, before), picture, h("div", {}, after));

  /** @param {Pick} pick */
  function mark([winner, , , runnerUp]) {
    result.order.forEach((node, place) => {
      for (const part of [before[node], after[place], joins[place]]) {
        part.classList.toggle("marked", node === winner);
        part.classList.toggle("runner-up", node === runnerUp);
      }
    });
    requestAnimationFrame(() => reveal(element, after[result.order.indexOf(winner)]));
  }
  return { element, mark };
}

/** @param {FunctionSummary} fn @param {Detail} detail @param {Schedule} schedule @param {Pick} pick */
function explainPick(fn, detail, { region }, [winner, fromTop, reason, runnerUp, figure, top, bottom]) {
  const line = (/** @type {number} */ node, remark = "") => {
    const look = node === winner ? "marked" : node === runnerUp ? "runner-up" : "";
    const badge = remark || (look && (node === winner ? "winner" : "runner-up"));
    return h(
      "div",
      { class: `line wrapped ${look}` },
      h("span", { class: "gutter" }, node),
      badge && h("span", { class: "badge" }, badge),
      detail.texts[region.texts[node]],
    );
  };
  const queue = (/** @type {string} */ name, /** @type {Queue | null} */ it) => [
    h(
      "h3",
      {},
      `${name} queue: `,
      it ? `${it[0].length} ready, ${it[1].length} pending` : "not used in this direction",
    ),
    ...(it?.[0] ?? []).map((node) => line(node)),
    ...(it?.[1] ?? []).map(([node, why]) => line(node, `pending: ${why}`)),
  ];
  const inst = region.insts[winner];
  const contest = runnerUp === null ? "was picked" : `beat ${runnerUp}`;
  const why = overview.isLog && reason === "NOCAND" ? "for a reason that was not read" : `because ${inWords(reason)}`;
  const sentence = `Instruction ${winner} ${contest} for the ${fromTop ? "highest" : "lowest"} free place, ${why} `;
  return h(
    "div",
    { class: "pick" },
    h(
      "p",
      {},
      sentence,
      h("code", {}, `(${[reason, figure].filter(Boolean).join(", ")})`),
      ". ",
      inst >= 0 && linkTo(fn, { view: "code", inst }, "See its IR."),
    ),
    h(
      "div",
      { class: "queues", tabindex: 0, role: "group", "aria-label": "Queues" },
      queue("Top", top),
      queue("Bottom", bottom),
    ),
  );
}

/** @param {FunctionSummary} fn @param {Detail} detail @param {Pressure} set @param {number} place */
function explainPressure(fn, detail, set, place) {
  const peak = largest(set.after);
  const row = (/** @type {string} */ name) => [
    h("span", { class: "unbroken" }, name),
    valueIn(fn, detail, Number(name.slice(1))),
  ];
  const unnamed = peak - set.live_at_peak.length;
  return h(
    "div",
    {},
    h(
      "h3",
      {},
      `${set.set} registers in use: peak ${overview.isLog ? "" : `${largest(set.before)} before, `}${peak} after`,
    ),
    legend([
      ...(overview.isLog ? [] : [/** @type {[string, string]} */ (["before", "before"])]),
      ["after", "after"],
      ["limit", `limit of ${set.limit}`],
    ]),
    pressureChart(set, place),
    !overview.isLog &&
      h(
        "div",
        { class: "live-values" },
        h("h3", {}, "Live at the peak"),
        set.live_at_peak.length > 0 && longTable(["Register", "What it holds"], set.live_at_peak, row, 20),
        unnamed > 0 &&
          note(`Not listed: ${counted(unnamed, "value that only passes", "values that only pass")} through.`),
      ),
  );
}
