// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

kernel void trap(global ulong *Unused) {
  __builtin_trap();
  __builtin_unreachable();
}
