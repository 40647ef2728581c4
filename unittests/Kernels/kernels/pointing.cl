// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

int other(int);
int own(int X) { return X; }
kernel void imports(global int *O) {
  int (*volatile Chosen)(int) = get_global_id(0) < 9999 ? other : own;
  O[get_global_id(0)] = Chosen(get_global_id(0));
}
