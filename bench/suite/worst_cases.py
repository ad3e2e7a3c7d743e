"""More shapes, each aimed at the worst case of one of limpid's passes. They use the prelude of `shapes.py`."""

from collections.abc import Callable, Iterator

Lines = Iterator[str]


def cell(index: int) -> str:
    return f"ptr getelementptr (i64, ptr @cells, i64 {index % 1024})"


def total(names: list[str]) -> Lines:
    yield "%s0 = add i64 0, 1"
    yield from (f"%s{i + 1} = add i64 %s{i}, {name}" for i, name in enumerate(names))
    yield f"ret i64 %s{len(names)} }}"


def nested_loops(n: int) -> Lines:
    """Loop analysis, block frequencies and hoisting."""
    yield "define i64 @work(i64 %x) {\nbr label %h0"
    for i in range(n):
        yield f"h{i}:\n%m{i} = mul i64 %x, {i + 3}\nstore volatile i64 %m{i}, {cell(i + 1)}\nbr label %h{i + 1}"
    yield f"h{n}:"
    for i in reversed(range(n)):
        yield f"%l{i} = load volatile i64, {cell(0)}\n%c{i} = icmp eq i64 %l{i}, 1\nbr i1 %c{i}, label %h{i}, label %e{i}"
        yield f"e{i}:"
    yield "ret i64 %x }"


def many_loops(n: int) -> Lines:
    """Strength reduction, rotation and alignment."""
    yield "define i64 @work(i64 %v0) {\nbr label %e0\ne0:"
    for i in range(n):
        yield f"br label %h{i}\nh{i}:\n%i{i} = phi i64 [0, %e{i}], [%j{i}, %h{i}]"
        yield f"%a{i} = phi i64 [%v{i}, %e{i}], [%v{i + 1}, %h{i}]"
        yield f"%p{i} = getelementptr [3 x i64], ptr @cells, i64 %i{i}\n%l{i} = load i64, ptr %p{i}"
        yield f"%v{i + 1} = add i64 %a{i}, %l{i}\nstore i64 %v{i + 1}, ptr %p{i}\n%j{i} = add i64 %i{i}, 1"
        yield f"%c{i} = icmp ult i64 %j{i}, 3\nbr i1 %c{i}, label %h{i}, label %e{i + 1}\ne{i + 1}:"
    yield f"ret i64 %v{n} }}"


def rotating_phis(n: int) -> Lines:
    """Coalescing and parallel moves: the phis of one loop form a cycle."""
    yield "define i64 @work(i64 %x) {\nentry:\nbr label %loop\nloop:\n%i = phi i64 [0, %entry], [%j, %loop]"
    yield from (f"%p{i} = phi i64 [{i * i}, %entry], [%p{(i + 1) % n}, %loop]" for i in range(n))
    yield "%j = add i64 %i, 1\n%c = icmp ult i64 %j, 9\nbr i1 %c, label %loop, label %end\nend:"
    yield from total([f"%p{i}" for i in range(0, n, 2)])


def live_through_blocks(n: int) -> Lines:
    """Liveness and splitting: every value is live in every block."""
    yield "define i64 @work(i64 %x) {"
    yield from (f"%v{i} = load volatile i64, {cell(i)}" for i in range(n))
    for i in range(n):
        yield f"%c{i} = icmp ugt i64 %x, {i * 5}\nbr i1 %c{i}, label %t{i}, label %b{i}"
        yield f"t{i}:\nstore volatile i64 %x, {cell(i)}\nbr label %b{i}\nb{i}:"
    yield from total([f"%v{i}" for i in range(n)])


def distant_uses(n: int) -> Lines:
    """Sinking and CSE: values of the entry block are used, and computed again, far down the dominator tree."""
    yield "define i64 @work(i64 %x) {"
    yield from (f"%v{i} = mul i64 %x, {2 * i + 77}" for i in range(n))
    for i in range(n):
        yield f"%w{i} = mul i64 %x, {2 * (i // 2) + 77}\n%c{i} = icmp eq i64 %w{i}, 5"
        yield f"br i1 %c{i}, label %t{i}, label %b{i}\nt{i}:\nret i64 %v{i}\nb{i}:"
    yield "ret i64 %x }"


