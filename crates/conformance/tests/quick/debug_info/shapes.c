// Each `show:` comment is a breakpoint, with the expressions that the debugger prints there.
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

enum colour { RED = -1, GREEN = 5, BLUE };
typedef struct { int x, y; } point;
struct packed { unsigned low : 3; signed middle : 7; unsigned long long high : 40; };
union either { int whole; unsigned char bytes[4]; };
struct big { long words[5]; const char *name; };
struct list { struct list *next; short value; };
typedef float four __attribute__((vector_size(16)));

int total = 7;
const char greeting[] = "hello";
static point corners[2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}};
_Thread_local int per_thread = 11;
int (*chosen)(int, ...);

static inline __attribute__((always_inline)) int twice(int input) {
    int doubled = input * 2;
    return doubled + total; // show: input; doubled
}

static int sum(int count, ...) {
    va_list rest;
    va_start(rest, count);
    int result = 0;
    for (int i = 0; i < count; i++) {
        int next = va_arg(rest, int);
        result += next; // show: i; next; result
    }
    va_end(rest);
    return result;
}

static long by_value(struct big big, point p, long double precise, __int128 wide) {
    static int calls = 40;
    calls++;
    return big.words[4] + p.y + (long)precise + (long)wide; // show: big; p; precise; wide; calls
}

static int lengths(int n) {
    int squares[n];
    _Alignas(64) int aligned = n + 1;
    for (int i = 0; i < n; i++)
        squares[i] = i * i;
    fflush(stdout);
    total += squares[n - 1] + aligned;
    fflush(stdout);
    return total; // show: squares; sizeof squares; aligned
}

static int factorial(int n) {
    if (n < 2)
        return 1; // show: n
    return n * factorial(n - 1);
}

int main(void) {
    enum colour colour = RED;
    struct packed bits = {5, -9, 1ull << 39};
    union either either = {.whole = 0x01020304};
    struct list tail = {0, 2}, head = {&tail, 1};
    four lanes = {1.5f, 2.5f, 3.5f, 4.5f};
    _Complex double root = 2.0;
    bool done = true;
    int shadowed = 1;
    chosen = sum;
    {
        double shadowed = 2.5;
        total += shadowed; // show: shadowed; colour; bits; either; head.next->value; lanes; root; done
    }
    total += twice(shadowed); // show: shadowed; greeting; corners; per_thread; chosen; sizeof(point)
    total += chosen(2, 10, 20);
    total += by_value((struct big){{1, 2, 3, 4, 5}, "big"}, corners[1][0], 1.25L, (__int128)1 << 70);
    total += lengths(4) + factorial(3);
    return total == 0; // show: total
}
