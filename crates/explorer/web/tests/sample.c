// A program with something for every view: spills, a loop, a miss, and a name that looks like markup.

typedef unsigned four __attribute__((vector_size(16)));

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16) f(17)
#define DECLARE(n) long sum##n = n;
#define ADD(n) sum##n = sum##n * 3 + row[n];
#define STORE(n) out[n] = sum##n;

void crowded(long *out, const volatile long *row, long count) {
  EACH(DECLARE)
  for (; count; count--, row += 18) {
    EACH(ADD)
  }
  EACH(STORE)
}

int scaled(int x, int y) { return x * 8 + y; }

four divided(four a, four b) { return a / b; }

int hostile(void) __asm__("</script><img src=x onerror=alert(1)><!--");
int hostile(void) { return 1; }
