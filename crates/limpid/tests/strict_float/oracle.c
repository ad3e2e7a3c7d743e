// Runs the cases of main.rs. The expected result is computed in _Float128, rounded to odd if it is for a narrower
// format, and then rounded to that format here.
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef _Float128 quad;
typedef unsigned __int128 u128;
typedef struct { u128 low, high; } slot;

// A negative type is a format, and a positive one the width of an integer.
struct test_case { char name[16]; void (*run)(slot (*in)[3], slot *out); int from, to, operands, lanes; };
extern const struct test_case cases[];
extern const int case_count;

struct format { int precision, exponent_bits, explicit_one; };
static const struct format FORMATS[] = {{0}, {11, 5, 0}, {8, 8, 0}, {24, 8, 0}, {53, 11, 0}, {64, 15, 1}, {113, 15, 0}};
static const int MODES[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
enum { QUAD = -6, TRIALS = 40, MOST_LANES = 8, SHOWN = 40 };

// `free` are the flags that IEEE 754 or C leave open. `open` is set if the value is, and `either_sign` if its sign is.
struct outcome { quad value; slot integer; int flags, free, open, either_sign; };

static int bias(struct format f) { return (1 << (f.exponent_bits - 1)) - 1; }
static u128 ones(int count) { return count >= 128 ? ~(u128)0 : count <= 0 ? 0 : ((u128)1 << count) - 1; }
static u128 bits_of(quad x) { u128 bits; memcpy(&bits, &x, 16); return bits; }
static quad of_bits(u128 bits) { quad x; memcpy(&x, &bits, 16); return x; }
static int is_nan(quad x) { return (bits_of(x) & ones(127)) > ones(15) << 112; }
static int is_signalling(quad x) { return is_nan(x) && !(bits_of(x) >> 111 & 1); }

static uint64_t random_word(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 32 | (state * 0x9e3779b97f4a7c15) >> 32 << 32;
}
static int below(int limit) { return (uint32_t)random_word() % limit; }

// Bits that are zeros, ones, a single one or random, since roundings turn on long runs.
static u128 random_pattern(int width) {
  u128 noise = (u128)random_word() << 64 | random_word();
  u128 patterns[] = {0, ~(u128)0, (u128)1 << below(width), noise, noise << below(width), ~ones(width - 2) & noise};
  return patterns[below(6)] & ones(width);
}

static slot random_float(struct format f) {
  int top = 2 * bias(f) + 1, fraction_bits = f.precision - 1;
  int near[] = {0, 1, top, top - 1, bias(f) - 1, bias(f), bias(f) + below(4), bias(f) + below(f.precision + 2),
                bias(f) + (8 << below(6)) - below(3), bias(f) - 14 - below(12), bias(f) + 15, bias(f) - 126 - below(9)};
  int exponent = near[below(12)];
  exponent = exponent < 0 || exponent > top ? bias(f) + 1 : exponent;
  u128 head = (u128)below(2) << f.exponent_bits | exponent;
  head = f.explicit_one ? head << 1 | (exponent != 0) : head;
  return (slot){head << fraction_bits | random_pattern(fraction_bits)};
}

static slot negated(slot x) { return (slot){-x.low, ~x.high + (x.low == 0)}; }
static slot truncated(slot x, int width) { return (slot){x.low & ones(width), x.high & ones(width - 128)}; }
static int bit(slot x, int index) { return (index < 128 ? x.low >> index : x.high >> (index - 128)) & 1; }

static slot random_integer(int width) {
  slot x = truncated((slot){random_pattern(128), random_pattern(128)}, below(2) ? width : 1 + below(width));
  x.low |= below(2);
  return truncated(below(2) ? x : negated(x), width);
}

static quad decode(slot x, struct format f) {
  int fraction_bits = f.precision - 1, stored = fraction_bits + f.explicit_one;
  int exponent = x.low >> stored & ones(f.exponent_bits);
  u128 fraction = x.low & ones(fraction_bits), sign = (x.low >> (stored + f.exponent_bits) & 1) << 127;
  if (exponent == 2 * bias(f) + 1) return of_bits(sign | ones(15) << 112 | fraction << (112 - fraction_bits));
  quad significand = fraction | (u128)(exponent != 0) << fraction_bits;
  return of_bits(sign | bits_of(scalbnf128(significand, (exponent ? exponent : 1) - bias(f) - fraction_bits)));
}

// Adds the integer's bits from the top. All but the last addition are exact.
static quad from_integer(slot x, int width, int is_signed) {
  int is_negative = is_signed && bit(x, width - 1), top = width - 1;
  x = truncated(is_negative ? negated(x) : x, width);
  while (top > 0 && !bit(x, top)) top--;
  u128 leading = 0, rest = 0;
  for (int at = top; at > top - 120; at--) leading = leading << 1 | (at >= 0 && bit(x, at));
  for (int at = top - 120; at >= 0; at--) rest |= bit(x, at);
  __int128 odd = leading | rest;
  return scalbnf128(is_negative ? -odd : odd, top - 119);
}

static void to_integer(struct outcome *o, quad x, quad whole, int width, int is_signed) {
  quad limit = scalbnf128(1, width - is_signed);
  if (is_nan(x) || whole >= limit || whole < (is_signed ? -limit : 0)) {
    *o = (struct outcome){.flags = FE_INVALID, .free = FE_INEXACT, .open = 1};
    return;
  }
  quad magnitude = fabsf128(whole), high = truncf128(scalbnf128(magnitude, -128));
  slot bits = {magnitude - scalbnf128(high, 128), high};
  *o = (struct outcome){.integer = truncated(whole < 0 ? negated(bits) : bits, width), .flags = whole != x ? FE_INEXACT : 0};
}

#define IS(text) (strcmp(name, text) == 0)

static quad compute(const char *name, const struct test_case *c, const slot *in, const quad *x) {
  if (IS("fadd")) return x[0] + x[1];
  if (IS("fsub")) return x[0] - x[1];
  if (IS("fmul")) return x[0] * x[1];
  if (IS("fdiv")) return x[0] / x[1];
  if (IS("frem")) return fmodf128(x[0], x[1]);
  if (IS("sqrt")) return sqrtf128(x[0]);
  if (IS("fma")) return fmaf128(x[0], x[1], x[2]);
  if (IS("log")) return logf128(x[0]);
  if (IS("ldexp")) return scalbnf128(x[0], (int)in[1].low);
  if (IS("rint")) return rintf128(x[0]);
  if (IS("nearbyint")) return nearbyintf128(x[0]);
  if (IS("ceil")) return ceilf128(x[0]);
  if (IS("floor")) return floorf128(x[0]);
  if (IS("trunc")) return truncf128(x[0]);
  if (IS("round")) return roundf128(x[0]);
  if (IS("roundeven")) return roundevenf128(x[0]);
  if (IS("minnum")) return fminf128(x[0], x[1]);
  if (IS("maxnum")) return fmaxf128(x[0], x[1]);
  if (IS("minimum") || IS("maximum")) {
    if (is_nan(x[0]) || is_nan(x[1])) return x[0] + x[1];
    int is_less = x[0] == x[1] ? bits_of(x[0]) >> 127 : x[0] < x[1];
    return x[is_less != IS("minimum")];
  }
  if (c->from > 0) return from_integer(in[0], c->from, IS("sitofp"));
  return is_nan(x[0]) ? x[0] + x[0] : x[0];
}

static void narrow(struct outcome *o, struct format f, int mode) {
  quad x = o->value;
  if (is_nan(x) || x == 0 || fabsf128(x) == INFINITY) return;
  int least = 1 - bias(f), exponent = ilogbf128(x) < least ? least : ilogbf128(x), unit = exponent - f.precision + 1;
  quad scaled = ilogbf128(x) < unit - 3 ? copysignf128(0.25, x) : scalbnf128(x, -unit), whole = rintf128(scaled);
  if (whole != scaled) o->flags |= FE_INEXACT | (ilogbf128(x) < least ? FE_UNDERFLOW : 0);
  if (whole != 0 && ilogbf128(whole) + unit > bias(f)) {
    int is_toward_zero = mode == FE_TOWARDZERO || mode == (x < 0 ? FE_UPWARD : FE_DOWNWARD);
    o->value = copysignf128(is_toward_zero ? scalbnf128(ones(f.precision), bias(f) - f.precision + 1) : INFINITY, x);
    o->flags |= FE_OVERFLOW | FE_INEXACT;
    return;
  }
  o->value = scalbnf128(whole, unit);
  // Tininess may be detected before or after rounding.
  if (fabsf128(o->value) == scalbnf128(1, least)) o->free |= FE_UNDERFLOW;
}

static struct outcome rounded(const char *name, const struct test_case *c, const slot *in, const quad *x, int mode) {
  struct outcome o = {0};
  feclearexcept(FE_ALL_EXCEPT);
  o.value = compute(name, c, in, x);
  o.flags = fetestexcept(FE_ALL_EXCEPT);
  if (c->to == QUAD || IS("rint")) return o;
  if (o.flags & FE_INEXACT) {
    fesetround(FE_TOWARDZERO);
    o.value = of_bits(bits_of(compute(name, c, in, x)) | 1);
    fesetround(mode);
    o.flags &= FE_OVERFLOW;
  }
  narrow(&o, FORMATS[-c->to], mode);
  return o;
}

static struct outcome expect(const struct test_case *c, const slot *in, int mode, int fuses) {
  const char *name = c->name;
  struct outcome o = {0};
  quad x[3] = {0};
  for (int at = 0; c->from < 0 && at < (IS("ldexp") ? 1 : c->operands); at++) x[at] = decode(in[at], FORMATS[-c->from]);
  int signals = is_signalling(x[0]) || is_signalling(x[1]);
  if (c->to == 1) {
    const char *predicates = "    oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une";
    int holds_for = (strstr(predicates, strchr(name, ' ')) + 1 - predicates) / 4;
    int relation = is_nan(x[0]) || is_nan(x[1]) ? 8 : x[0] == x[1] ? 1 : x[0] > x[1] ? 2 : 4;
    o.integer.low = (holds_for & relation) != 0;
    o.flags = signals || (relation == 8 && name[4] == 's') ? FE_INVALID : 0;
  } else if (c->to > 0) {
    quad whole = IS("lrint") ? rintf128(x[0]) : IS("lround") ? roundf128(x[0]) : truncf128(x[0]);
    to_integer(&o, x[0], whole, c->to, !IS("fptoui"));
    if (IS("lround") && o.flags) o.free |= FE_INEXACT;
  } else if (IS("fmuladd") && !fuses) {
    struct outcome product = rounded("fmul", c, in, x, mode);
    o = rounded("fadd", c, in, (quad[]){product.value, x[2]}, mode);
    o.flags |= product.flags;
    o.free |= product.free;
  } else {
    o = rounded(IS("fmuladd") ? "fma" : name, c, in, x, mode);
    if (c->operands == 3 && is_nan(x[2]) && !signals) o.free |= FE_INVALID;
    o.either_sign = IS("log") || ((IS("minnum") || IS("maxnum")) && x[0] == 0 && x[1] == 0);
    o.open = signals && (IS("minnum") || IS("maxnum"));
  }
  return o;
}

static int agrees(const struct test_case *c, struct outcome o, slot got) {
  if (o.open) return 1;
  if (c->to > 0) return got = truncated(got, c->to), got.low == o.integer.low && got.high == o.integer.high;
  quad value = decode(got, FORMATS[-c->to]);
  if (is_nan(o.value)) return is_nan(value) && !is_signalling(value);
  return bits_of(value) == bits_of(o.value) || (o.either_sign && value == 0 && o.value == 0);
}

static slot operand(const struct test_case *c, int index) {
  const char *name = c->name;
  if (c->from > 0) return random_integer(c->from);
  if (IS("ldexp") && index == 1) return (slot){(uint32_t)(below(2) ? below(300) - 150 : below(40000) - 20000)};
  for (;;) {
    slot x = random_float(FORMATS[-c->from]);
    quad value = decode(x, FORMATS[-c->from]);
    if (!IS("log") || is_nan(value) || value <= 0 || value == 1) return x;
  }
}

static int passes(const struct test_case *c, slot (*in)[3], const slot *out, int raised, int mode, int fuses) {
  int flags = 0, free = 0;
  for (int lane = 0; lane < c->lanes; lane++) {
    struct outcome o = expect(c, in[lane], mode, fuses);
    if (!agrees(c, o, out[lane])) return 0;
    flags |= o.flags;
    free |= o.free;
  }
  return ((flags ^ raised) & ~free) == 0;
}

static void show(slot x) {
  printf(" %lx_%016lx_%016lx_%016lx", (uint64_t)(x.high >> 64), (uint64_t)x.high, (uint64_t)(x.low >> 64), (uint64_t)x.low);
}

static int check(const struct test_case *c) {
  for (int trial = 0; trial < TRIALS; trial++) {
    slot in[MOST_LANES][3] = {0};
    // In half of the trials all lanes are alike, so that one lane's flags do not hide another's.
    for (int lane = 0; lane < c->lanes; lane++)
      for (int at = 0; at < c->operands; at++) in[lane][at] = lane > 0 && trial % 2 ? in[0][at] : operand(c, at);
    for (int index = 0; index < 4; index++) {
      slot out[MOST_LANES] = {0};
      fesetround(MODES[index]);
      feclearexcept(FE_ALL_EXCEPT);
      c->run(in, out);
      int raised = fetestexcept(FE_ALL_EXCEPT);
      if (passes(c, in, out, raised, MODES[index], 0) || passes(c, in, out, raised, MODES[index], 1)) continue;
      struct outcome o = expect(c, in[0], MODES[index], 0);
      printf("%s from %d to %d, %d lanes, mode %d: raised %#x. The first lane should raise %#x; it took", c->name, c->from,
             c->to, c->lanes, index, raised, o.flags);
      for (int at = 0; at < c->operands; at++) show(in[0][at]);
      printf(" and gave");
      show(out[0]);
      printf("\n");
      return 0;
    }
  }
  return 1;
}

int main(void) {
  int failures = 0;
  for (int index = 0; index < case_count && failures < SHOWN; index++) failures += !check(&cases[index]);
  return failures != 0 || case_count == 0;
}
