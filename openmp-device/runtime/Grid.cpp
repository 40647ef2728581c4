//===- Grid.cpp - The coordinates and barriers of <ompx.h> ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Errors.h"
#include "State.h"

using namespace omprt;

#define COORDINATE(Name, BuiltIn)                                              \
  ENTRY int Name(int Dimension) {                                              \
    return Dimension == 0   ? BuiltIn(0)                                       \
           : Dimension == 1 ? BuiltIn(1)                                       \
                            : BuiltIn(2);                                      \
  }
COORDINATE(ompx_thread_id, __builtin_spirv_local_invocation_id)
COORDINATE(ompx_block_dim, __builtin_spirv_workgroup_size)
COORDINATE(ompx_block_id, __builtin_spirv_workgroup_id)
COORDINATE(ompx_grid_dim, __builtin_spirv_num_workgroups)

/// A bare kernel has no parallel region.
ENTRY void ompx_sync_block_acq_rel() {
  if (region().Level)
    teamBarrier();
  else
    groupBarrier();
}

ENTRY void ompx_sync_block(int) { ompx_sync_block_acq_rel(); }

/// A region that yields gets its barriers merged, so they may be in any place.
ENTRY void ompx_sync_block_divergent(int) {
  if (!region().Level)
    fail("ompx_sync_block_divergent needs a parallel region");
  yield();
  teamBarrier();
}