def interpreter(n: int) -> Lines:
    """Computed goto, whose dispatch is copied into each handler."""
    yield f"@table = constant [{n + 1} x ptr] ["
    yield ", ".join(f"ptr blockaddress(@work, %h{i})" for i in range(n + 1)) + "]"
    yield "define i64 @work(i64 %x) {\nentry:\nbr label %next\nnext:"
    yield "%at = phi i64 [0, %entry]" + "".join(f", [{i + 1}, %h{i}]" for i in range(n))
    yield "%v = phi i64 [%x, %entry]" + "".join(f", [%v{i}, %h{i}]" for i in range(n))
    yield "%p = getelementptr ptr, ptr @table, i64 %at\n%to = load ptr, ptr %p"
    yield "indirectbr ptr %to, [" + ", ".join(f"label %h{i}" for i in range(n + 1)) + "]"
    yield from (f"h{i}:\n%v{i} = mul i64 %v, {2 * i + 3}\nbr label %next" for i in range(n))
    yield f"h{n}:\nret i64 %v }}"


def common_tails(n: int) -> Lines:
    """Tail merging."""
    yield "define i64 @work(i64 %x) {"
    for i in range(n):
        yield f"%c{i} = icmp eq i64 %x, {i * 9}\nbr i1 %c{i}, label %t{i}, label %b{i}\nt{i}:"
        yield f"store volatile i64 {i}, {cell(i)}\nstore volatile i64 {i % 50}, {cell(1)}"
        yield f"call i64 @mix(i64 7)\nbr label %end\nb{i}:"
    yield "br label %end\nend:\nret i64 %x }"


def irreducible_ladder(n: int) -> Lines:
    """Dominators and block placement."""
    yield "define i64 @work(i64 %x) {\n%c = icmp ult i64 %x, 7\n" + f"br i1 %c, label %b{n - 1}, label %b1"
    for i in range(1, n):
        yield f"b{i}:\n%l{i} = load volatile i64, {cell(i)}\n%c{i} = icmp ugt i64 %l{i}, %x"
        yield f"br i1 %c{i}, label %b{i - 1}, label %b{i + 1}"
    yield f"b0:\nret i64 0\nb{n}:\nret i64 %x }}"


def shared_landing_pad(n: int) -> Lines:
    """One pad with a phi for every call."""
    yield "define i64 @work(i64 %v0) personality ptr @__gxx_personality_v0 {\nbr label %b0\nb0:"
    yield from (
        f"%v{i + 1} = invoke i64 @mix(i64 %v{i}) to label %b{i + 1} unwind label %pad\nb{i + 1}:" for i in range(n)
    )
    yield f"ret i64 %v{n}\npad:\n%p = phi i64 " + ", ".join(f"[%v{i}, %b{i}]" for i in range(n))
    yield "%e = landingpad {ptr, i32} cleanup\nret i64 %p }"


def many_arguments(n: int) -> Lines:
    """One instruction with very many operands."""
    yield "define i64 @sum(" + ", ".join(f"i64 %a{i}" for i in range(n)) + ") {"
    yield from total([f"%a{i}" for i in range(n)])
    yield "define i64 @work(i64 %x) {"
    yield from (f"%v{i} = xor i64 %x, {i}" for i in range(n))
    yield "%r = call i64 @sum(" + ", ".join(f"i64 %v{i}" for i in range(n)) + ")\nret i64 %r }"


def overlapping_allocas(n: int) -> Lines:
    """Stack colouring, where nothing can share."""
    yield "define i64 @work(i64 %x) {"
    yield from (f"%a{i} = alloca [{i % 7 + 1} x i64]" for i in range(n))
    for i in range(n):
        yield f"call void @llvm.lifetime.start.p0(ptr %a{i})\nstore volatile i64 %x, ptr %a{i}\nbr label %b{i}\nb{i}:"
    yield from (f"%v{i} = load volatile i64, ptr %a{i}\ncall void @llvm.lifetime.end.p0(ptr %a{i})" for i in range(n))
    yield from total([f"%v{i}" for i in range(0, n, 100)])


