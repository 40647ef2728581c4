// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

int other(int);
kernel void imports(global int *O) {
  O[get_global_id(0)] = other(get_global_id(0));
}
