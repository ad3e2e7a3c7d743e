// All that a view shows is in the address's fragment, so any view can be shared as a link.

/** @import { Route } from "./types.js" */

/** @returns {Route} */
export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Route} route */
export function href(route) {
  const pairs = Object.entries(route).filter(([, value]) => value !== undefined && value !== "");
  return `#${new URLSearchParams(pairs.map(([key, value]) => [key, String(value)]))}`;
}

/**
 * Notes a change that the view has already drawn.
 * @param {Route} change
 */
export function remember(change) {
  history.replaceState(history.state, "", href({ ...currentRoute(), ...change }));
  dispatchEvent(new Event("remembered"));
}

/**
 * Draws the view again with a change.
 * @param {Route} change
 */
export function navigate(change) {
  location.hash = href({ ...currentRoute(), ...change });
}

/**
 * The route's value as an index below `count`, if it is one.
 * @param {Route[string]} value
 * @param {number} count
 */
export function indexIn(value, count = Infinity) {
  const index = Number(value ?? NaN);
  return Number.isInteger(index) && index >= 0 && index < count ? index : undefined;
}

/** The IR instructions that are selected. @param {Route} route */
export const selectionOf = (route) =>
  String(route.inst ?? "")
    .split(",")
    .flatMap((text) => (text ? (indexIn(text) ?? []) : []));

/** A wide window scrolls the view, and a narrow one the whole page. */
const scrollers = () => [document.querySelector("main"), document.scrollingElement];

/** Keeps the reader's place with this entry of the browser's history. */
export function notePlace() {
  history.replaceState({ tops: scrollers().map((it) => it?.scrollTop ?? 0) }, "");
}

/** Scrolls a view that has just been drawn to where the reader left it, or else to what the address names. */
export function restorePlace() {
  const tops = /** @type {{tops: number[]} | null} */ (history.state)?.tops;
  const { at } = currentRoute();
  if (tops) scrollers().forEach((it, index) => it?.scrollTo(0, tops[index]));
  else if (at) document.getElementById(String(at))?.scrollIntoView();
  else if (document.querySelector("main.document")) scrollTo(0, 0);
}

history.scrollRestoration = "manual";
addEventListener("click", (event) => event.target instanceof Element && event.target.closest("a") && notePlace(), true);
addEventListener("beforeunload", notePlace);
