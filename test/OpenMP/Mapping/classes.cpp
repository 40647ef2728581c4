// Mappers, members and lambdas.
// RUN: %{host-c++} %s -o %t.host && %t.host
// RUN: %{c++} %s -o %t && %{run} %t

#include "Inputs/Expect.h"

struct Vector {
  int Size;
  int *Data;
};
#pragma omp declare mapper(Vector V) map(V, V.Data[0 : V.Size])
#pragma omp declare mapper(OnlySize : Vector V) map(V.Size)

struct Matrix {
  int Count;
  Vector *Rows;
};
#pragma omp declare mapper(Matrix M) map(M, M.Rows[0 : M.Count])

// More components than a map type's 16 bits can number.
static void mappersNest() {
  constexpr int Count = 25000;
  static int Data[Count][2];
  static Vector Rows[Count];
  for (int I = 0; I < Count; ++I) {
    Data[I][0] = I;
    Rows[I] = {2, Data[I]};
  }
  Rows[7] = {0, nullptr};
  Matrix M{Count, Rows};
#pragma omp target
  for (int I = 0; I < M.Count; ++I)
    if (M.Rows[I].Data)
      M.Rows[I].Data[1] = M.Rows[I].Data[0] + 1;
  for (int I = 0; I < Count; ++I)
    EXPECT(I == 7 || (Rows[I].Data == Data[I] && Data[I][1] == I + 1));
  EXPECT(M.Rows == Rows && !isPresent(&M) && !isPresent(Rows) &&
         !isPresent(Data[Count - 1]));
}

static void modifiersReachAMappersParts() {
  int Data[1] = {1};
  Vector V{1, Data};
#pragma omp target enter data map(to : V)
#pragma omp target enter data map(to : V)
  Data[0] = 2;
#pragma omp target map(always, tofrom : V)
  V.Data[0] *= 10;
  EXPECT(Data[0] == 20);
  Data[0] = 3;
#pragma omp target update to(V)
#pragma omp target
  V.Data[0] *= 10;
#pragma omp target update from(V)
  EXPECT(Data[0] == 30 && V.Data == Data);
#pragma omp target exit data map(delete : V)
  EXPECT(!isPresent(&V) && !isPresent(Data));

#pragma omp target data map(mapper(OnlySize), to : V)
  EXPECT(isPresent(&V.Size) && !isPresent(Data));
}

struct Counter {
  void add() {
#pragma omp target map(Values[0 : 2], Total)
    Total = Values[0] + Values[1] + Step;
  }

  int Step;
  int *Values;
  int Total;
};

static void membersAreReachedThroughThis() {
  int Values[2] = {1, 2};
  Counter C{10, Values, 0};
  C.add();
  EXPECT(C.Total == 13 && C.Values == Values);
}

template <typename Fn> static void runPrivate(Fn Body) {
#pragma omp target
  Body();
}

template <typename Fn> static void runMapped(Fn Body) {
#pragma omp target map(to : Body)
  Body();
}

// Inline, or plain clang may number its lambdas differently for host and device.
inline void lambdasReachTheirCaptures() {
  int Values[2] = {1, 2}, *P = Values, Sum = 0;
#pragma omp target data map(Values, Sum)
  {
    Values[0] = -100;
    runPrivate([=] { P[1] += P[0]; });
    runMapped([=] { P[1] += P[0]; });
    runPrivate([&] { Sum += Values[1]; });
    runMapped([&] { Sum += Values[1]; });
    EXPECT(Sum == 0);
  }
  EXPECT(Values[1] == 4 && Sum == 8);

  // Neither the scalar nor the pointer itself is mapped.
  int Factor = 3;
  auto Scale = [&] { P[1] *= Factor; };
#pragma omp target data map(Values)
#pragma omp target
  Scale();
  EXPECT(Values[1] == 12 && P == Values);
}

int main() {
  expectOnDevice();
  mappersNest();
  modifiersReachAMappersParts();
  membersAreReachedThroughThis();
  lambdasReachTheirCaptures();
}
