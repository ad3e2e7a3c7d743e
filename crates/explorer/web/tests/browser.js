// What the tests share: a folder to run limpid in, and a page in each of the browsers, widths and looks.
//
// LIMPID names the binary. SETTINGS is a pattern that picks among the settings, such as `firefox 1280`, or `.` for all.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, describe, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const folder = mkdtempSync(join(tmpdir(), "limpid-"));
export const run = (program, ...words) => execFileSync(program, words, { cwd: folder, stdio: "pipe" }).toString();
export const limpid = (...words) => run(process.env.LIMPID, ...words);
export const fixture = (name) => fileURLToPath(new URL(name, import.meta.url));

export function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

/** Makes a module of a C or C++ file, with debug info. */
export const emit = (source, module, ...flags) =>
  run("clang-22", "-g", "-emit-llvm", "-c", ...flags, source, "-o", module);

const ALL_SETTINGS = ["chromium", "firefox"].flatMap((name) =>
  [390, 1280].flatMap((width) => ["light", "dark"].map((look) => ({ name, width, look }))),
);
const SETTINGS = ALL_SETTINGS.filter((it) =>
  new RegExp(process.env.SETTINGS ?? "chromium 390 dark").test(Object.values(it).join(" ")),
);
assert.ok(SETTINGS.length > 0, "SETTINGS matches no setting");

function launch({ name, look }) {
  const found = (variable, program) => process.env[variable] ?? run("which", program).trim();
  // Chromium's sandbox does not start for root.
  const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  if (name === "chromium") return puppeteer.launch({ executablePath: found("CHROMIUM", "chromium"), args });
  const extraPrefsFirefox = { "layout.css.prefers-color-scheme.content-override": look === "dark" ? 0 : 1 };
  return puppeteer.launch({ browser: "firefox", executablePath: found("FIREFOX", "firefox-esr"), extraPrefsFirefox });
}

/** A page, driven as its reader would. Each step waits until the view is drawn. */
class Reader {
  faults = [];

  static async start(setting) {
    const reader = Object.assign(new Reader(), setting, { browser: await launch(setting) });
    const page = (reader.page = await reader.browser.newPage());
    page.setDefaultTimeout(60_000);
    await page.setViewport({ width: setting.width, height: 850 });
    if (setting.name === "chromium")
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: setting.look }]);
    page.on("pageerror", (error) => reader.faults.push(error.stack));
    page.on(
      "console",
      (message) => /Content.Security.Policy/.test(message.text()) && reader.faults.push(message.text()),
    );
    return reader;
  }

  /** Also checks that nothing makes the page wider than its window. */
  async settle() {
    await this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    await this.page.waitForSelector('#app:not([aria-busy="true"]) main');
    const excess = await this.page.$$eval("html, main", (all) =>
      Math.max(...all.map((it) => it.scrollWidth - it.clientWidth)),
    );
    assert.ok(excess <= 1, `${this.page.url()} is ${excess} px too wide`);
  }

  /** A file in the folder or a server's address, with a fragment. */
  async open(target, fragment = "") {
    await this.page.goto("about:blank");
    await this.page.goto((target.startsWith("http:") ? target : pathToFileURL(join(folder, target)).href) + fragment);
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** The first element whose text is `wanted` or matches it, once there is one. */
  find(selector, wanted = /(?:)/) {
    const matching = (selector, text, pattern) =>
      [...document.querySelectorAll(selector)].find((it) =>
        pattern ? new RegExp(text).test(it.textContent) : it.textContent === text,
      );
    return this.page.waitForFunction(
      matching,
      { polling: 50 },
      selector,
      wanted.source ?? wanted,
      wanted instanceof RegExp,
    );
  }

  async click(selector, wanted) {
    await (
      await this.find(selector, wanted)
    ).evaluate((it) => it.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true })));
    await this.settle();
  }

  follow = (wanted) => this.click("a", wanted);
  texts = (selector) => this.page.$$eval(selector, (all) => all.map((it) => it.textContent));
  text = async (selector) => (await this.texts(selector)).join("\n");
  lines = (pane, look = "") => this.texts(`[aria-label="${pane}"] .line${look}`);

  async tile(label) {
    const tile = await this.find(".tiles dt", label);
    return tile.evaluate((it) => [...it.parentElement.querySelectorAll("dd")].map((dd) => dd.textContent).join(", "));
  }
}

/** Declares tests that each get a `Reader`. `declare` is called for each setting. */
export function inEverySetting(declare) {
  for (const setting of SETTINGS) {
    describe(`${setting.name}, ${setting.width} px, ${setting.look}`, () => {
      let reader;
      after(() => reader?.browser.close());
      declare((title, body) =>
        test(title, async () => {
          reader ??= await Reader.start(setting);
          await body(reader);
          assert.deepEqual(reader.faults.splice(0), []);
        }),
      );
    });
  }
}

process.on("exit", () => rmSync(folder, { recursive: true }));