def many_constants(n: int) -> Lines:
    """The constant pool, and the fast tier's fallback."""
    yield "define i64 @work(i64 %x) {\n%v0 = insertelement <2 x i64> zeroinitializer, i64 %x, i64 0"
    yield from (f"%v{i + 1} = {('add', 'xor')[i % 2]} <2 x i64> %v{i}, <i64 {i * i}, i64 {i}>" for i in range(n))
    yield f"%r = extractelement <2 x i64> %v{n}, i64 0\nret i64 %r }}"


def growing_aggregate(n: int) -> Lines:
    """A value that is built member by member."""
    array = f"[{n} x i64]"
    yield f"define i64 @work(i64 %x) {{\n%a = alloca {array}\n%v0 = freeze {array} poison"
    yield from (f"%v{i + 1} = insertvalue {array} %v{i}, i64 %x, {i}" for i in range(n))
    yield f"store {array} %v{n}, ptr %a\n%r = load volatile i64, ptr %a\nret i64 %r }}"


def one_pointer(n: int) -> Lines:
    """Store merging, forwarding and long use lists: bytes are copied around behind one pointer."""
    yield f"@bytes = global [{n + 9} x i8] zeroinitializer\n@base = global ptr @bytes"
    yield "define i64 @work(i64 %x) {\n%p = load ptr, ptr @base\n%b = trunc i64 %x to i8"
    for i in range(n):
        yield f"%p{i} = getelementptr i8, ptr %p, i64 {i}\n%l{i} = load i8, ptr %p{i // 2}"
        yield f"%m{i} = xor i8 %l{i}, %b\nstore i8 %m{i}, ptr %p{i}"
    yield "%r = load i64, ptr %p\nret i64 %r }"


def bit_chain(n: int) -> Lines:
    """Known bits, demanded bits and selects, down one chain."""
    yield "define i64 @work(i64 %v0) {"
    for i in range(n):
        yield f"%a{i} = shl i64 %v{i}, 3\n%b{i} = and i64 %a{i}, 1048575\n%o{i} = or i64 %b{i}, {i % 8}"
        yield f"%c{i} = icmp ult i64 %o{i}, %v0\n%v{i + 1} = select i1 %c{i}, i64 %o{i}, i64 %v{i}"
    yield f"ret i64 %v{n} }}"


def inlined_calls(n: int) -> Lines:
    """The inliner and SROA: one block of calls whose callee has a branch and a variable."""
    yield "define internal i64 @step(i64 %x, i64 %k) {\n%a = alloca i64\nstore i64 %x, ptr %a"
    yield "%c = icmp ult i64 %x, %k\nbr i1 %c, label %t, label %e\nt:\n%m = call i64 @mix(i64 %k)"
    yield "store i64 %m, ptr %a\nbr label %e\ne:\n%r = load i64, ptr %a\nret i64 %r }"
    yield "define i64 @work(i64 %v0) {"
    yield from (f"%v{i + 1} = call i64 @step(i64 %v{i}, i64 {i * 977})" for i in range(n))
    yield f"ret i64 %v{n} }}"


def inlined_chain(n: int) -> Lines:
    """The inliner: each function is called once, by the next."""
    yield "define internal i64 @f0(i64 %x) { ret i64 %x }"
    for i in range(1, n + 1):
        yield f"define internal i64 @f{i}(i64 %x) {{\n%y = call i64 @f{i - 1}(i64 %x)"
        yield f"store volatile i64 %y, {cell(i)}\n%z = add i64 %y, {i}\nret i64 %z }}"
    yield f"define i64 @work(i64 %x) {{\n%r = call i64 @f{n}(i64 %x)\nret i64 %r }}"


