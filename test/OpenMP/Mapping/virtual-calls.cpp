// Virtual calls on objects that the host made and mapped.
// RUN: %{c++} -O2 -Wno-openmp-mapping %s -o %t && %{run} %t
// RUN: %{run} --fails --check=CHECK %t unknown
// CHECK: a virtual call on an object whose class is not on the device. If the
// CHECK-SAME: host made the object, map it with its most derived type

// RUN: %{clang++} -w %{without}virtual-tables %s -o %t.unmended
// RUN: not %t.unmended 2>&1 | FileCheck %s

#include "Inputs/Expect.h"

#pragma omp begin declare target
struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};
struct Square : Shape {
  int area() const override { return Side * Side; }
  int Side = 6;
};
struct Named {
  virtual int initial() const;
};
int Named::initial() const { return 'n'; }
struct Counted {
  int Count = 3;
};
template <int Width> struct Strip final : Named, Shape, virtual Counted {
  int area() const override { return Width * Count; }
};
namespace {
struct Point : Shape {
  int area() const override { return -1; }
};
} // namespace

__attribute__((noinline)) static int measure(const Shape &S) {
  return S.area();
}
#pragma omp end declare target

struct HostOnly : Shape {
  int area() const override { return getchar(); }
};

static int measureOnDevice(const Shape *Mapped) {
  int Area = 0;
#pragma omp target map(from : Area)
  Area = measure(*Mapped);
  return Area;
}

int main(int Argc, char **) {
  Square Own;
  int Sum = 0;
#pragma omp target map(Own, Sum)
  Sum = measure(Own) + measure(Square());
  EXPECT(Sum == 72 && measure(Own) == 36);

  auto *Strips = new Strip<5>[2];
  struct {
    Point Points[2];
  } Figure;
  Strips[1].Count = 4;
#pragma omp target data map(to : Strips[0 : 2], Figure)
  {
    EXPECT(measureOnDevice(&Strips[1]) == 20);
    EXPECT(measureOnDevice(&Figure.Points[1]) == -1);
#pragma omp target map(Sum)
    Sum = Strips[0].Count + Strips[1].initial();
    EXPECT(Sum == 3 + 'n');
  }
  delete[] Strips;

  // Such an object can be mapped, as long as no call needs its table.
  auto *Other = new HostOnly;
#pragma omp target data map(to : Other[0 : 1])
  if (Argc > 1)
    measureOnDevice(Other);
  delete Other;
}
