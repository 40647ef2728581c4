// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef OFFSET
#define OFFSET 40
#endif

global int Offset = OFFSET;

int shifted(int X) { return X + Offset; }

#if OFFSET == 40
int doubled(int X) { return 2 * X; }
#endif
