// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Constructors and destructors as LLVM lowers them. The table's entries are
// digits in place of function pointers, so the result shows their order.

global ulong __init_array_object_late_200 = 2;
global ulong __init_array_object_early_30 = 1;
global ulong *global __init_array_start, *global __init_array_end;

global int Constructed;
global int *global Witness;

kernel void spirv$device$init(void) {
  for (global ulong *P = __init_array_start; P != __init_array_end; ++P)
    Constructed = Constructed * 10 + *P;
}

kernel void spirv$device$fini(void) {
  if (Witness)
    *Witness += Constructed;
}

kernel void watch(global int *Where) { Witness = Where; }
