typedef int quad __attribute__((vector_size(16)));
struct pair { long first, second; };

__attribute__((ms_abi)) long in_ir(quad, long double, struct pair, long, quad);

__attribute__((ms_abi)) long in_c(quad first, long double real, struct pair pair, long n, quad last) {
  *(volatile long *)&pair.first = 0;
  return first[3] - last[1] + (long)real + pair.second + n;
}

long call_from_c(void) { return in_ir((quad){1, 2, 3, 4}, 5, (struct pair){10, 20}, 100, (quad){5, 6, 7, 8}); }
