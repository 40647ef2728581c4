// A region in a member function reaches all of `*this`, whichever members it
// names.
//
// RUN: %{c++} -O2 %s -o %t && %{run} %t
// RUN: %{clang++} %{without}whole-objects %s -o %t.unmended
// RUN: not %t.unmended

#include "../Mapping/Inputs/Expect.h"

// NOLINTBEGIN(bugprone-assignment-in-if-condition): EXPECT tests a region.

/// Evaluates the expression in the region that \p Directive starts.
#define EVALUATE(Directive, ...)                                               \
  ({                                                                           \
    int Got = 0;                                                               \
    _Pragma(Directive) Got = __VA_ARGS__;                                      \
    Got;                                                                       \
  })

struct Grid {
  int getFar() const { return Far; }
  int setFar(int Value) { return Far = Value; }
  int getCell() const { return Cells[1]; }
  static int getFirst(const Grid *Other) { return Other->First; }

  void read() const {
    EXPECT(EVALUATE("omp target map(Got)", Near + getFar()) == 14);
    EXPECT(EVALUATE("omp target map(Got)", Near + Bits) == 8);
    EXPECT(EVALUATE("omp target map(Got)", Near + getFirst(this)) == 4);
    EXPECT(EVALUATE("omp target map(Got)", Near + [&] { return Far; }()) == 14);
    EXPECT(EVALUATE("omp target map(Got, Size.X)", Size.X + Size.Y) == 17);
    EXPECT(EVALUATE("omp target map(Got, Cells[0:2])", Near + getCell()) == 23);
    EXPECT(EVALUATE("omp target map(Got)", Shared + getFar()) == 111);
  }

  void write() {
    // The members that a clause names keep their map types.
#pragma omp target map(to : Near)
    setFar(++Near);
#pragma omp target map(alloc : Near)
    Near = getFar();
    EXPECT(Near == 3 && Far == 4);
#pragma omp target nowait
    Shared = setFar(++Near + Far);
#pragma omp taskwait
    EXPECT(Near == 4 && Far == 8 && Shared == 8);
  }

  void usePresentStorage() {
#pragma omp target data map(to : this[ : 1])
    {
      Far = 0;
      EXPECT(EVALUATE("omp target map(Got)", Near + getFar()) == 12);
    }
    // A part that is mapped already cannot grow.
#pragma omp target data map(to : Near, Far)
    {
      Far = 1;
      EXPECT(EVALUATE("omp target map(Got)", Near + getFar()) == 4);
    }
  }

  int *Cells;
  int &Shared;
  int First = 1, Near = 3;
  struct {
    int X = 8, Y = 9;
  } Size = {};
  unsigned Bits : 4 = 5;
  int Far = 11;
};

struct Base {
  int getInherited() const { return Inherited; }
  int Inherited = 6;
};
struct Derived : Base {
  int sum() { return EVALUATE("omp target map(Got)", Own + getInherited()); }
  int Own = 7;
};

int main() {
  int Cells[2] = {10, 20}, Shared = 100;
  Grid Object{Cells, Shared};
  Object.read();
  Object.write();
  Object.usePresentStorage();
  EXPECT(Object.Cells == Cells && &Object.Shared == &Shared);
  EXPECT(Derived().sum() == 13);
}
// NOLINTEND(bugprone-assignment-in-if-condition)
