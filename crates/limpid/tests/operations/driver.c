/* Calls test functions on request. Each request is a function's index, the sizes of its input and output, and the
   input. The answer is the output, and then one byte that says whether the function wrote past it. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { CAPACITY = 1 << 16, GUARD = 64, FILL = 0x5a };

extern void (*const cases[])(const unsigned char *, unsigned char *);

int main(void) {
    static _Alignas(64) unsigned char in[CAPACITY], out[CAPACITY];
    uint32_t request[3];
    while (fread(request, sizeof request, 1, stdin) == 1) {
        if (fread(in, 1, request[1], stdin) != request[1])
            return 1;
        memset(out, FILL, request[2] + GUARD);
        cases[request[0]](in, out);
        int overran = 0;
        for (int i = 0; i < GUARD; i++)
            overran |= out[request[2] + i] != FILL;
        fwrite(out, 1, request[2], stdout);
        putchar(overran);
        fflush(stdout);
    }
    return 0;
}
