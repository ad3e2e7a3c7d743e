// Virtual bases, templates, static guards and exceptions, with no headers, so that any clang compiles it.
extern "C" int printf(const char *, ...);

volatile int seed = 4;

struct Base {
    int id = seed;
    virtual ~Base() { printf("~Base %d\n", id); }
    virtual int rank() const { return id; }
};
struct Left : virtual Base { int rank() const override { return id * 2; } };
struct Right : virtual Base { virtual long extra(long by) { return id + by; } };
struct Both : Left, Right { long extra(long by) override { return rank() * by; } };

template <typename T, int N> struct Stack {
    T items[N];
    int size = 0;
    void push(T item) {
        if (size == N)
            throw Both();
        items[size++] = item;
    }
    template <typename F> T fold(F combine) const {
        T result{};
        for (int i = 0; i < size; i++)
            result = combine(result, items[i]);
        return result;
    }
};

struct Noisy {
    const char *name;
    Noisy(const char *name) : name(name) { printf("+%s\n", name); }
    ~Noisy() { printf("-%s\n", name); }
} global("global");

inline int next_ticket() {
    static int ticket = seed * 10;
    return ticket++;
}

int main() {
    Stack<double, 3> stack;
    try {
        Noisy guard("guard");
        for (int i = 0; i < seed; i++)
            stack.push(next_ticket() / 4.0);
    } catch (int) {
        return 1;
    } catch (Right &caught) {
        long (Right::*method)(long) = &Right::extra;
        printf("%ld %d\n", (caught.*method)(seed), dynamic_cast<Left *>(&caught)->rank());
    }
    Base *owned = new Both;
    printf("%g %d\n", stack.fold([&](double sum, double item) { return sum + item * owned->id; }), owned->rank());
    delete owned;
}
