// Calls through pointers, and the calls that constructors of variables need.
//
// RUN: %{c++} -O2 %s -o %t && %{run} --check=CHECK %t
// RUN: %{clang++} -O0 -g %s -o %t -Xoffload-linker --save-spirv=%t
// RUN: %{run} --check=CHECK %t
// RUN: spirv-dis %t.0.spv | not grep FunctionPointer
// RUN: %{run} --fails --check=BAD %t host-pointer
// RUN: %{run} --fails --check=HEAP OMP_TARGET_OFFLOAD=default LIBOMPTARGET_HEAP_SIZE=16 %t
// HEAP: fatal error: the constructors of device {{.}} failed: {{.*}} no room

#include <cmath>
#include <cstdio>
#include <omp.h>

#pragma omp begin declare target
struct Noisy {
  explicit Noisy(int Id) : Id(Id), Heap(new int(Id * 10)) {}
  ~Noisy() {
    if (!omp_is_initial_device())
      printf("destroyed %d\n", Id);
    delete Heap;
  }
  int Id, *Heap;
};
struct Seed {
  Seed() : Value(omp_is_initial_device() ? 0 : 1) {}
  int Value;
};
extern Seed First;
Noisy Early(First.Value), Late(Early.Id + 1);
[[gnu::init_priority(200)]] Seed First;

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
  virtual int corners() const { return 0; }
  int twice() const { return 2 * area(); }
};
struct Named {
  virtual char initial() const { return '?'; }
};
struct Square : virtual Named, Shape {
  explicit Square(int Side) : Side(Side) {}
  int area() const override { return Side * Side; }
  int corners() const override { return 4; }
  char initial() const override { return 's'; }
  int Side;
};
struct Pair : Shape {
  Pair(const Shape &A, const Shape &B) : A(A), B(B) {}
  int area() const override { return A.area() + B.area(); }
  const Shape &A, &B;
};

static float halve(float X) { return X / 2; }
float (*Table[])(float) = {halve, floorf, nullptr};
#pragma omp end declare target

int triple(int X) { return omp_is_initial_device() ? -1 : 3 * X; }
#pragma omp declare target to(triple) indirect
static int hostOnly(int X) { return X; }

int main(int Count, char **) {
  int One = Count > 0;
  int (*Given)(int) = Count > 1 ? hostOnly : triple;
#pragma omp target
  printf("constructed %d %d\n", *Early.Heap, *Late.Heap);
  // CHECK: constructed 10 20

  // An object outlives the kernel that made it.
  Shape *Kept = nullptr;
#pragma omp target map(from : Kept)
  Kept = new Square(3);
#pragma omp target is_device_ptr(Kept)
  {
    Square Small(2);
    Pair Inner(*Kept, Small), Outer(Inner, Small);
    const Shape *Shapes[] = {&Small, &Outer};
    const Named *Names[] = {nullptr, &Small};
    int (Shape::*Members[])() const = {&Shape::twice, &Shape::corners};
    printf("virtual %d %d %c\n", Shapes[One]->area(), Shapes[One]->corners(),
           Names[One]->initial());
    // CHECK: virtual 17 0 s
    printf("members %d %d\n", (Kept->*Members[One - 1])(),
           (Kept->*Members[One])());
    // CHECK: members 18 4
    delete Kept;
    printf("table %g %g %d %d\n", Table[One - 1](5), Table[One](5.5F),
           Table[One - 1] == halve, !Table[One + 1]);
    // CHECK: table 2.5 5 1 1
  }

#pragma omp target firstprivate(Given)
  printf("indirect %d\n", Given(5));
  // CHECK: indirect 15
  // BAD: a host function needs 'declare target indirect'

  // CHECK: destroyed 2
  // CHECK: destroyed 1
}
