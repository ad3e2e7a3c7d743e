// A program whose time goes to one loop that spills, and not to its largest function.

#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16) f(17)
#define DECLARE(n) unsigned long sum##n = n;
#define ADD(n) sum##n = sum##n * 3 + row[n];
#define SUM(n) +sum##n
#define FILL(n) row[n] = row[n] / (seed + n) + row[17 - n] % (seed + 3) + row[n / 2] / (seed * seed + n);

volatile unsigned long row[18];

__attribute__((noinline)) void large(unsigned long seed) { EACH(FILL) }

__attribute__((noinline)) unsigned long hot(long count) {
  EACH(DECLARE)
  for (; count; count--) {
    EACH(ADD)
  }
  return 0 EACH(SUM);
}

int main(int count, char **words) {
  large(count);
  return hot(count > 1 ? 20000000 : 50000) == 1;
}
