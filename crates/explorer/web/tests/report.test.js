// Clicks through reports in Chromium. LIMPID names the binary; `cargo xtask test` sets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "limpid-"));
const limpid = (...words) => execFileSync(process.env.LIMPID, words, { cwd: folder, stdio: "pipe" });
const address = (name) => pathToFileURL(join(folder, name)).href;
const grouped = (value = 0) => value.toLocaleString("en-US");
const counters = {};
const faults = [];
let browser, page;

before(async () => {
  const sample = fileURLToPath(new URL("sample.c", import.meta.url));
  for (const level of ["O0", "O2"]) {
    const module = `${level}.bc`;
    execFileSync("clang-22", [`-${level}`, "-g", "-emit-llvm", "-c", sample, "-o", module], { cwd: folder });
    limpid("explain", module, `-${level}`, "-o", `${level}.html`);
    limpid("llc", module, `-${level}`, "-filetype=null", "-stats-json", `-info-output-file=${level}.json`);
    counters[level] = JSON.parse(readFileSync(join(folder, `${level}.json`), "utf8"));
  }
  limpid("explain", "O2.bc", "--function=scaled", "-o", "chosen.html");
  const optimized = fileURLToPath(new URL("optimized.c", import.meta.url));
  const raw = ["-O2", "-g", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", optimized, "-o", "raw.bc"];
  execFileSync("clang-22", raw, { cwd: folder });
  limpid("explain", "raw.bc", "-optimize", "-o", "optimized.html");
  limpid("diff", "O2.bc", "--before", "-O0", "--after", "-O2", "-o", "diff.html");

  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`requested ${request.url()}`));
});

afterEach(() => assert.deepEqual(faults.splice(0), []));

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

async function open(name, fragment = "") {
  await page.goto("about:blank");
  await page.goto(address(name) + fragment);
}

const link = (name) => page.getByRole("link", { name, exact: true }).first();
const tile = (label) => page.locator(".tiles > div", { has: page.getByText(label, { exact: true }) }).locator("dd");
const marked = (pane) => page.getByRole("group", { name: pane, exact: true }).locator(".marked").allTextContents();

test("the overview's figures are those of -stats-json", async () => {
  const tiles = {
    Functions: "asm-printer.NumFunctions",
    "Code bytes": "asm-printer.NumCodeBytes",
    Misses: "isel.NumFastIselFailures",
    Spills: "regalloc.NumSpills",
    Reloads: "regalloc.NumReloads",
  };
  for (const level of ["O0", "O2"]) {
    await open(`${level}.html`);
    for (const [label, name] of Object.entries(tiles))
      assert.equal(await tile(label).textContent(), grouped(counters[level][name]));
    const rows = await page
      .locator("#counters tbody tr")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].slice(0, 2).map((cell) => cell.textContent)));
    assert.deepEqual(
      rows,
      Object.entries(counters[level]).map(([name, value]) => [name, grouped(value)]),
    );
  }
});

test("functions can be searched and sorted, and the link keeps both", async () => {
  await open("O2.html");
  const names = () => page.locator(".functions tbody a").allTextContents();
  assert.equal((await names())[0], "crowded");
  await page.getByRole("button", { name: "Code bytes" }).click();
  await page.keyboard.press("/");
  await page.keyboard.type("ded");
  assert.deepEqual(await names(), ["divided", "crowded"]);
  await page.reload();
  assert.deepEqual(await names(), ["divided", "crowded"]);
});

test("three clicks lead from the findings to the pressure behind a spill", async () => {
  await open("O2.html");
  await page.locator(".findings li", { hasText: "spills most" }).getByRole("link").click();
  await page.locator("li", { hasText: "More values are live" }).getByRole("link").click();
  await page.getByText(/^Pick 1 of/).waitFor();
  await page.getByRole("button", { name: "Next" }).click();
  await page.reload();
  await page.getByText(/^Pick 2 of/).waitFor();
  assert.match(await page.locator(".pick p").textContent(), /because \w+/);
  assert.equal(await page.locator(".queues .marked").first().locator(".badge").textContent(), "winner");
  assert.match(await page.getByText("Live at the peak").first().textContent(), /%\d+/);
  assert.ok((await page.locator("svg.pressure").count()) > 0);
});

test("a line shows what it came from and what it became, by mouse and by keyboard", async () => {
  await open("O2.html", "#f=scaled&view=code");
  await page.getByRole("group", { name: "IR", exact: true }).getByText("= add").click();
  assert.match((await marked("Source")).join(), /return x \* 8 \+ y/);
  assert.match((await marked("Machine IR")).join(), /LEA/);
  assert.match((await marked("Assembly")).join(), /lea/);
  await page.keyboard.press("ArrowDown");
  await page.getByLabel("Machine IR after").selectOption({ index: 5 });
  await page.reload();
  assert.match((await marked("Assembly")).join(), /ret/);
});

