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
  history.replaceState(null, "", href({ ...currentRoute(), ...change }));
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
