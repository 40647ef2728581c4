// An update copies exactly the elements that its sections name.
//
// RUN: %{cc} -O2 %s -o %t && %{run} %t
// RUN: not %t backwards 2>&1 | FileCheck %s
// CHECK: 'Flat[8:2:-One]'{{.*}} has a step that is not positive
// RUN: %{clang} %{without}updates -DFEW %s -o %t && not %t

#include "../Mapping/Inputs/Expect.h"

#include <string.h>

enum { Size = 4 * 6 * 8 };
static int Data[4][6][8];
static struct {
  int Pad, Row[Size], Grid[24][8], *Far;
} Holder;

static void expectZeros(const int *Memory, const char *Items) {
  for (int I = 0; I < Size; ++I)
    if (Memory[I] != 0 || Holder.Pad != 0) {
      printf("from(%s): element %d is off by %d\n", Items, I, Memory[I]);
      exit(1);
    }
}

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH(I, First, Count, Step)                                            \
  for (int I = (First); (I) < (First) + (Count) * (Step); (I) += (Step))
// NOLINTEND(bugprone-macro-parentheses)
// The device has ones. Undo takes away those that should have come.
#define TRY(Memory, Undo, ...)                                                 \
  memset(Memory, 0, sizeof Data);                                              \
  PRAGMA(omp target update from(__VA_ARGS__))                                  \
  Undo;                                                                        \
  expectZeros((int *)(Memory), #__VA_ARGS__)

// clang-format off
static void sections(int One) {
  int Two = One + 1, Six = 6 * One, *Flat = (int *)Data;
  TRY(Data, EACH(I, 3, 5, 2) --Flat[I], Flat[3:5:Two]);
#ifndef FEW
  int (*Rows)[8] = Data[0], (*Sized)[Six] = (void *)Data;
  TRY(Data, EACH(I, 1, 6, 1) --Flat[I], Flat[One:Six:One]);
  TRY(Data, (void)0, Flat[One:One - 1:Two]);
  TRY(Data, EACH(I, 1, 3, 1) --Rows[I][5], Rows[1:3][5]);
  TRY(Data, EACH(I, 1, 6, 1) EACH(J, 0, 2, 1) --Rows[I][J], Rows[One:Six][:Two]);
  TRY(Data, EACH(I, 2, 2, 1) EACH(J, 0, 8, 1) --Rows[I][J], Rows[Two:Two][:Six + 2]);
  TRY(Data, EACH(I, 1, 3, 2) EACH(J, 2, 3, 2) --Rows[I][J], Rows[1:3:Two][2:3:2]);
  TRY(Data, EACH(J, 1, 2, 3) --Rows[2][J], Rows[Two][1:Two:3]);
  TRY(Data, EACH(I, 1, 3, 2) EACH(J, 1, 2, 3) --Sized[I][J], Sized[1:3:2][1: :3]);
  TRY(Data, EACH(I, 1, 2, 2) EACH(J, 0, 6, 1) --Sized[I][J], Sized[1:2:2]);
  TRY(Data, EACH(I, 1, 2, 2) EACH(K, 1, 3, 2) --Data[I][3][K], Data[1:2:2][3][1:3:Two]);
  TRY(Data, EACH(J, 1, 3, 2) EACH(K, 1, 3, 3) --Data[1][J][K], Data[1][1:3:2][1: :3]);
  TRY(Data, EACH(I, 1, 2, 2) EACH(J, 1, 2, 3) EACH(K, 0, 8, 1) --Data[I][J][K],
      Data[1:2:2][1:2:3][:]);
  TRY(Data, EACH(I, 0, 4, 1) EACH(K, 0, 8, 1) --Data[I][2][K], Data[0:4][Two]);
#endif
}

#ifndef FEW
static void membersAndPointers(int One) {
  int Two = One + 1, *Flat = (int *)Data, *Other = Flat + 100;
  int *Starts[4] = {Flat, Flat + 50, Flat + 20, Flat + 90};
  __typeof__(&Holder) To = &Holder;
  Holder.Far = Flat;
  TRY(Holder.Row, EACH(I, 3, 5, 2) --Holder.Row[I], Holder.Row[3:5:Two]);
  TRY(Holder.Grid, EACH(I, 1, 3, 2) EACH(J, 1, 2, 3) --To->Grid[I][J], To->Grid[1:3:Two][1:2:3]);
  TRY(Data, EACH(I, 3, 5, 2) --Flat[I], To->Far[3:5:Two]);
  TRY(Data, EACH(I, 1, 2, 2) EACH(J, 1, 3, 2) --Starts[I][J], Starts[1:2:2][1:3:Two]);
  TRY(Data, EACH(I, 0, 4, 1) EACH(J, 0, 5, 1) --Starts[I][J], Starts[0:4][0:5]);
  TRY(Data, EACH(I, 1, 3, 2) --Flat[I]; EACH(I, 0, 6, 1) --Other[I]; --Data[3][5][7],
      Data[3][5][7], Flat[1:3:Two], ([Two][3])Other);

  memset(Holder.Grid, 0, sizeof Data);
  TRY(Holder.Row, EACH(I, 3, 5, 2) --Holder.Row[I]; EACH(I, 2, 4, 1) --Holder.Grid[I][1],
      Holder.Row[3:5:Two], Holder.Grid[2:4][1]);
  expectZeros(Holder.Grid[0], "the second member");
}

static void toTheDevice(int Two) {
  int Sum = 0;
  memset(Data, 0, sizeof Data);
#pragma omp target update to(present : Data[1:Two][0:3:Two][7])
#pragma omp target map(Sum)
  for (int I = 0; I < Size; ++I)
    Sum += ((int *)Data)[I] ? 0 : I;
  EXPECT(Sum == 55 + 71 + 87 + 103 + 119 + 135);
}

struct Pair {
  int Mapped, Not;
};
#pragma omp declare mapper(struct Pair P) map(P.Mapped)

static void mappers(int Two) {
  struct Pair Pairs[3][4] = {0};
#pragma omp target data map(to : Pairs[0:1][0:4], Holder)
  {
    struct Pair *Row = Pairs[0];
    for (int I = 0; I < 4; ++I)
      Row[I] = (struct Pair){1, 1};
#pragma omp target update from(Row[1:2:Two])
    for (int I = 0; I < 4; ++I)
      EXPECT(Row[I].Mapped == (I % 2 == 0) && Row[I].Not == 1);
  }
}
#endif

int main(int One, char **Words) {
  int *Flat = (int *)Data;
  for (int I = 0; I < Size; ++I)
    Flat[I] = Holder.Row[I] = Holder.Grid[I / 8][I % 8] = 1;
  Holder.Pad = 1;
#pragma omp target enter data map(to : Data, Holder)
  Holder.Pad = 0;
  if (Words[1]) {
#pragma omp target update from(Flat[8:2:-One])
  }
  sections(One);
#ifndef FEW
  membersAndPointers(One);
  toTheDevice(One + 1);
  mappers(One + 1);
#endif
}
