// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void greet(int number) { printf("kernel %d\n", number); }
