/* For clients that use LLVM's macro. limpid deprecates nothing. */

#ifndef LLVM_C_DEPRECATED_H
#define LLVM_C_DEPRECATED_H

#define LLVM_ATTRIBUTE_C_DEPRECATED(declaration, message) declaration

#endif
