// Runs each case of a module, and writes its `output` after it. A case that crashes leaves it incomplete.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

unsigned char output[8192];
extern void (*const cases[])(void);

#define READ_LIST(list, to)                              \
  long word = __builtin_va_arg(list, long);              \
  double real = __builtin_va_arg(list, double);          \
  memcpy(to, &word, 8);                                  \
  memcpy(to + 8, &real, 8);

void read_list(va_list *list, char *to) { READ_LIST(*list, to) }

#ifdef __x86_64__
void read_windows_list(__builtin_ms_va_list *list, char *to) { READ_LIST(*list, to) }
#endif

static sigjmp_buf crashed;

static void on_crash(int signal) { siglongjmp(crashed, signal); }

// Bits that a caller should have set must not be right by chance.
static void soil_stack(void) {
  char bytes[16384];
  memset(bytes, 0xA5, sizeof bytes);
}

int main(void) {
  static char stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  for (const int *signal = (int[]){SIGSEGV, SIGBUS, SIGILL, SIGTRAP, 0}; *signal; signal++)
    sigaction(*signal, &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK}, NULL);
  static int index;
  for (; cases[index]; index++) {
    memset(output, 0, sizeof output);
    if (!sigsetjmp(crashed, 1)) {
      soil_stack();
      cases[index]();
      output[sizeof output - 1] = 1;
      // A case may have broken the callee-saved registers, or left values on the x87 stack.
#ifdef __x86_64__
      __asm__ volatile("emms");
#endif
      siglongjmp(crashed, 1);
    }
    fwrite(output, sizeof output, 1, stdout);
  }
  return 0;
}
