// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define N ((int)get_local_size(0))
#define NOINLINE __attribute__((noinline))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
