// A program for the optimizer: variables to promote, a call to inline, and one that may not be.

static int squared(int x) { return x * x; }

__attribute__((noinline)) int kept(int x) { return x + 1; }

int total(int x) {
  int first = squared(x);
  return first + kept(x);
}
