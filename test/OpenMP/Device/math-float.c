// All of <math.h> gives the host's values in float, and needs no double.
// RUN: %{clang} -O2 %s -o %t -lm && %{run} --also=a770 %t

#include "Inputs/AllMathematics.h"

int main(void) {
  ON_BOTH_SIDES(callAtPoints(Log));
  return finish();
}
