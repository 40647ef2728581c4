// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
kernel void store_ids(global unsigned *Out) {
  Out[get_global_id(0)] = get_global_id(0);
}
