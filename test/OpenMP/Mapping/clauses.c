// OpenMP 5.2's rules for map clauses.
// RUN: %{host-cc} -fopenmp-version=52 -fopenmp-extensions %s -o %t.host
// RUN: %t.host
// RUN: %{cc} -fopenmp-version=52 -fopenmp-extensions %s -o %t
// RUN: %{run} --also=all %t

#include "Inputs/Expect.h"

#include <stdint.h>
#include <string.h>

static void copiesHappenAtFirstAndLastReference(void) {
  int X = 1, Seen = 0;
#pragma omp target enter data map(to : X)
  X = 2;
#pragma omp target enter data map(to : X)
#pragma omp target map(tofrom : X) map(from : Seen)
  Seen = X, X = 3;
  EXPECT(Seen == 1 && X == 2);
#pragma omp target exit data map(from : X)
  EXPECT(X == 2 && isPresent(&X));
#pragma omp target exit data map(from : X)
  EXPECT(X == 3 && !isPresent(&X));
#pragma omp target exit data map(from : X)
  EXPECT(X == 3);
}

static void alwaysCopiesWhateverTheCount(void) {
  int A[3] = {1, 1, 1};
#pragma omp target data map(to : A)
  {
    A[0] = A[1] = 5;
#pragma omp target map(always, tofrom : A[1 : 2])
    A[2] = A[0] + A[1], A[0] = 0;
    EXPECT(A[0] == 5 && A[2] == 6);
  }
}

static void aConstructCountsOnce(void) {
  int A[4] = {1, 2, 3, 4}, *P = A, *Q = A + 2;
#pragma omp target enter data map(alloc : P[0 : 4]) map(to : Q[0 : 2])
#pragma omp target map(present, alloc : Q[0 : 2])
  Q[1] += Q[0];
#pragma omp target exit data map(from : Q[0 : 2])
  EXPECT(A[3] == 7 && !isPresent(A));
}

static void deleteIgnoresTheCountButNotHold(void) {
  int X = 1;
#pragma omp target enter data map(to : X)
#pragma omp target enter data map(to : X)
#pragma omp target exit data map(delete : X)
  EXPECT(!isPresent(&X));

#pragma omp target data map(ompx_hold, tofrom : X)
  {
#pragma omp target enter data map(alloc : X)
#pragma omp target exit data map(delete : X)
#pragma omp target exit data map(from : X)
    EXPECT(isPresent(&X));
#pragma omp target map(present, alloc : X)
    X = 2;
  }
  EXPECT(X == 2 && !isPresent(&X));
}

static void pointersFindTheirSections(void) {
  int A[8] = {0}, *Base = A, *Inside = A + 5, Other = 0, *Stray = &Other;
  uintptr_t Seen = 0;
#pragma omp target data map(Base[4 : 4])
#pragma omp target map(from : Seen)
  Base[4] = 1, *Inside = 2, Seen = (uintptr_t)Stray;
  EXPECT(A[4] == 1 && A[5] == 2 && Seen == (uintptr_t)&Other);

  // An implicit map takes the part that is there.
#pragma omp target data map(A[2 : 2])
#pragma omp target
  A[3] = 7;
  EXPECT(A[3] == 7 && !isPresent(A + 3));
}

typedef struct Node {
  int Before;
  int *Values;
  struct Node *Next;
  int After;
} Node;

static void attachedPointersSurviveCopies(void) {
  int Values[2] = {1, 2}, Far[1] = {10};
  Node Last = {.Values = Far}, First = {3, Values, &Last, 4};
#pragma omp target enter data map(to : First, First.Values[0 : 2])
#pragma omp target enter data map(to : First.Next[0 : 1],                      \
                                      First.Next->Values[0 : 1])
  Values[0] = Far[0] = -1;
  First.Before = 30;
#pragma omp target update to(First)
#pragma omp target
  First.After = First.Before + First.Values[0] + First.Next->Values[0];
#pragma omp target update from(First)
  EXPECT(First.After == 41 && First.Values == Values && First.Next == &Last);

  // New storage is attached anew.
#pragma omp target exit data map(release : Values)
  int Others[1] = {5};
  First.Values = Others;
#pragma omp target map(First.Values[0 : 1])
  ++First.Values[0];
  EXPECT(Others[0] == 6);
#pragma omp target exit data map(from : First) map(release : Last, Far)
  EXPECT(First.Values == Others && !isPresent(&First) && !isPresent(Far));
}

static void membersKeepTheirLayout(void) {
  struct {
    char Unmapped[68], First, Skipped;
    _Alignas(64) int Wide;
    int Tail[100];
  } S = {.First = 1, .Skipped = 2, .Wide = 3};
  _Alignas(1024) char Page[1024];
  uintptr_t Addresses[2] = {1, 1};
#pragma omp target map(S.First, S.Wide, S.Tail[0 : 2]) map(alloc : Page)
  {
    S.Tail[1] = S.First + S.Wide;
    S.Skipped = 9;
    Addresses[0] = (uintptr_t)&S.Wide;
    Addresses[1] = (uintptr_t)Page;
  }
  EXPECT(S.Tail[1] == 4 && S.Skipped == 2);
  EXPECT(Addresses[0] % 64 == 0 && Addresses[1] % 1024 == 0);
}

