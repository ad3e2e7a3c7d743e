// Runs each function on fresh stacks, and asks the kernel which of their pages were touched.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, PAGES = 64 };

void far_aligned(void), sum_is_large(void), large_and_aligned(void), growing(void);

static char *lowest;

void reached(char *local) {
  lowest = local;
}

static void check(const char *name, void (*function)(void), int slack) {
  char *stack = mmap(0, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(stack, PAGES * PAGE, MADV_NOHUGEPAGE);
  ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = PAGES * PAGE - slack};
  inner.uc_link = &outer;
  makecontext(&inner, function, 0);
  swapcontext(&outer, &inner);
  unsigned char touched[PAGES];
  if (mincore(stack, PAGES * PAGE, touched)) exit(2);
  for (long page = (lowest - stack) / PAGE + 1; page < PAGES - 1 - slack / PAGE; page++) {
    if (!(touched[page] & 1)) {
      printf("%s skips page %ld, starting %d bytes down\n", name, page, slack);
      exit(1);
    }
  }
  munmap(stack, PAGES * PAGE);
}

int main(void) {
  for (int slack = 0; slack < PAGE; slack += 16) {
    check("far_aligned", far_aligned, slack * 16);
    check("sum_is_large", sum_is_large, slack);
    check("large_and_aligned", large_and_aligned, slack);
    check("growing", growing, slack);
  }
}
