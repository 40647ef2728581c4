// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

void __attribute__((overloadable, convergent))
__spirv_ControlBarrier(int Execution, int Memory, int Semantics);

// Each group takes its neighbour's value, once a round.
kernel void passRound(global int *Values, int Rounds, local int *Seen) {
  enum { Device = 1, Semantics = 0x310 };
  int Groups = get_num_groups(0) * get_num_groups(1);
  int Own = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  for (int Round = 0; Round < Rounds; ++Round) {
    if (get_local_id(0) == get_local_size(0) - 1)
      *Seen = Values[(Own + 1) % Groups];
    __spirv_ControlBarrier(Device, Device, Semantics);
    if (get_local_id(0) == 0)
      Values[Own] = *Seen;
    __spirv_ControlBarrier(Device, Device, Semantics);
  }
}
