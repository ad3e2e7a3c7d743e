// Uses many of the constructs whose IR has changed between versions, and prints what they compute.
int printf(const char *, ...);

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
struct node { struct node *next; struct pair { short low; double high; } pairs[2]; int (*visit)(struct node); };
struct bits { unsigned small : 3; signed long long wide : 45; _Bool flag : 1; };

volatile int seed = 5;
static const char *const names[] = {"zero", "one", "two", "three" + 2};
static int table[8] = {3, 1, 4, 1, 5, 9, 2, 6}, *const middle = &table[4];
static _Thread_local long calls;
extern int missing __attribute__((weak));
static _Atomic int shared = 10;

static int weigh(struct node node) { return node.pairs[0].low + (int)node.pairs[1].high; }
int other_name(struct node) __attribute__((alias("weigh")));
__attribute__((constructor)) static void start(void) { calls = 100; }

static double average(int count, ...) {
    __builtin_va_list rest;
    __builtin_va_start(rest, count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += i & 1 ? __builtin_va_arg(rest, double) : __builtin_va_arg(rest, int);
    __builtin_va_end(rest);
    return sum / count;
}

static int interpret(const char *code) {
    static void *const steps[] = {&&stop, &&add, &&twice};
    int value = seed;
    goto *steps[*code++ - '0'];
add:
    value += 3;
    goto *steps[*code++ - '0'];
twice:
    value *= 2;
    goto *steps[*code++ - '0'];
stop:
    return value;
}

static int classify(int value) {
    switch (value) {
    case 0: return 11;
    case 1: case 2: return 7;
    case 3 ... 6: return value * value;
    case 1000: calls++;
    default: return -1;
    }
}

static int is_odd(int value) {
#ifdef __x86_64__
    __asm__ goto("testl $1, %0; jnz %l1" : : "r"(value) : "cc" : odd);
    __asm__("addl %1, %0" : "+m"(table[0]) : "r"(value) : "cc");
#endif
    return 0;
odd:
    return 1;
}

int main(void) {
    struct node ring = {&ring, {{(short)seed, 0.5}, {2, seed * 2.5}}, other_name};
    struct bits bits = {seed, -seed * 1000000007ll, seed > 1};
    int lengths[seed], total = 0, expected = 15, product;
    for (int i = 0; i < seed; i++)
        lengths[i] = classify(i) + __builtin_popcount(table[i]) + __builtin_clz(table[i]);
    for (int i = 0; i < seed * 8; i++)
        total += lengths[i % seed] * middle[i % 4 - 2] + names[i & 3][0];
    ints lanes = (ints){1, 2, 3, 4} * seed;
    floats halves = __builtin_convertvector(__builtin_shufflevector(lanes, lanes, 3, 2, 1, 0), floats) / 2;
    unsigned __int128 wide = ((unsigned __int128)seed << 100) / (seed + 2);
    __c11_atomic_fetch_add(&shared, seed, __ATOMIC_SEQ_CST);
    _Bool swapped = __c11_atomic_compare_exchange_strong(&shared, &expected, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
    _Bool overflowed = __builtin_mul_overflow(seed, 1 << 30, &product);
    _Complex double turned = __builtin_complex(1.0, (double)seed) * __builtin_complex(0.0, 1.0);
    printf("%d %d %lld %d\n", ring.next->visit(ring), bits.small, (long long)bits.wide, bits.flag);
    printf("%d %g %g %llx\n", total, halves[0], average(3, 1, 2.5, seed), (unsigned long long)(wide >> 40));
    printf("%d %d %d %Lg %g\n", swapped, overflowed, product, seed / 3.0L, __real__ turned);
    printf("%d %d %d %d\n", interpret("12120"), is_odd(seed), is_odd(seed + 1), classify(seed * 200));
    printf("%ld %d %d %d\n", calls, table[0], &missing == 0, __builtin_flt_rounds());
    return 0;
}
