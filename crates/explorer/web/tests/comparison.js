// The page of `limpid diff`.

import assert from "node:assert/strict";
import { emit, fixture, limpid, write } from "./browser.js";

const LONG_NAME = "a_long_name_".repeat(30);
const others = Array.from({ length: 30 }, (_, n) => `double f${n}(double x) { puts("${n}"); return x * ${n}.25; }\n`);
const program = (start, factor, word) =>
  `int puts(const char *);\n${start}${others.join("")}double area(double r) { return r * r * ${factor}; }
   void ${LONG_NAME}(void) { puts("${word}"); }\n`;
write("old.c", program("", "3.14159", "old"));
write("new.c", program('double added(double x) { puts("added"); return x * 7.5; }\n', "2.5", "new"));
for (const name of ["old", "new"]) emit(`${name}.c`, `${name}.bc`, "-O2");
limpid("diff", "old.bc", "new.bc", "-o", "edited.html");
limpid("diff", "old.bc", "--before", "-O0", "--after", "-O2", "-o", "levels.html");
emit(fixture("sample.c"), "hostile.bc", "-O2");
limpid("diff", "hostile.bc", "--before", "-O0", "--after", "-O2", "-o", "hostile.html");

export function comparisonTests(test) {
  const titles = (reader) => reader.texts(".changed-function h3");

  test("a comparison lists what means something else, and nothing that was only renumbered", async (reader) => {
    await reader.open("edited.html");
    assert.deepEqual(await titles(reader), ["added", `${LONG_NAME.slice(0, 50)}…${LONG_NAME.slice(-50)}`, "area"]);
    await reader.page.$$eval("details", (all) => all.forEach((it) => (it.open = true)));
    await reader.find(".removed", /# 3\.14159$/);
    await reader.find(".added", /# 2\.5$/);
    await reader.find(".added", /"new\\00"/);
    await reader.settle();
  });

  test("a comparison pages through all changes, and searches them", async (reader) => {
    await reader.open("levels.html");
    const first = await titles(reader);
    await reader.follow("Next →");
    await reader.find(".pager", /21 to 32 of 32 functions/);
    assert.equal(new Set([...first, ...(await titles(reader))]).size, 32);
    await reader.page.type("#search", "area");
    assert.deepEqual(await titles(reader), ["area"]);
  });

  test("a comparison's names stay text", async (reader) => {
    await reader.open("hostile.html");
    await reader.find("td", "asm-printer.NumCodeBytes");
    assert.ok((await titles(reader)).includes("</script><img src=x onerror=alert(1)><!--"));
    assert.deepEqual(await reader.texts("img"), []);
  });
}
