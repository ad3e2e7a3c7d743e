/* Marks a function of the library, so that a client's own default visibility does not hide it. */

#ifndef LLVM_C_VISIBILITY_H
#define LLVM_C_VISIBILITY_H

#ifdef __GNUC__
#define LLVM_C_ABI __attribute__((visibility("default")))
#else
#define LLVM_C_ABI
#endif

#endif
