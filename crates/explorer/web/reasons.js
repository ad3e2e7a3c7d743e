// The scheduler's reasons, in plain words. Each completes "It won because …".

/** @type {Record<string, string | undefined>} */
const REASONS = {
  ONLY1: "it was the only instruction that was ready",
  FIRST: "it was the first candidate, and no other was better",
  "PHYS-REG":
    "it moves a value to or from a fixed register, and belongs beside the instruction that needs that register",
  "REG-EXCESS": "it leaves register pressure less far over the limit",
  "REG-CRIT": "it adds less to a kind of register that this region is short of",
  STALL: "the other would have to wait longer for its operands",
  CLUSTER: "it belongs next to the previous pick: a neighbouring memory access, or a compare and its branch",
  WEAK: "this order spares a register copy",
  "REG-MAX": "it raises the region's peak register pressure less",
  "RES-REDUCE": "it uses less of the execution unit that is busiest",
  "RES-DEMAND": "it uses an execution unit that the rest of the region needs most",
  "BOT-HEIGHT": "the instructions below would wait less for its result",
  "BOT-PATH": "it ends the longer chain of dependent instructions",
  "TOP-DEPTH": "its operands are ready sooner",
  "TOP-PATH": "it starts the longer chain of dependent instructions",
  ORDER: "nothing else told the candidates apart, so they keep their source order",
};

/** @param {string} reason */
export const inWords = (reason) => REASONS[reason] ?? "no other candidate was better";
