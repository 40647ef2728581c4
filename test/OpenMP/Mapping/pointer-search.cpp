// The search for pointers to attach reaches all that a region can reach, and
// changes nothing that a program may count on without it.
//
// RUN: %{clang++} -O2 -Wno-openmp-mapping %s %S/Inputs/unseen-callees.cpp -o %t
// RUN: %{run} %t && %t 2>&1 | FileCheck %s --implicit-check-not=warning

#include "Inputs/Expect.h"
#include "Inputs/unseen-callees.h"

#include <vector>

/// The statement must add 1 to the device's copy, and leave the host's alone.
#define EXPECT_BUMP(...)                                                       \
  Cells[0] = 0;                                                                \
  _Pragma("omp target data map(Cells)") {                                      \
    _Pragma("omp target") { __VA_ARGS__; }                                     \
    EXPECT(Cells[0] == 0);                                                     \
  }                                                                            \
  EXPECT(Cells[0] == 1)

static int Cells[1];

template <int Depth> struct Nest {
  void bump() const { Inner->bump(); }
  Nest<Depth - 1> *Inner;
};
template <> struct Nest<0> {
  void bump() const { ++*Cell; }
  int *Cell;
};

static void anyDepth() {
  Nest<0> A{Cells};
  Nest<1> B{&A};
  Nest<2> C{&B};
  Nest<3> D{&C};
  Nest<4> E{&D};
#pragma omp target data map(to : A, B, C, D)
  {
    EXPECT_BUMP(E.bump());
  }

  // The second launch finds the first one's search remembered.
  std::vector<Node> List(1000);
  for (size_t I = 1; I < List.size(); ++I)
    List[I - 1].Next = &List[I];
  List.back().Cell = Cells;
  Node *First = List.data();
#pragma omp target data map(First[0 : 1000])
  for (int Turn = 0; Turn < 3; ++Turn) {
    // CHECK: warning: {{.*}} without a clause, so a function that is virtual or in another file gets
    EXPECT_BUMP(bumpLastOf(*First));
    EXPECT_BUMP(Node *N = First; while (N->Next) N = N->Next; ++*N->Cell);
  }
  EXPECT(List[0].Next == &List[1] && List.back().Cell == Cells);

  Node Ring[2] = {{&Ring[1], nullptr}, {&Ring[0], Cells}};
  EXPECT_BUMP(++*Ring[0].Next->Next->Next->Cell);
}

struct Left : virtual Node {};
struct Right : virtual Node {};
struct Diamond : Left, Right {};
struct Padding {
  long Unused;
};
struct Leaf : Padding, Range {
  int *Cell;
};

static void anyBase() {
  Diamond Both;
  Both.Next = nullptr, Both.Cell = Cells;
  EXPECT_BUMP(++*Both.Cell);
  Right *Part = &Both;
#pragma omp target data map(to : Both)
  {
    EXPECT_BUMP(++*Part->Cell);
  }

  Shape *Unknown = mapShape(Cells);
  // CHECK: warning: {{.*}} 'Cells' {{.*}} a function that is virtual
  EXPECT_BUMP(Unknown->bump());

  Leaf Whole{{}, {}, Cells};
  Range *Base = &Whole;
#pragma omp target data map(to : Whole)
  {
    EXPECT_BUMP(++*static_cast<Leaf *>(Base)->Cell);
  }
}

static void anyOperation() {
  Node Holder{nullptr, Cells};
  EXPECT_BUMP(__atomic_fetch_add(Holder.Cell, 1, __ATOMIC_RELAXED));
  EXPECT_BUMP(new (Holder.Cell) int(1));
  EXPECT_BUMP(auto [Next, Cell] = Holder; *Cell = !Next);
  // CHECK: warning: {{.*}} a region that copies it
  EXPECT_BUMP(int *Own = nullptr, *Other = Holder.Cell; std::swap(Own, Other);
              ++*Own);
  // CHECK: warning: {{.*}} 'Cells' {{.*}} uses it as a number
  EXPECT_BUMP(++*reinterpret_cast<int *>(uintptr_t(Holder.Cell) & ~3UL));
}

