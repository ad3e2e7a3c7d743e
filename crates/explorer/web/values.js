// What a virtual register holds, in the terms of the IR.

/** @import { Detail, FunctionSummary, Role } from "./types.js" */
import { instructionText, linkTo, sourceOf } from "./data.js";
import { cached, clipped, counted, h } from "./dom.js";

/** @type {Record<Role, string>} */
const ROLE_WORDS = {
  value: "",
  part: "part of ",
  induction: "an induction variable made from ",
  temporary: "no IR value: a step towards ",
  constant: "no IR value: a constant or an address",
};

const registersOf = cached((/** @type {Detail} */ detail) => new Map(detail.registers.map((it) => [it[0], it])));
const websOf = cached((/** @type {Detail} */ detail) => new Map(detail.webs));

/**
 * The value in a register as the scheduler names it, before coalescing.
 * @param {FunctionSummary} fn @param {Detail} detail @param {number} register
 */
export function valueIn(fn, detail, register) {
  const known = registersOf(detail).get(register);
  if (!known) return undefined;
  const [, role, inst, definition] = known;
  const text = instructionText(detail, inst);
  const source = sourceOf(detail, inst);
  const isOwn = role !== "temporary" && role !== "constant";
  return h(
    "span",
    { class: "held", "data-role": role },
    text || isOwn || role === "constant" ? ROLE_WORDS[role] : "no IR value: a temporary",
    text && inst !== null && inst < detail.arguments.length && "the argument ",
    text && h("code", {}, linkTo(fn, { view: "code", inst: inst ?? undefined }, clipped(text, 110))),
    !isOwn && [", made by ", h("code", {}, clipped(detail.texts[definition].replace(/^.*? = /, ""), 70))],
    source && h("span", { class: "muted" }, ` at ${source.file}:${source.line}`),
  );
}

/**
 * The values in a register as the allocator names it: the most telling, and a link to all.
 * @param {FunctionSummary} fn @param {Detail} detail @param {number} register
 */
export function valuesIn(fn, detail, register) {
  const members = websOf(detail).get(register) ?? [register];
  const own = members
    .map((it) => registersOf(detail).get(it))
    .filter((it) => it?.[1] === "value" || it?.[1] === "part");
  const insts = [...new Set(own.map((it) => it?.[2]))];
  const others = linkTo(fn, { view: "code", inst: insts.join(",") }, counted(insts.length - 1, "other value"));
  return h("span", {}, valueIn(fn, detail, members[0]), insts.length > 1 && [", in turn with ", others]);
}
