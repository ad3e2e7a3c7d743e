// Checks the functions of clamps.ll against the same clamps on single lanes.
#include <stdint.h>

static const int32_t values[32] = {
    0,      -1,    1,     127,       128,       -128, -129, 255, 256, 32767, 32768, -32768,
    -32769, 65535, 65536, INT32_MAX, INT32_MIN, 254,  -127, 77,  300, -300,  70000, -70000,
    65534,  32766, -32767, 126,      511,       512,  16777471,  -16777216,
};

static int32_t clamp(int32_t x, int32_t low, int32_t high) { return x < low ? low : x > high ? high : x; }

#define CHECK(name, Wide, Narrow, lanes, expected)                              \
    void name(Narrow *, const Wide *);                                          \
    for (int turn = 0; turn < 32; turn++) {                                     \
        Wide in[lanes];                                                         \
        Narrow out[lanes];                                                      \
        for (int i = 0; i < lanes; i++) in[i] = (Wide)values[(i + turn) % 32];  \
        name(out, in);                                                          \
        for (int i = 0; i < lanes; i++) {                                       \
            Wide x = in[i];                                                     \
            if (out[i] != (Narrow)(expected)) return __LINE__;                  \
        }                                                                       \
    }

int check_clamps(void) {
    CHECK(few_to_unsigned_bytes, int32_t, int8_t, 4, clamp(x, 0, 255))
    CHECK(to_signed_bytes, int32_t, int8_t, 16, clamp(x, -128, 127))
    CHECK(many_to_unsigned_bytes, int32_t, int8_t, 32, clamp(x, 0, 255))
    CHECK(two_to_signed_shorts, int32_t, int16_t, 2, clamp(x, -32768, 32767))
    CHECK(to_unsigned_shorts, int32_t, int16_t, 8, clamp(x, 0, 65535))
    CHECK(shorts_to_signed_bytes, int16_t, int8_t, 4, clamp(x, -128, 127))
    CHECK(known_positive, int16_t, int8_t, 32, clamp(x & 511, 0, 255))
    CHECK(maybe_negative, int32_t, int8_t, 8, (x ^ 5) < 0 ? 255 : clamp(x ^ 5, 0, 255))
    return 0;
}
