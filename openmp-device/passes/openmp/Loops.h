//===- Loops.h - How clang starts a worksharing loop ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_LOOPS_H
#define OFFLOAD_OPENMP_DEVICE_PASSES_OPENMP_LOOPS_H

namespace offload::link {

/// Arguments of __kmpc_for_static_init and __kmpc_distribute_static_init.
enum { ScheduleArg = 2, LowerArg = 4, UpperArg, StrideArg, ChunkArg = 8 };

/// The argument of __kmpc_dispatch_next that receives a chunk's lower bound.
constexpr unsigned DispatchLowerArg = 3;

} // namespace offload::link

#endif
