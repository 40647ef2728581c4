// Different regions never share a kernel, and the copies of one region do.
//
// RUN: rm -rf %t && mkdir -p %t/elsewhere && cd %t && cp %s a.cpp && cp %s elsewhere/a.cpp
// RUN: %{clang++} -fPIC -c a.cpp -DNAME=one -DVALUE=1 -o 1.o
// RUN: %{clang++} -fPIC -c a.cpp -DNAME=two -DVALUE=2 -o 2.o
// RUN: %{clang++} -c a.cpp -o main.o && llvm-ar rc two.a 2.o
// RUN: %{c++} main.o 1.o two.a -o static && %{run} ./static
// RUN: llvm-nm static | grep 'shared.*region_id' | count 1
// RUN: %{clang++} -shared 1.o -o 1.so && %{clang++} -shared 2.o -o 2.so
// RUN: %{clang++} main.o ./1.so ./2.so -o dynamic && ./dynamic
//
// A copy of the source gives the same object, also with debug information.
// DEFINE: %{debug} = %{clang++} -g -fdebug-compilation-dir=. -c a.cpp -DNAME=one -DVALUE=1
// RUN: %{debug} && cd elsewhere && %{debug} && cd .. && cmp a.o elsewhere/a.o
//
// The host's pass cannot see this difference.
// RUN: %{clang++} -fPIC -c a.cpp -DNAME=one -DVALUE=1 -Xarch_device -DOTHER -o 3.o
// RUN: not %{clang++} -shared 1.o 3.o -o 3.so 2>&1 | FileCheck %s
// CHECK: two compilations of a file differ only on the device
//
// RUN: %{clang++} %{without}kernel-names -c a.cpp -DNAME=one -DVALUE=1 -o 1.o
// RUN: %{clang++} %{without}kernel-names -c a.cpp -DNAME=two -DVALUE=2 -o 2.o
// RUN: %{clang++} main.o 1.o 2.o -o static && not ./static

#ifdef NAME
template <class F> int apply(F Function) {
  int Result;
#pragma omp target map(from : Result)
  Result = Function();
  return Result;
}

inline int shared() {
  int Result;
#pragma omp target map(from : Result)
  Result = 1000;
  return Result;
}

namespace {
struct Functor {
  int operator()() const { return VALUE; }
};
} // namespace

static int Linked = 100 * VALUE;
#pragma omp declare target link(Linked)

static int region() {
  int Result;
#pragma omp target map(from : Result) map(to : Linked)
  Result = 10 * VALUE + Linked;
  return Result;
}

int NAME() { return shared() + region() + apply(Functor()); }
#else
int one(), two();
int main() { return one() != 1111 || two() != 1222; }
#endif
