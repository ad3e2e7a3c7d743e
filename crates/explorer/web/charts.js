// Bars, headline figures, and register pressure along a region.

/** @import { Pressure } from "./types.js" */
import { grouped, h, largest, svg } from "./dom.js";

const MOST_BARS = 12;

/**
 * @param {[label: string, value: number][]} rows Largest first.
 * @param {(value: number) => string} format
 * @param {(label: string) => string} [target] Where a label links to.
 */
export function bars(rows, format = grouped, target = undefined) {
  const rest = rows.slice(MOST_BARS);
  const most = largest(rows.map(([, value]) => value));
  const bar = (/** @type {Node | string} */ label, /** @type {number} */ value) => [
    h("span", {}, label),
    h("span", {}, h("span", { class: "bar", style: `width: ${Math.min(100, (100 * value) / most)}%` })),
    h("span", { class: "number" }, format(value)),
  ];
  const shown = rows
    .slice(0, MOST_BARS)
    .flatMap(([label, value]) => bar(target ? h("a", { href: target(label) }, label) : label, value));
  const others =
    rest.length > 0 &&
    bar(
      `${rest.length} others`,
      rest.reduce((sum, [, value]) => sum + value, 0),
    );
  return h("div", { class: "bars" }, shown, others);
}

/** @typedef {[label: string, value: number, last?: number, format?: (value: number) => string]} Figure */

/** A figure that differs from that of the last result shows both. @param {Figure[]} figures */
export function tiles(figures) {
  const tile = (/** @type {Figure} */ [label, value, last = value, format = grouped]) =>
    h(
      "div",
      {},
      h("dt", {}, label),
      h("dd", {}, format(value)),
      format(last) !== format(value) && h("dd", { class: "last" }, `was ${format(last)}`),
    );
  return h("dl", { class: "tiles" }, figures.map(tile));
}

/**
 * @param {Pressure} pressure
 * @param {number | undefined} position A place in the new order to mark.
 */
export function pressureChart(pressure, position) {
  const [width, height, left, top] = [440, 96, 28, 8];
  const most = largest([...pressure.before, ...pressure.after, pressure.limit]) + 1;
  const x = (/** @type {number} */ index) => left + ((width - left) * index) / Math.max(1, pressure.after.length);
  const y = (/** @type {number} */ units) => top + (height - top) * (1 - units / most);
  const steps = (/** @type {number[]} */ values, /** @type {string} */ look) =>
    svg("path", {
      class: look,
      d: values.map((units, index) => `${index ? "V" : `M${left},`}${y(units)}H${x(index + 1)}`).join(""),
    });
  const tick = (/** @type {number} */ units) =>
    svg("text", { x: left - 5, y: y(units) + 4, "text-anchor": "end" }, units);
  return svg(
    "svg",
    {
      class: "pressure",
      viewBox: `0 0 ${width} ${height + 18}`,
      role: "img",
      "aria-label": `Pressure of ${pressure.set}`,
    },
    position !== undefined &&
      svg("rect", { class: "cursor", x: x(position), y: 0, width: Math.max(2, x(1) - left), height }),
    svg("path", { class: "axis", d: `M${left},0V${height}H${width}` }),
    svg("path", { class: "limit", d: `M${left},${y(pressure.limit)}H${width}` }),
    [tick(0), tick(pressure.limit), most > 1.25 * pressure.limit + 1 && tick(most - 1)],
    steps(pressure.before, "before"),
    steps(pressure.after, "after"),
    svg("text", { x: left, y: height + 14 }, "first instruction"),
    svg("text", { x: width, y: height + 14, "text-anchor": "end" }, "last"),
  );
}
