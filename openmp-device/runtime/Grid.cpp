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

/// An `ompx_bare` kernel has no parallel region, and all its threads take part.
ENTRY void ompx_sync_block_acq_rel() {
  if (region().Level)
    teamBarrier();
  else
    groupBarrier();
}

ENTRY void ompx_sync_block(int) { ompx_sync_block_acq_rel(); }

/// The yield has the link step merge the kernel's barriers, so that threads may
/// call this from different places.
ENTRY void ompx_sync_block_divergent(int) {
  if (!region().Level)
    fail("ompx_sync_block_divergent needs a parallel region");
  yield();
  teamBarrier();
}