def alias_queries(n: int) -> Lines:
    """Load elimination, dead stores and hoisting: a loop of accesses at distances that are not constant."""
    yield "define i64 @work(i64 %x) {\nentry:\n%k = and i64 %x, 511\n%p = getelementptr i64, ptr @cells, i64 %k"
    yield "br label %loop\nloop:\n%i = phi i64 [0, %entry], [%next, %loop]\n%v0 = add i64 %i, %x"
    for i in range(n):
        yield f"%q{i} = getelementptr i64, ptr %p, i64 {i % 500}\n%l{i} = load i64, ptr %q{i}"
        yield f"%v{i + 1} = add i64 %v{i}, %l{i}\nstore i64 %v{i + 1}, {cell(i * 13)}"
    yield "%next = add i64 %i, 1\n%more = icmp ult i64 %i, %k\nbr i1 %more, label %loop, label %exit"
    yield f"exit:\nret i64 %v{n} }}"


def counted_nests(n: int) -> Lines:
    """The passes over loops and the vectorizer: a row of counted loops, each in another."""
    yield "define i64 @work(i64 %v0) {\n%n = and i64 %v0, 63\nbr label %d0\nd0:"
    for i in range(n // 8):
        yield f"br label %o{i}\no{i}:\n%i{i} = phi i64 [0, %d{i}], [%ni{i}, %e{i}]"
        yield f"%t{i} = phi i64 [%v{i}, %d{i}], [%v{i + 1}, %e{i}]\nbr label %l{i}\nl{i}:"
        yield f"%j{i} = phi i64 [0, %o{i}], [%nj{i}, %l{i}]\n%s{i} = phi i64 [%t{i}, %o{i}], [%v{i + 1}, %l{i}]"
        yield f"%p{i} = getelementptr inbounds i64, ptr @cells, i64 %j{i}\n%w{i} = load i64, ptr %p{i}"
        yield f"%v{i + 1} = add i64 %s{i}, %w{i}\n%nj{i} = add nuw i64 %j{i}, 1\n%c{i} = icmp ult i64 %j{i}, %n"
        yield f"br i1 %c{i}, label %l{i}, label %e{i}\ne{i}:\nstore i64 %v{i + 1}, {cell(i % 64)}"
        yield f"%ni{i} = add nuw i64 %i{i}, 1\n%b{i} = icmp ult i64 %i{i}, %n"
        yield f"br i1 %b{i}, label %o{i}, label %d{i + 1}\nd{i + 1}:"
    yield f"ret i64 %v{n // 8} }}"


def long_lived_variables(n: int) -> Lines:
    """SROA and rotation: variables that live through one long loop, each changed on one path."""
    yield "define i64 @work(i64 %x) {"
    yield from (f"%v{i} = alloca i64\nstore i64 {i}, ptr %v{i}" for i in range(n // 4))
    yield "br label %head\nhead:\n%i = phi i64 [0, %0], [%next, %latch]\n%more = icmp ult i64 %i, 3"
    yield "br i1 %more, label %b0, label %done"
    for i in range(n // 4):
        yield f"b{i}:\n%l{i} = load volatile i64, {cell(i)}\n%c{i} = icmp eq i64 %l{i}, 0"
        yield f"br i1 %c{i}, label %t{i}, label %b{i + 1}\nt{i}:\n%o{i} = load i64, ptr %v{i}"
        yield f"%n{i} = add i64 %o{i}, %x\nstore i64 %n{i}, ptr %v{i}\nstore volatile i64 %i, {cell(i + 512)}"
        yield f"br label %b{i + 1}"
    yield f"b{n // 4}:\nbr label %latch\nlatch:\n%next = add i64 %i, 1\nbr label %head\ndone:"
    yield from (f"%e{i} = load i64, ptr %v{i}" for i in range(n // 4))
    yield from total([f"%e{i}" for i in range(n // 4)])


SHAPES: list[Callable[[int], Lines]] = [
    nested_loops, many_loops, rotating_phis, live_through_blocks, distant_uses, interpreter, common_tails,
    irreducible_ladder, shared_landing_pad, many_arguments, overlapping_allocas, many_constants, growing_aggregate,
    one_pointer, bit_chain, inlined_calls, inlined_chain, alias_queries, counted_nests, long_lived_variables,
]
