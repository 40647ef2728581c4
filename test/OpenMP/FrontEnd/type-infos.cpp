// typeid of a type that the compiler knows works, and any other is refused.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: not %{clang++} -DOPERATOR='typeid(*Object) == typeid(Derived)' %s -o %t 2>&1 | FileCheck %s
// RUN: not %{clang++} -DOPERATOR='!dynamic_cast<Derived *>(Object)' %s -o %t 2>&1 | FileCheck %s
// RUN: %{clang++} %{without}type-infos -S -emit-llvm --offload-device-only %s -o - \
// RUN:   | not grep _ZTI

#include <typeinfo>

namespace {
struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {};

template <class T> const std::type_info &infoOf(T) { return typeid(T); }
} // namespace

int main(int One, char **) {
  int Right = 0;
#pragma omp target map(Right)
  {
    Derived Whole;
    const std::type_info &Chosen = One ? infoOf(One) : infoOf(1L);
    Right = Chosen == typeid(const int) && Chosen != typeid(long) &&
            *Chosen.name() == 'i' && typeid(Whole) == typeid(Derived) &&
            typeid(Whole) != typeid(Base);
#ifdef OPERATOR
    Base *volatile Object = &Whole;
    // CHECK: type-infos.cpp:[[@LINE+1]]: in the target region {{.*}} the device has no dynamic_cast, and no typeid
    Right = OPERATOR;
#endif
  }
  return !Right;
}
