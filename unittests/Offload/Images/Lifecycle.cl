// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// Constructors and destructors as LLVM lowers them. The table's entries are
// digits in place of function pointers, so the result shows their order.

global ulong __init_array_object_late_200 = 2;
global ulong __init_array_object_early_30 = 1;
global ulong *global __init_array_start, *global __init_array_end;

global int Constructed;
global int *global Witness;

kernel void spirv$device$init(void) {
  // Intel's compiler of 2022 cannot compare pointers.
  ulong Count = ((ulong)__init_array_end - (ulong)__init_array_start) / 8;
  for (ulong I = 0; I < Count; ++I)
    Constructed = Constructed * 10 + __init_array_start[I];
}

kernel void spirv$device$fini(void) {
  if (*(volatile global ulong *)&Witness)
    *Witness += Constructed;
}

kernel void watch(global int *Where) { Witness = Where; }
