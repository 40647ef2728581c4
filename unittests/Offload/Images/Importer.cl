// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
int shifted(int X);

kernel void useLibrary(global int *Data) { *Data = shifted(*Data); }

#ifdef BOTH
int doubled(int X);

kernel void useBoth(global int *Data) { *Data = doubled(shifted(*Data)); }
#endif
