// Usage: print FILE. Reads a module, verifies it and prints it.
#include "common.h"

int main(int argc, char **argv) {
    start();
    LLVMModuleRef module = parse_file(argv[1]);
    verdict(module);
    show_module(module);
    LLVMDisposeModule(module);
    return finish();
}
