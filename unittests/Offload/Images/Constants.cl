// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
bool __attribute__((overloadable)) __spirv_SpecConstant(int, bool);
short __attribute__((overloadable)) __spirv_SpecConstant(int, short);
int __attribute__((overloadable)) __spirv_SpecConstant(int, int);
long __attribute__((overloadable)) __spirv_SpecConstant(int, long);
float __attribute__((overloadable)) __spirv_SpecConstant(int, float);

#ifdef LIBRARY
int shifted(int X) { return X + __spirv_SpecConstant(1, 10); }
#else
kernel void constants(global long *Out) {
  Out[0] = __spirv_SpecConstant(0, false);
  Out[1] = __spirv_SpecConstant(1, 1);
  Out[2] = __spirv_SpecConstant(2, (short)2);
  Out[3] = __spirv_SpecConstant(3, 3L);
  Out[4] = __spirv_SpecConstant(4, 4.0f);
}
#endif
