// All of <math.h> gives the host's values in double, and each double survives
// the way through its digits.
// REQUIRES: fp64
// RUN: %{clang} -O0 %s -o %t -lm && %{run} %t

#define IN_DOUBLE
#include "Inputs/AllMathematics.h"

static void digits(struct Transcript *Log) {
  const double Values[] = {0.1, 1e23, 5e-324, 0x1.fffffffffffffp1023};
  for (int I = 0; I < 4; ++I) {
    char Text[32];
    snprintf(Text, sizeof Text, "%.17g", Values[I]);
    SAME_TEXT(Text);
    SAME(strtod(Text, NULL) == Values[I]);
  }
}

int main(void) {
  ON_BOTH_SIDES((callAtPoints(Log), digits(Log)));
  return finish();
}
