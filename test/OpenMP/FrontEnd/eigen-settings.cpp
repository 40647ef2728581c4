// Eigen works with its default settings, and lays its types out as on the host.
// REQUIRES: eigen
// RUN: %{clang++} -O1 -DNDEBUG -Wno-openmp-mapping -isystem /usr/include/eigen3 %s -o %t && %{run} %t

// RUN: echo '#include <Eigen/Core>' > %t.cpp
// RUN: echo 'void f(Eigen::Vector4f V) { _Pragma("omp target") V = V.cwiseSqrt(); }' >> %t.cpp
// RUN: not %{clang++} %{without}eigen-settings -isystem /usr/include/eigen3 -c %t.cpp -o %t.o 2>&1 | FileCheck %s
// CHECK: always_inline function '_mm_

#include "../Device/Inputs/Transcript.h"

#include <Eigen/Core>
#include <Eigen/LU>

struct Body {
  char Tag;
  Eigen::Vector4f Place;
};

static void compute(Transcript *Log, const Body &One, int Size) {
  SAME(sizeof One);
  CLOSE(One.Place.cwiseSqrt().sum());
  Eigen::Matrix4f Small =
      One.Place * One.Place.transpose() + Eigen::Matrix4f::Identity();
  CLOSE(Small.inverse().trace());
  // A product of this size packs its operands into memory from alloca.
  Eigen::MatrixXf Large(Size, Size);
  for (int I = 0; I < Size * Size; ++I)
    Large(I) = float(I % 7);
  Eigen::MatrixXf Square = Large * Large;
  CLOSE(Square(3, 5));
}

int main(int Count, char **) {
  Body One{'a', {1, 0.5F, 0.25F, 2}};
  ON_BOTH_SIDES(compute(Log, One, 11 + Count));
  return finish();
}
