#include "kernel.inc"

kernel void f(char c, global int *p, local int *scratch, float3 v) {
  *scratch = c + v.z;
  *p += *scratch;
}
