/* Runs each case on the same seeded inputs, and prints a hash of the memory that it leaves. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { SIZE = 512, ROUNDS = 48 };

extern void (*const cases[])(const void *, void *);
extern const int case_count;

static uint64_t state;

static uint64_t next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 29;
}

/* Any bits; few different bytes; small counts; floats; doubles. None holds two different NaNs, whose order is open. */
static void fill(unsigned char *bytes, int kind) {
    for (int i = 0; i < SIZE; i += 8) {
        uint64_t word = next();
        float floats[2] = {(int8_t)word / 4.0f, (int8_t)(word >> 8) / 4.0f};
        double number = (int8_t)word / 4.0;
        if (word >> 61 == 0)
            floats[0] = number = __builtin_nan("");
        word &= (uint64_t[]){0xffbfffffffbfffff & ~(1ull << 56), 0x0301030303010303, 31, 0, 0}[kind];
        memcpy(bytes + i, kind == 3 ? (void *)floats : kind == 4 ? (void *)&number : (void *)&word, 8);
    }
}

int main(void) {
    static _Alignas(64) unsigned char in[SIZE], out[SIZE];
    for (int index = 0; index < case_count; index++) {
        uint64_t hash = 0;
        state = 1;
        for (int round = 0; round < ROUNDS; round++) {
            fill(in, round % 5);
            fill(out, 0);
            cases[index](in, out);
            for (int i = 0; i < SIZE; i++)
                hash = hash * 1099511628211u + out[i];
        }
        printf("%llx\n", (unsigned long long)hash);
    }
    return 0;
}
