// Each `show:` comment is a breakpoint, with the expressions that the debugger prints there.
namespace geometry {
enum class Kind : unsigned char { Round = 1, Square = 200 };

struct Named {
    const char *name = "unnamed";
    virtual ~Named() {}
};

class Shape : public virtual Named {
protected:
    Kind kind;

public:
    static int made;
    static constexpr int limit = -12;
    explicit Shape(Kind kind) : kind(kind) { made++; }
    virtual double area() const = 0;
};
int Shape::made = 0;

class Square : public Shape {
    double side;

public:
    Square(double side) : Shape(Kind::Square), side(side) {}
    double area() const override {
        return side * side; // show: side; kind; *this; made; limit
    }
};

namespace {
int hidden = 3;
}
}

template <typename T, int N> struct Row {
    T items[N];
    union {
        int tag;
        unsigned bits;
    };
    T last() const {
        return items[N - 1]; // show: items; N; sizeof(T); this->tag
    }
};

struct Counted {
    int count;
    Counted(int count) : count(count) {}
    Counted(const Counted &other) : count(other.count + 1) {}
    ~Counted() {}
};

void touch() {}

static Counted copy_of(Counted original, int &out) {
    Counted result(original.count);
    touch();
    out = original.count;
    touch();
    return result; // show: original; out; result
}

template <typename... Rest> static int count_of(Rest...) {
    return sizeof...(Rest); // show: geometry::hidden
}

static void fail(int code) {
    throw code; // show: code
}

int main() {
    using namespace geometry;
    Square square(1.5);
    const Shape &shape = square;
    Row<short, 3> row = {{1, 2, 3}, {-4}};
    int Counted::*field = &Counted::count;
    int seen = hidden;
    auto add = [&seen, step = 5](int more) {
        seen += step + more; // show: seen; step; more
    };
    add(row.last());
    Counted copy = copy_of(Counted(8), seen);
    double area = shape.area() + count_of(1, 'c');
    try {
        fail(copy.*field);
    } catch (int caught) {
        seen = caught; // show: caught; area; field; square.name; row
    }
    return seen == 0;
}
