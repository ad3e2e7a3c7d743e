// The debugger stops in `checkpoint`, and looks at the variables of its callers.
struct pair { int low; long high; };

volatile int sink;
volatile int seed = 3;

__attribute__((noinline)) void checkpoint(void) { __asm__ volatile("" ::: "memory", "rcx", "rdx", "rsi", "rdi", "r8"); }
__attribute__((noinline)) void bump(int *counter) { *counter += seed; }

static inline int scaled(int value, short factor) {
    int product = value * factor;
    checkpoint();
    return product + value;
}

__attribute__((noinline)) long crowded(long a, long b, double ratio) {
    long c = a * seed, d = b + seed, e = c ^ d, f = e * seed, g = f - seed, h = g * 7 + seed;
    double half = ratio / seed;
    checkpoint();
    a += seed;
    c = h - seed;
    checkpoint();
    return a + b + c + d + e + f + g + h + (long)half;
}

__attribute__((noinline)) int looping(int count) {
    int total = 0, previous = -1;
    for (int i = 0; i < count; i++) {
        int step = i * seed;
        checkpoint();
        previous = total;
        total += step & 1 ? scaled(step, -2) : step;
        checkpoint();
    }
    sink = previous;
    checkpoint();
    return total;
}

__attribute__((noinline)) int branching(unsigned char flag, struct pair pair) {
    int chosen = 10;
    _Bool is_set = flag > 100;
    if (is_set) {
        chosen = pair.low - seed;
        checkpoint();
        pair.high = seed;
    }
    checkpoint();
    return chosen + pair.high + flag;
}

__attribute__((noinline)) int escaping(void) {
    int counter = 1;
    int table[3] = {4, 5, 6};
    bump(&counter);
    bump(&table[1]);
    checkpoint();
    counter = 50;
    bump(&counter);
    table[2] = counter;
    bump(table);
    checkpoint();
    return counter + table[seed - 1];
}

int main(void) {
    sink = crowded(seed, -seed, seed * 1.5);
    sink = looping(seed + 1);
    sink = branching(seed * 60, (struct pair){seed, 9});
    sink = branching(seed, (struct pair){-seed, 1L << 40});
    sink = escaping();
    return 0;
}