static void anyVariable() {
  setHidden(Cells);
  // CHECK: warning: {{.*}} 'Cells' {{.*}} in another file
  EXPECT_BUMP(bumpHidden());
}

struct Buffer {
  long fill() {
    for (int *Next = Begin; Next < End; ++Next)
      *Next = 7;
    Copy = Foreign;
    return End - Begin;
  }
  int *Begin, *End, *Foreign, *Copy;
};

static void unmappedPointerKeepsItsValue() {
  int Mapped[4] = {}, Unmapped[4];
  Buffer B{Mapped, Mapped + 4, Unmapped, nullptr};
  long Length = 0;
  uintptr_t Seen = 0;
#pragma omp target map(Mapped, Length, Seen)
  Length = B.fill(), Seen = uintptr_t(B.Foreign);
  EXPECT(Length == 4 && Mapped[3] == 7 && Seen == uintptr_t(Unmapped));
  EXPECT(B.Copy == Unmapped && B.Foreign == Unmapped && B.Begin == Mapped);
}

static int *getCell(const Node &Holder) { return Holder.Cell; }

static void copiedPointerKeepsItsValue() {
  int Other[1] = {}, *Copies[2] = {};
  Node Followed{nullptr, Other}, Copied{nullptr, Cells};
#pragma omp target map(Cells, Other)
  ++*Followed.Cell, Copies[0] = Copied.Cell;
#pragma omp target map(Cells)
  Copies[1] = getCell(Copied);
  EXPECT(Other[0] == 1 && Copies[0] == Cells && Copies[1] == Cells);
}

/// The elements of an array share one result of the analysis.
static void ambiguousPointerIsReported() {
  int Followed[1] = {}, Copied[1] = {}, *Copy = nullptr;
  Node Pair[2] = {{nullptr, Followed}, {nullptr, Copied}}, Whole = {};
#pragma omp target data map(to : Pair) map(Copied)
#pragma omp target data map(Pair[0].Cell[0 : 1])
  {
    // CHECK: warning: a pointer to 'Copied' {{.*}} a region that copies it
#pragma omp target map(Copy)
    ++*Pair[0].Cell, Copy = Pair[1].Cell;
    // The pointer is still attached when a region only copies it.
    // CHECK: warning: a pointer to 'Copied' {{.*}} a region that copies it
#pragma omp target
    Whole = Pair[1];
  }
  // Nothing is reported where clauses attach, or where nothing follows.
#pragma omp target map(to : Pair) map(Copied)
  Whole = Pair[1];
  Node Named = Pair[0];
#pragma omp target map(to : Named) map(Named.Cell[0 : 1])
  bumpLastOf(Named);
  EXPECT(Followed[0] == 2 && Whole.Cell == Copied);
}

static void differencesStayRight() {
  int Values[2][8] = {};
  Range Bounds{Values[0], Values[0] + 8};
  long Length = 0;
#pragma omp target data map(Bounds.Begin[0 : 2])
#pragma omp target map(Length)
  Length = Bounds.End - Bounds.Begin;
  EXPECT(Length == 8);

  // The end of the first row is also the start of another mapping.
  int *First = Values[0], *Second = Values[1];
#pragma omp target data map(Second[0 : 8])
#pragma omp target data map(First[0 : 8])
#pragma omp target
  Bounds.Begin[0] = Bounds.End - Bounds.Begin;
  EXPECT(Values[0][0] == 8);

  // CHECK: warning: {{.*}} may subtract a pointer to 'First[0:2]' {{.*}} neither is attached
  for (int Turn = 0; Turn < 2; ++Turn) {
#pragma omp target map(First[0 : 2], Length)
    Length += measure(Bounds);
  }
  EXPECT(Length == 24);
}

int main() {
  anyDepth();
  anyBase();
  anyOperation();
  anyVariable();
  unmappedPointerKeepsItsValue();
  copiedPointerKeepsItsValue();
  ambiguousPointerIsReported();
  differencesStayRight();
}
