// Names that are hard to show: long template instances, a declared template parameter, and letters outside ASCII.

namespace a_library_with_a_long_name {
template <class T> struct Inner {};
template <class T> struct Outer {};
template <class T> using Deep = Outer<Outer<Outer<Outer<Outer<Inner<T>>>>>>;
} // namespace a_library_with_a_long_name
using a_library_with_a_long_name::Deep;

template <class T> int visit(T *) { return 1; }
template int visit(Deep<float> *);
template int visit(Deep<double> *);

template <auto N> int times(int x) { return N * x; }
template int times<3>(int);

int größe(int x) { return x; }
