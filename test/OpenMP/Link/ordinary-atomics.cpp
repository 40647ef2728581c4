// Loops that use atomics, but wait for nobody, are not made to yield. That
// would take a barrier.
//
// RUN: %{clang++} -O2 %s -o %t -Xoffload-linker --save-spirv=%t
// RUN: spirv-dis %t.0.spv | FileCheck %s --implicit-check-not=OpControlBarrier
// RUN: %{run} %t
// CHECK: OpAtomicCompareExchange

#include <atomic>

static std::atomic<int> &atomic(int &Plain) {
  return reinterpret_cast<std::atomic<int> &>(Plain);
}

struct Link {
  int Next, Value;
};

int main(int Count, char **) {
  int Size = 64 * Count, Largest = 0, Next = 0, Taken = 0, Found = 0, Sum = 0;
  float Product = 1;
  Link Links[64];
  for (int I = 0; I < 64; ++I)
    Links[I] = {I - 1, I};

#pragma omp target teams distribute parallel for map(Largest, Product, Next,   \
                                                         Taken, Found, Sum)
  for (int I = 0; I < Size; ++I) {
    std::atomic<int> &Best = atomic(Largest);
    for (int Old = Best; Old < I && !Best.compare_exchange_weak(Old, I);)
      ;
#pragma omp atomic
    Product *= I < 4 ? 2 : 1;

    // A queue of work.
    while (atomic(Next)++ < Size)
      ++atomic(Taken);

    // A search that ends early.
    for (int J = 0; J < Size && !atomic(Found).load(); ++J)
      if (Links[J].Value == I + 60)
        atomic(Found).store(1);

    // A walk along a list.
    for (int At = I; At >= 0; At = Links[At].Next) {
      int Seen;
#pragma omp atomic read
      Seen = Largest;
      if (Seen >= 0) {
#pragma omp atomic
        ++Sum;
      }
    }
  }
  return Largest != 63 || Product != 16 || Taken != 64 || !Found ||
         Sum != 64 * 65 / 2;
}