static void stridedUpdatesTouchOnlyTheirElements(void) {
  int A[4][6][8] = {0}, Flat[16], *P = Flat;
  for (int I = 0; I < 16; ++I)
    Flat[I] = I;
#pragma omp target data map(to : A, Flat)
  {
    memset(A, 1, sizeof(A));
    memset(Flat, 0, sizeof(Flat));
#pragma omp target update to(A[1 : 2][0 : 3 : 2][1 : 3 : 3])
#pragma omp target update from(P[1 : 4 : 3])
#pragma omp target update from(A)
  }
  for (int I = 0; I < 4; ++I)
    for (int J = 0; J < 6; ++J)
      for (int K = 0; K < 8; ++K)
        EXPECT(!!A[I][J][K] == (I % 3 != 0 && J % 2 == 0 && K % 3 == 1));
  for (int I = 0; I < 16; ++I)
    EXPECT(Flat[I] == (I % 3 == 1 && I < 13 ? I : 0));
}

typedef struct {
  int *Value;
} Box;
#pragma omp declare mapper(Box B) map(B, B.Value[0 : 1])

static void stridedMembersAndMappers(void) {
  struct {
    int Head[4], Flat[8], Square[4][4];
  } S = {0};
  int Values[5] = {0};
  Box Boxes[5] = {Values, Values + 1, Values + 2, Values + 3, Values + 4};
#pragma omp target data map(S, Boxes)
  {
    memset(&S, 1, sizeof(S));
    memset(Values, 1, sizeof(Values));
#pragma omp target update to(S.Flat[1 : 3 : 2])
#pragma omp target update to(S.Square[1 : 2 : 2][1 : 2 : 2])
#pragma omp target update to(Boxes[1 : 2 : 2])
  }
  for (int I = 0; I < 16; ++I) {
    EXPECT(!S.Head[I % 4] && !!S.Flat[I % 8] == (I % 2 && I % 8 < 7));
    EXPECT(!!S.Square[I / 4][I % 4] == (I / 4 % 2 && I % 2));
    EXPECT(!!Values[I % 5] == I % 5 % 2);
  }
}

// clang describes these in another way than those of a constant length.
static void stridedLengthsMayBeVariable(int Length) {
  int A[3][16] = {0};
  char Text[] = "........";
#pragma omp target data map(A, Text)
  {
    memset(A, 1, sizeof(A));
    memset(Text, 'x', 8);
#pragma omp target update to(A[0 : 2 : 2][1 : Length : 3], Text[1 : Length : 2])
  }
  for (int I = 0; I < 3; ++I)
    for (int J = 0; J < 16; ++J)
      EXPECT(!!A[I][J] == (I != 1 && J % 3 == 1 && J / 3 < Length));
  for (int I = 0; I < 8; ++I)
    EXPECT((Text[I] == 'x') == (I % 2 && I / 2 < Length));
}

static void deviceAddressesCanBeUsed(void) {
  int A[4] = {0}, *P = A, X = 0, Other = 0, *Stray = &Other;
  int Device = omp_get_default_device();
  int *HostX = &X;
#pragma omp target data map(P[1 : 3], X) use_device_ptr(P, Stray)              \
    use_device_addr(X)
  {
    EXPECT(P != A && P + 1 == omp_get_mapped_ptr(A + 1, Device));
    EXPECT(&X != HostX && &X == omp_get_mapped_ptr(HostX, Device));
    EXPECT(Stray == &Other);
#pragma omp target is_device_ptr(P) has_device_addr(X)
    P[2] = 5, X = 6;
  }
  EXPECT(A[2] == 5 && X == 6 && !isPresent(&X));
}

int Declared = 7, Linked[3] = {1, 2, 3}, *DeclaredPointer;
#pragma omp declare target(Declared, DeclaredPointer)
#pragma omp declare target link(Linked)
static int useGlobals(void) { return Declared + Linked[2]++; }
#pragma omp declare target(useGlobals)

static void declaredVariablesStay(void) {
  EXPECT(isPresent(&Declared) && !isPresent(Linked));
  int Seen = 0, Values[1] = {0};
  Declared = 100;
#pragma omp target map(Declared, Linked, Seen)
  Seen = useGlobals();
  EXPECT(Seen == 10 && Linked[2] == 4 && Declared == 100);
#pragma omp target exit data map(delete : Declared)
#pragma omp target update to(Declared)
  DeclaredPointer = Values;
#pragma omp target map(Linked, DeclaredPointer[0 : 1])
  DeclaredPointer[0] = useGlobals();
  EXPECT(Values[0] == 104 && DeclaredPointer == Values && !isPresent(Linked));
}

static void firstprivateIsACopy(void) {
  char Odd[3] = {1, 2, 3};
  long Small[2] = {10, 20}, Sum = 0;
  int Large[5000] = {[4999] = 300};
  float Scalar = 4000;
#pragma omp target data map(to : Small)
  {
    Small[1] = 50;
#pragma omp target firstprivate(Odd, Small, Large, Scalar) map(from : Sum)
    {
      Sum = Odd[2] + Small[1] + Large[4999] + (long)Scalar;
      Odd[2] = 0, Small[1] = 0, Large[4999] = 0;
    }
  }
  EXPECT(Sum == 4353 && Odd[2] == 3 && Small[1] == 50 && Large[4999] == 300);
}

int main(void) {
  expectOnDevice();
  copiesHappenAtFirstAndLastReference();
  alwaysCopiesWhateverTheCount();
  aConstructCountsOnce();
  deleteIgnoresTheCountButNotHold();
  pointersFindTheirSections();
  attachedPointersSurviveCopies();
  membersKeepTheirLayout();
  stridedUpdatesTouchOnlyTheirElements();
  stridedMembersAndMappers();
  for (int Length = 0; Length <= 4; ++Length)
    stridedLengthsMayBeVariable(Length);
  deviceAddressesCanBeUsed();
  declaredVariablesStay();
  firstprivateIsACopy();
}
