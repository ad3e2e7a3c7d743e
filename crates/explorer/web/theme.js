// The choice between the light and the dark look, which the browser keeps for every report.

import { h } from "./dom.js";

const THEME_KEY = "limpid-theme";

/** A browser may deny a page its storage. @template T @param {() => T} use */
export function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function toggleTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  withStorage(() => localStorage.setItem(THEME_KEY, style.colorScheme));
}

export const themeButton = () => h("button", { id: "theme", click: toggleTheme }, "Light / dark");

document.documentElement.style.colorScheme = withStorage(() => localStorage.getItem(THEME_KEY)) ?? "";
