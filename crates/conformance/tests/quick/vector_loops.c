// Loops of the kinds that the generator lacks. Every float is a small integer, so that any order gives one result.
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define EACH for (int i = 0; i < n; i++)

int first, second;

KERNEL void fill_pointers(int **p, int n) { EACH p[i] = &first; }
KERNEL void replace_nulls(int **p, int n) { EACH p[i] = p[i] ? p[i] : &second; }
KERNEL int count_pointers(int **p, int n) { int count = 0; EACH count += p[i] == &first; return count; }
KERNEL _Bool all_positive(int *a, int n) { _Bool all = 1; EACH all &= a[i] > 0; return all; }
KERNEL float maximum(float *a, int n) { float most = -5; EACH most = a[i] > most ? a[i] : most; return most; }
KERNEL double minimum(double *a, int n) { double least = 5; EACH least = fmin(a[i], least); return least; }
KERNEL float subtract_some(float *a, int n) { float sum = 3; EACH if (a[i] > 0) sum -= a[i] * 2; return sum; }
KERNEL double squares(double *a, int n) { double sum = 3; EACH sum += a[i] * a[i]; return sum; }
KERNEL float signs(float *a, int n) { float product = 3; EACH product *= a[i] > 0 ? 1.f : -1.f; return product; }

// The last element that these two read ends a page.
KERNEL int sum_even(int *a, int n) { int sum = 0; EACH sum += a[2 * i]; return sum; }
KERNEL int sum_even_checked(int *a, int n, int length) {
  int sum = 0;
  EACH {
    if (i >= length) return -sum;
    sum += a[2 * i];
  }
  return sum;
}

KERNEL void convert(float *a, int *b, unsigned char *c, int n) {
  EACH {
    b[i] = fabsf(a[i]) * 3;
    c[i] = __builtin_popcount(b[i]) + __builtin_rotateleft32(b[i], 5) + __builtin_bswap16(b[i]);
  }
}

KERNEL void forced(int *a, int n) {
#pragma clang loop vectorize_width(8) interleave_count(2)
  EACH a[i] = 1000 / (a[i] | 1) + __builtin_clz(a[i] | 1);
}

int main(void) {
  long page = sysconf(_SC_PAGESIZE);
  int *start = mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = start + page / 4;
  if (start == MAP_FAILED || mprotect(end, page, PROT_NONE)) return 1;
  for (int i = 0; i < page / 4; i++) start[i] = i * 7;
  enum { MOST = 150 };
  for (int n = 1; n < MOST; n++) {
    int *pointers[MOST] = {0}, ints[MOST], *evens = end - (2 * n - 1);
    float floats[MOST];
    double doubles[MOST];
    unsigned char bytes[MOST];
    EACH ints[i] = (i * n + 1) % 97, doubles[i] = floats[i] = i * n * 7 % 23 - 11;
    fill_pointers(pointers, n / 2);
    replace_nulls(pointers, n);
    printf("%d %d %d ", count_pointers(pointers, n), pointers[n - 1] == &second, all_positive(ints, n));
    printf("%d %d ", (int)maximum(floats, n), (int)minimum(doubles, n));
    printf("%d %d %d ", (int)subtract_some(floats, n), (int)squares(doubles, n), (int)signs(floats, n));
    printf("%d %d ", sum_even(evens, n), sum_even_checked(evens, n + 9, n));
    convert(floats, ints, bytes, n);
    forced(ints, n);
    unsigned hash = 0;
    EACH hash = hash * 3 + ints[i] + bytes[i];
    printf("%u\n", hash);
  }
}
