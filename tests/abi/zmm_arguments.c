#pragma GCC target("avx512f")
typedef long wide __attribute__((vector_size(64)));

wide in_ir(double, wide, wide, wide, wide, wide, wide, wide, wide);

wide in_c(double x, wide a, wide b, wide c, wide d, wide e, wide f, wide g, wide h) {
  return a - b + c - d + e - f + g * 2 - h + (long)x;
}

int call_from_c(void) {
  wide v = {1, 2, 3, 4, 5, 6, 7, 8};
  wide got = in_ir(5, v, v * 2, v * 3, v * 5, v * 7, v * 11, v * 13, v * 17);
  wide wanted = in_c(5, v * 17, v * 13, v * 11, v * 7, v * 5, v * 3, v * 2, v) + v * 2;
  return __builtin_memcmp(&got, &wanted, sizeof got) != 0;
}
