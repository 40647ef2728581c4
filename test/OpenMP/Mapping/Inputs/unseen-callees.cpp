#include "unseen-callees.h"

#pragma omp begin declare target
Node Hidden;

void bumpLastOf(const Node &First) {
  const Node *Last = &First;
  while (Last->Next)
    Last = Last->Next;
  ++*Last->Cell;
}
void bumpHidden() { ++*Hidden.Cell; }
long measure(const Range &Bounds) { return Bounds.End - Bounds.Begin; }

struct Tagged {
  virtual void tag() {}
};
struct Square final : Tagged, Shape {
  void bump() override { ++*Cell; }
  int *Cell;
};
#pragma omp end declare target

void setHidden(int *Cell) {
  Hidden.Cell = Cell;
#pragma omp target update to(Hidden)
}

Shape *mapShape(int *Cell) {
  static Square Only;
  Only.Cell = Cell;
#pragma omp target enter data map(to : Only)
  return &Only;
}
