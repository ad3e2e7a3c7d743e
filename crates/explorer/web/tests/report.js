// The offline report.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { emit, fixture, folder, limpid, run, write } from "./browser.js";

const grouped = (value = 0) => value.toLocaleString("en-US");
const counters = {};
for (const level of ["O0", "O2"]) {
  emit(fixture("sample.c"), `${level}.bc`, `-${level}`);
  limpid("explain", `${level}.bc`, `-${level}`, "-o", `${level}.html`);
  limpid("llc", `${level}.bc`, `-${level}`, "-filetype=null", "-stats-json", `-info-output-file=${level}.json`);
  counters[level] = JSON.parse(readFileSync(join(folder, `${level}.json`), "utf8"));
}
limpid("explain", "O2.bc", "--function=scaled", "-o", "chosen.html");
emit(fixture("optimized.c"), "raw.bc", "-O2", "-Xclang", "-disable-llvm-passes");
limpid("explain", "raw.bc", "-optimize", "-o", "optimized.html");
emit(fixture("names.cpp"), "names.bc", "-O1", "-std=c++20");
limpid("explain", "names.bc", "-o", "names.html");

write("left/util.h", "static inline int left(int x) { return x * 7; }\n");
write("right/util.h", "static inline int right(int x) { return x ^ 99; }\n");
write(
  "headers.c",
  `#include "left/util.h"\n#include "right/util.h"\nint both(int x) { __asm__("# a, !b"); return right(left(x)); }\n`,
);
emit("headers.c", "headers.bc", "-O2", "-Xclang", "-disable-llvm-passes");
limpid("explain", "headers.bc", "-optimize", "-o", "headers.html");

const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
write(
  "many.ll",
  `define void @missing(<4 x i32> %v, i256 %w, ptr %p) {
${times(60, (n) => `%a${n} = udiv <4 x i32> %v, %v\nstore volatile <4 x i32> %a${n}, ptr %p`)}
%last = mul i256 %w, %w\nstore i256 %last, ptr %p\nret void\n}
${times(150, (n) => `define void @f${n}() {\nret void\n}`)}`,
);
limpid("explain", "many.ll", "-O0", "--function=f0", "-o", "many.html");