test("the assembly is what llc prints", async () => {
  await open("O2.html", "#f=crowded&view=code");
  const mnemonics = (lines) =>
    lines.flatMap((line) => /^\s*(?:\{\w+\} |\.byte.*#\s*)?([a-z]+)(?:\s|$)/.exec(line)?.[1] ?? []);
  const shown = await page.getByRole("group", { name: "Assembly" }).locator(".line").allTextContents();
  const printed = /^crowded:(.*?)\.cfi_endproc/ms.exec(limpid("llc", "-O2", "O2.bc", "-o", "-").toString())[1];
  assert.deepEqual(mnemonics(shown), mnemonics(printed.split("\n")));
});

test("the control-flow graph shows the loop", async () => {
  await open("O2.html", "#f=crowded");
  await link("Control flow").click();
  await page.locator(".node.depth-1", { hasText: "loop" }).first().press("Enter");
  await page.getByText("loop header, depth 1").waitFor();
  assert.ok((await page.locator(".edge.back").count()) > 0);
});

test("a DAG steps through its stages, and names the rule", async () => {
  await open("O2.html", "#f=scaled&view=dag");
  await page.locator(".node", { hasText: "shl" }).click();
  await page.getByText(/is from/).waitFor();
  await page.getByRole("button", { name: "Selected" }).click();
  assert.ok(await page.locator(".line.changed", { hasText: "LEA" }).locator(".badge").textContent());
  assert.ok((await page.locator(".node.changed").count()) > 0);
});

test("a miss leads to its instruction and to its DAG", async () => {
  await open("O0.html");
  await page.getByRole("link", { name: /missed the fast tier/ }).click();
  await page.getByRole("link", { name: /udiv <4 x i32>/ }).click();
  await page.locator(".marked .badge", { hasText: "miss: " }).waitFor();
  assert.match((await marked("Assembly")).join(), /div/);
  await link("Its DAG").click();
  await page.locator(".node", { hasText: "udiv" }).waitFor();
});

test("every view of every function opens, and names stay text", async () => {
  for (const name of ["O0.html", "O2.html"]) {
    await open(name);
    const targets = await page.locator(".functions tbody a").evaluateAll((links) => links.map((it) => it.hash));
    assert.equal(targets.length, 4);
    for (const target of targets) {
      await open(name, target);
      for (const view of ["Code", "Control flow", "DAG", "Schedule", "Summary", "Misses"]) {
        await link(view).click();
        await page.locator("[aria-current]", { hasText: view }).waitFor();
      }
    }
    await link("Overview").click();
    await link("</script><img src=x onerror=alert(1)><!--").waitFor();
    assert.equal(await page.locator("img").count(), 0);
  }
});

test("the page says which functions it holds, and survives a damaged link", async () => {
  await open("chosen.html");
  await page.getByText("detail for 1 function: as chosen").waitFor();
  await link("crowded").click();
  await page.getByText("--function=crowded").waitFor();
  for (const view of ["code", "flow", "dag", "schedule", "none"]) {
    await open("O2.html", `#f=crowded&view=${view}&inst=99999&block=-1&stage=x&region=1e9&pick=0.5`);
    await page.locator("main").waitFor();
  }
});

test("there is a light and a dark look", async () => {
  await open("O2.html");
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "Light / dark" }).click();
  assert.notEqual(await background(), light);
});

test("a comparison shows assembly side by side", async () => {
  await open("diff.html");
  await page.getByText("asm-printer.NumCodeBytes").first().waitFor();
  assert.ok((await page.locator(".pairs .removed").count()) > 0 && (await page.locator(".pairs .added").count()) > 0);
  assert.equal(await page.locator("img").count(), 0);
});

test("the optimizer's view shows each pass's work, and remarks under their source lines", async () => {
  const pane = (name) => page.getByRole("group", { name, exact: true });
  await open("O2.html", "#f=scaled");
  assert.equal(await link("Optimizer").count(), 0);
  await open("optimized.html", "#f=total");
  await link("Optimizer").click();
  await pane("Before").locator(".removed", { hasText: "alloca" }).first().waitFor();
  assert.doesNotMatch(await pane("After").textContent(), /alloca/);
  assert.match(await pane("Properties").textContent(), /StoreInstCount: 0 \(−2\)/);
  const lines = await pane("Remarks").locator(".line").allTextContents();
  assert.match(lines[lines.indexOf("8int first = squared(x);") + 1], /^inline: .*squared/);
  await pane("Remarks").locator(".passed", { hasText: "squared" }).click();
  await pane("Before").locator(".removed", { hasText: "@squared" }).waitFor();
  assert.match(await pane("After").locator(".changed").allTextContents().then(String), /mul nsw/);
  await open("optimized.html", "#f=total&view=optimizer&step=1");
  await page.getByRole("button", { name: "Earlier" }).click();
  await pane("After").getByText("alloca").first().waitFor();
});
