// A kernel keeps `restrict`, unless another of its pointers may be based on the
// restricted one.
//
// RUN: %{clang++} -O2 -Xoffload-linker --save-spirv=%t %s -o %t && %{run} %t
// RUN: spirv-val %t.0.spv
// RUN: spirv-dis %t.0.spv | grep 'FuncParamAttr NoAlias' | count 3
// RUN: %{clang++} -g --offload-device-only -S -emit-llvm %s -o - \
// RUN:   | grep '^define.*spir_kernel' | sed 's/ %[^,)]*//g' | FileCheck %s
// RUN: %{clang++} %{without}restrict-pointers --offload-device-only -S \
// RUN:   -emit-llvm %s -o - | grep '^define.*_derived_l.*, ptr noalias'

#include "../Mapping/Inputs/Expect.h"

#include <omp.h>

constexpr int Count = 64;

extern "C" {

// CHECK: _plain_l{{[^,]*}}, ptr {{[^,]*}}"omp-restrict", ptr {{[^,]*}}noundef)
void plain(int *__restrict To, const int *From) {
#pragma omp target teams distribute parallel for map(To[ : Count])             \
    map(to : From[ : Count])
  for (int I = 0; I < Count; ++I)
    for (int J = 0; J <= I; ++J)
      To[I] += From[J];
}

// CHECK-NEXT: _locals_l{{.*}}"omp-restrict",{{.*}}"omp-restrict")
void locals(int *Both) {
  int *__restrict First = Both;
  int *__restrict Second = Both + 1;
#pragma omp target map(First[ : 1], Second[ : 1])
  *First = ++*Second;
}

// CHECK-NOT: omp-restrict
// CHECK: _derived_l
// CHECK-NOT: omp-restrict
void derived(int *__restrict Base) {
  int *Next = Base + 1;
#pragma omp target map(Base[ : 2])
  Base[1] = 1, *Next = 2, Base[0] = Base[1];
}

void assigned(int *__restrict Base, int *Next) {
  Next = Base + 1;
#pragma omp target map(Base[ : 2])
  Base[1] = 1, *Next = 3, Base[0] = Base[1];
}

void referred(int *__restrict Base) {
  int &Next = Base[1];
#pragma omp target data map(Base[ : 2])
#pragma omp target map(Next)
  Base[1] = 1, Next = 4, Base[0] = Base[1];
}

void mixed(int *__restrict Host, int *__restrict Device) {
#pragma omp target is_device_ptr(Device)
  Host[1] = 1, Device[1] = 5, Host[0] = Host[1];
}

void deferred(int *__restrict First, int *__restrict Second) {
#pragma omp target nowait
  First[1] = 1, Second[1] = 6, First[0] = First[1];
}

// The link step finds the pointer in the struct, and the barrier.
// CHECK: _stored_l{{.*}}"omp-restrict"
struct View {
  int *Next;
};
void stored(int *__restrict Base) {
  View Rest{Base + 1};
#pragma omp target data map(Base[ : 2])
#pragma omp target map(to : Rest, Rest.Next[ : 1])
  Base[1] = 1, *Rest.Next = 7, Base[0] = Base[1];
}

void shared(int *__restrict Cells) {
#pragma omp target parallel num_threads(2) map(Cells[ : 2])
  {
    int Thread = omp_get_thread_num(), Before = Cells[1];
#pragma omp barrier
    if (Thread == 1)
      Cells[1] = Before + 1;
#pragma omp barrier
    if (Thread == 0)
      Cells[0] = Cells[1];
  }
}

} // extern "C"

int main() {
  int To[Count] = {}, From[Count];
  for (int I = 0; I < Count; ++I)
    From[I] = I;
  plain(To, From);
  EXPECT(To[Count - 1] == Count * (Count - 1) / 2);

  int Pair[2] = {};
  locals(Pair);
  EXPECT(Pair[0] == 1);
  derived(Pair);
  EXPECT(Pair[0] == 2);
  assigned(Pair, nullptr);
  EXPECT(Pair[0] == 3);
  referred(Pair);
  EXPECT(Pair[0] == 4);
#pragma omp target data map(Pair)
  mixed(Pair,
        static_cast<int *>(omp_get_mapped_ptr(Pair, omp_get_default_device())));
  EXPECT(Pair[0] == 5);
#pragma omp target data map(Pair)
  {
    deferred(Pair, Pair);
#pragma omp taskwait
  }
  EXPECT(Pair[0] == 6);
  stored(Pair);
  EXPECT(Pair[0] == 7);
  shared(Pair);
  EXPECT(Pair[0] == 8);
}
