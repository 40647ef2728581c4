// Under -fno-strict-float-cast-overflow, a conversion to an integer saturates
// as on the host.
//
// REQUIRES: fp64
// RUN: %{cc} -O2 -fno-strict-float-cast-overflow %s -o %t && %{run} %t

#include "../Mapping/Inputs/Expect.h"

#include <math.h>
#include <stdint.h>

#define CONVERT(X)                                                             \
  {(int8_t)(X),   (uint8_t)(X), (int16_t)(X), (int32_t)(X),                    \
   (uint32_t)(X), (int64_t)(X), (uint64_t)(X)}

typedef struct {
  uint64_t To[7];
} Integers;

int main(void) {
  expectOnDevice();
  const double Magnitudes[] = {
      0,      0.9,    2.5,           127.5,  128,    255.5,    256, 0x1p31 - 1,
      0x1p31, 0x1p32, 0x1p63 - 1024, 0x1p63, 0x1p64, INFINITY, NAN};
  for (size_t I = 0; I < 2 * sizeof(Magnitudes) / sizeof(double); ++I) {
    double Double = I % 2 ? -Magnitudes[I / 2] : Magnitudes[I / 2];
    float Float = Double;
    Integers Host[] = {{CONVERT(Double)}, {CONVERT(Float)}}, Device[2];
#pragma omp target map(from : Device[0 : 1])
    Device[0] = (Integers){CONVERT(Double)};
#pragma omp target map(from : Device[1 : 1])
    Device[1] = (Integers){CONVERT(Float)};
    for (int From = 0; From < 2; ++From)
      for (int To = 0; To < 7; ++To)
        EXPECT(Device[From].To[To] == Host[From].To[To]);
  }
}
