// Calls of every kind that the inliner treats specially. The output shows the order of construction, destruction and
// catching, so a wrong landing pad changes it.
#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>

struct Noisy {
  int id;
  explicit Noisy(int id) : id(id) { std::printf("+%d ", id); }
  ~Noisy() { std::printf("-%d ", id); }
};

struct Wide {
  long words[5];
};

static long spoil(Wide copy) { return copy.words[2] += 100; }

static int check(int n) {
  Noisy guard(n);
  if (n % 3 == 0) throw std::runtime_error("three");
  if (n % 4 == 0) throw n;
  return n;
}

static int catch_ints(int n) {
  try {
    return check(n) + check(n + 1);
  } catch (int thrown) {
    return -thrown;
  }
}

// Inlined into a long loop, this overflows the stack unless the stack pointer is restored.
static int scratch(int n) {
  volatile char *bytes = static_cast<char *>(__builtin_alloca(4096 + n % 2));
  bytes[4095] = 1;
  return bytes[4095];
}

static int kind(int n) {
  switch (n) {
    case 1: case 2: case 5: return 10;
    case 3: return 20;
    default: return n;
  }
}

int main() {
  Wide wide{{1, 2, 3, 4, 5}};
  long total = spoil(wide) + spoil(wide) + wide.words[2];
  for (int n = 0; n < 100000; n++) total += scratch(n);
  std::map<std::string, int> caught;
  std::function<int(int)> indirect = [&](int n) { return kind(n) + int(total); };
  for (int n = 1; n < 10; n++) {
    try {
      Noisy outer(100 + n);
      total += catch_ints(n) + indirect(n);
    } catch (const std::exception &error) {
      caught[error.what()] += n;
    }
  }
  std::printf("%ld %d\n", total, caught["three"]);
}
