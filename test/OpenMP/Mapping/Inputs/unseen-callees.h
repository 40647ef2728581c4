#ifndef UNSEEN_CALLEES_H
#define UNSEEN_CALLEES_H

#include <cstdint>

struct Node {
  Node *Next;
  int *Cell;
};
struct Range {
  int *Begin, *End;
};
struct Shape {
#pragma omp begin declare target
  virtual void bump() = 0;
#pragma omp end declare target
};

#pragma omp begin declare target
void bumpLastOf(const Node &First);
void bumpHidden();
long measure(const Range &Bounds);
#pragma omp end declare target

/// Points a variable that only the other file knows to \p Cell.
void setHidden(int *Cell);
/// Maps an object of a class that only the other file knows.
Shape *mapShape(int *Cell);

#endif
