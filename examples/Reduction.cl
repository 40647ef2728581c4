// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Adds Values to *Total. Each work item sums PerItem of them, the group halves
// its partial sums until one is left, and that joins the total atomically. The
// group size is a power of two, and Partial has an element for each work item.
kernel void reduce(global const uint *Values, global atomic_uint *Total,
                   uint Count, uint PerItem, local uint *Partial) {
  uint Item = get_local_id(0), GroupSize = get_local_size(0);
  uint First = get_group_id(0) * GroupSize * PerItem + Item;

  uint Sum = 0;
  for (uint Step = 0; Step < PerItem; ++Step) {
    uint I = First + Step * GroupSize;
    if (I < Count)
      Sum += Values[I];
  }
  Partial[Item] = Sum;

  for (uint Half = GroupSize / 2; Half > 0; Half /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (Item < Half)
      Partial[Item] += Partial[Item + Half];
  }
  if (Item == 0)
    atomic_fetch_add_explicit(Total, Partial[0], memory_order_relaxed,
                              memory_scope_device);
}
