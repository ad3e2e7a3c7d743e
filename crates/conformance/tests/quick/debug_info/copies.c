// Functions that have code of their own and inlined copies, in either order, and a type that is local to one.
#define INLINED __attribute__((always_inline))

// Our strings must follow whatever assembly has put in their section.
__asm__(".pushsection .debug_str, \"MS\", @progbits, 1\n.asciz \"from assembly\"\n.popsection");

INLINED int defined_early(int argument) {
    struct local_type { int member; } local = {argument + 1};
    {
        long inner_variable = local.member * 2;
        return inner_variable; // show: argument; local; inner_variable
    }
}

static inline INLINED int defined_late(int argument) {
    static int call_count;
    call_count += argument;
    return call_count; // show: argument
}

int (*pointers[])(int) = {defined_early, defined_late};

int main(void) {
    int total = defined_early(1) + pointers[0](2);
    total += defined_late(3) + pointers[1](4);
    return total - 20; // show: total
}