export function reportTests(test) {
  test("the overview's figures are those of -stats-json", async (reader) => {
    const tiles = {
      Functions: "asm-printer.NumFunctions",
      "Code bytes": "asm-printer.NumCodeBytes",
      Misses: "isel.NumFastIselFailures",
      Spills: "regalloc.NumSpills",
      Reloads: "regalloc.NumReloads",
    };
    for (const level of ["O0", "O2"]) {
      await reader.open(`${level}.html`);
      for (const [label, name] of Object.entries(tiles))
        assert.equal(await reader.tile(label), grouped(counters[level][name]));
      const expected = Object.entries(counters[level]).flatMap(([name, value]) => [name, grouped(value)]);
      assert.deepEqual(await reader.texts("#counters td:not(:last-child)"), expected);
    }
  });

  test("functions can be searched and sorted, and the link keeps both", async (reader) => {
    await reader.open("O2.html");
    const names = () => reader.texts(".functions tbody a");
    assert.equal((await names())[0], "crowded");
    await reader.click("button", "Code bytes");
    await reader.page.keyboard.press("/");
    await reader.page.keyboard.type("ded");
    assert.deepEqual(await names(), ["divided", "crowded"]);
    await reader.reload();
    assert.deepEqual(await names(), ["divided", "crowded"]);
  });

  test("three clicks lead from the findings to the pressure behind a spill", async (reader) => {
    await reader.open("O2.html");
    await reader.click(".findings a", "crowded");
    await reader.click(".findings a", /^bb\./);
    await reader.find("[role=status]", /^Pick 1 of/);
    await reader.click("button", /Next/);
    await reader.reload();
    await reader.find("[role=status]", /^Pick 2 of/);
    assert.match(await reader.text(".pick p"), /because \w+/);
    assert.equal((await reader.texts(".queues .marked .badge"))[0], "winner");
    await reader.find("svg.pressure");
    assert.match(
      await reader.text(".live-values .held"),
      /^the argument ptr %0\n[^]*a constant or an address, made by \w+ 17/,
    );
  });

  test("a spilled register names its phi or its argument", async (reader) => {
    await reader.open("O2.html", "#f=crowded");
    const held = await reader.texts("#spilled .held");
    assert.ok(
      held.some((text) => /^%\d+ = phi i64/.test(text)),
      held.join("\n"),
    );
    for (const text of held) assert.match(text, /^(%\d+ = phi (i64|ptr) |the argument (ptr|i64) %\d)/);
    await reader.click("#spilled a", /^ptr %0$/);
    assert.deepEqual(await reader.lines("IR", ".marked"), ["ptr %0"]);
  });

  test("a line shows what it came from and what it became, by mouse and by keyboard", async (reader) => {
    await reader.open("O2.html", "#f=scaled&view=code");
    await (await reader.find('[aria-label="IR"] .line', /= add/)).click();
    assert.match(String(await reader.lines("Source", ".marked")), /return x \* 8 \+ y/);
    assert.match(String(await reader.lines("Machine IR", ".marked")), /LEA/);
    assert.match(String(await reader.lines("Assembly", ".marked")), /lea/);
    await reader.page.keyboard.press("ArrowDown");
    await reader.page.select("select", "greedy");
    await reader.reload();
    assert.match(String(await reader.lines("Assembly", ".marked")), /ret/);
  });

  test("a source line's links use all its instructions, and tabs keep them", async (reader) => {
    await reader.open("O2.html", "#f=crowded&view=code");
    await reader.click('[aria-label="Source"] .line', /EACH\(ADD\)/);
    const selected = await reader.lines("IR", ".marked");
    await reader.find("a", "Its schedule");
    await reader.follow("Its DAG");
    assert.ok((await reader.texts(".node.related")).length > 18);
    await reader.follow("Schedule");
    assert.doesNotMatch(await reader.text("main"), /no instruction here/);
    await reader.follow("Code");
    assert.deepEqual(await reader.lines("IR", ".marked"), selected);
  });

  test("the assembly is what llc prints, and padding comes from no instruction", async (reader) => {
    await reader.open("O2.html", "#f=crowded&view=code");
    const mnemonics = (lines) =>
      lines.flatMap((line) => /^\s*(?:\{\w+\} |\.byte.*#\s*)?([a-z]+)(?:\s|$)/.exec(line)?.[1] ?? []);
    const shown = await reader.page.$$eval('[aria-label="Assembly"] .line', (all) =>
      all.map((it) => it.lastChild.textContent),
    );
    const printed = /^crowded:(.*?)\.cfi_endproc/ms.exec(limpid("llc", "-O2", "O2.bc", "-o", "-"))[1];
    assert.deepEqual(mnemonics(shown), mnemonics(printed.split("\n")));
    await reader.click(".line.padding", /^nop/);
    assert.deepEqual(await reader.texts(".marked"), []);
  });

  test("the control-flow graph shows the loop", async (reader) => {
    await reader.open("O2.html", "#f=crowded");
    await reader.follow("Control flow");
    await (await reader.find(".node.depth-1", /loop/)).evaluate((it) => it.focus());
    await reader.page.keyboard.press("Enter");
    await reader.find(".line", /loop header, depth 1/);
    await reader.find(".edge.back");
  });

  test("a DAG steps through its stages, and names the rule", async (reader) => {
    await reader.open("O2.html", "#f=scaled&view=dag");
    await reader.click(".node", /shl/);
    await reader.find("[role=status]", /is from/);
    await reader.click("button", "Selected");
    await reader.find(".line.changed", /^rule: .*LEA/);
    await reader.find(".node.changed");
  });

  test("a miss leads to its instruction and to its node", async (reader) => {
    await reader.open("O0.html");
    await reader.follow(/missed the fast tier/);
    await reader.follow(/udiv <4 x i32>/);
    await reader.find(".marked .badge", /miss: /);
    assert.match(String(await reader.lines("Assembly", ".marked")), /div/);
    await reader.follow("Its DAG");
    assert.match(await reader.text(".node.marked"), /^udiv/);
  });

  test("every cause has its misses, and a cut list says so", async (reader) => {
    await reader.open("many.html", "#view=misses");
    assert.match(await reader.text("main"), /51 of 61 are listed/);
    await reader.click(".bars > :nth-child(4) a");
    assert.match(await reader.text("tbody"), /^%last = mul i256/);
    await reader.follow("missing");
    assert.match(await reader.text("main"), /51 of 61 are listed[^]*50 of 51 shown/);
  });

  test("going back finds the place in a long list", async (reader) => {
    await reader.open("many.html");
    await reader.click("button", "Show more");
    const top = async () =>
      (await reader.find("a", "f140")).evaluate((it) => Math.round(it.getBoundingClientRect().top));
    await (await reader.find("a", "f140")).evaluate((it) => it.scrollIntoView({ block: "center" }));
    const before = await top();
    await reader.follow("f140");
    await reader.page.evaluate(() => history.back());
    assert.equal(await top(), before);
  });

  test("every view of every function opens, and names stay text", async (reader) => {
    for (const name of ["O0.html", "O2.html"]) {
      await reader.open(name);
      const titles = await reader.texts(".functions tbody a");
      assert.deepEqual(titles.toSorted(), [
        "</script><img src=x onerror=alert(1)><!--",
        "crowded",
        "divided",
        "scaled",
      ]);
      for (const title of titles) {
        await reader.follow(title);
        for (const view of ["Code", "Control flow", "DAG", "Schedule", "Overview"]) {
          await reader.follow(view);
          assert.equal(await reader.text("[aria-current]"), view);
          assert.doesNotMatch(await reader.text("h2, img"), /cannot be shown|^$/);
        }
      }
    }
  });

  test("template instances have names of their own, which can be read, searched and given to --function", async (reader) => {
    await reader.open("names.html");
    const titles = await reader.texts(".functions tbody a");
    assert.equal(new Set(titles).size, 4);
    assert.ok(titles.includes("größe(int)") && titles.includes("int times<3>(int)"), titles.join("\n"));
    await reader.page.type("#search", "Inner<double");
    const [title, ...others] = await reader.texts(".functions tbody a");
    assert.deepEqual(others, []);
    assert.ok((await reader.page.$eval(".functions td", (it) => it.clientWidth)) > 250);
    await reader.follow(title);
    assert.ok((await reader.page.$eval("h1", (it) => it.clientWidth)) > 250);
    assert.match(await reader.text("#full-name"), /^int visit<.*Inner<double.*\)$/);
    limpid("explain", "names.bc", `--function=${title}`, "-o", "one.html");
    await reader.open("one.html");
    assert.deepEqual(await reader.texts(".functions td:has(.tag) a"), [title]);
  });

  test("the page says which functions it holds, and survives a damaged link", async (reader) => {
    await reader.open("chosen.html");
    await reader.find("p", /detail for 1 function: as chosen/);
    await reader.follow(/^<\/script>/);
    const word = run("sh", "-c", `printf %s ${await reader.text("#hint")}`);
    assert.equal(word, "--function=</script><img src=x onerror=alert(1)><!--");
    for (const view of ["code", "flow", "dag", "schedule", "none"]) {
      await reader.open("O2.html", `#f=crowded&view=${view}&inst=99999&block=-1&stage=x&region=1e9&pick=0.5&line=1e9`);
      assert.doesNotMatch(await reader.text("h2"), /cannot be shown/);
    }
  });

  test("the look follows the system's until it is changed, and then stays", async (reader) => {
    await reader.open("O2.html");
    const look = () =>
      reader.page.$eval("body", (it) => (/\(2\d\d,/.test(getComputedStyle(it).backgroundColor) ? "light" : "dark"));
    assert.equal(await look(), reader.look);
    await reader.click("#theme");
    await reader.reload();
    assert.notEqual(await look(), reader.look);
    await reader.page.evaluate(() => localStorage.clear());
  });

  test("headers with one base name stay apart, and a string is not cut", async (reader) => {
    await reader.open("headers.html", "#f=both&view=code");
    assert.deepEqual((await reader.lines("Source", ".label")).toSorted(), ["headers.c", "left/util.h", "right/util.h"]);
    assert.match(String(await reader.lines("IR")), /"# a, !b"/);
    await reader.follow("Optimizer");
    assert.match(String(await reader.lines("After")), /"# a, !b"/);
    assert.doesNotMatch(String(await reader.lines("After")), /, !dbg/);
  });

  test("the optimizer's view shows each pass's work, and remarks under their source lines", async (reader) => {
    await reader.open("O2.html", "#f=scaled");
    assert.ok(!(await reader.texts("nav a")).includes("Optimizer"));
    await reader.open("optimized.html", "#f=total");
    await reader.follow("Optimizer");
    assert.match(String(await reader.lines("Before", ".removed")), /alloca/);
    assert.doesNotMatch(String(await reader.lines("After")), /alloca/);
    assert.match(String(await reader.lines("Properties")), /StoreInstCount: 0 \(−2\)/);
    const lines = await reader.lines("Remarks");
    assert.match(lines[lines.indexOf("8int first = squared(x);") + 1], /^inline: .*squared/);
    await reader.click(".remark.passed", /squared/);
    assert.match(String(await reader.lines("Before", ".removed")), /@squared/);
    assert.match(String(await reader.lines("After", ".changed")), /mul nsw/);
    await reader.open("optimized.html", "#f=total&view=optimizer&step=1");
    await reader.click("button", "Earlier");
    assert.match(String(await reader.lines("After")), /alloca/);
  });
}
