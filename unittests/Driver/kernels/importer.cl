// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int next_ticket(int step);

kernel void take_ticket(global int *out) { *out = next_ticket(2); }
