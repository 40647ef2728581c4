//===- HostImage.cpp - A program for the host device ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cstdint>

extern "C" {

int Counter = 7;

void count(int *Out) { *Out = ++Counter; }

/// More parameters than there are registers for.
void weigh(int64_t *Out, int64_t A, int64_t B, int64_t C, int64_t D, int64_t E,
           int64_t F, int64_t G, int64_t H) {
  *Out = A + 2 * B + 3 * C + 4 * D + 5 * E + 6 * F + 7 * G + 8 * H;
}
}
