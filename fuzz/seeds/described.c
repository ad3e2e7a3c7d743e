// Small, so that its debug info is too.
struct pair { int low : 3; union { long whole; char bytes[8]; }; };
enum side { LEFT = -1, RIGHT };
static inline int twice(int x) { return x + x; }
_Thread_local enum side side;
long sum(struct pair *pair, int count) {
  for (int i = 0; i < count; i++)
    pair->whole += twice(pair->low) * side;
  return pair->whole;
}
