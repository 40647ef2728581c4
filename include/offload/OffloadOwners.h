//===- OffloadOwners.h - C++ owners of ol* handles --------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Smart pointers that destroy a handle of liboffload, or free its memory:
//
//   offload::OwnedQueue Queue;
//   if (ol_result_t Failed = offload::create(Queue, olCreateQueue, Device))
//     return Failed;
//   olSyncQueue(Queue.get());
//
// An owner must be destroyed before the final olShutDown. Needs C++17.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_OFFLOADOWNERS_H
#define OFFLOAD_OFFLOADOWNERS_H

#include "OffloadExtensions.h"

#include <memory>
#include <type_traits>

namespace offload {

/// Calls \p Destroy and ignores its result, which a destructor cannot report.
template <auto Destroy> struct Destroyer {
  template <typename T> void operator()(T *Handle) const {
    (void)Destroy(Handle);
  }
};

/// Owns a handle of the pointer type \p HandleT.
template <typename HandleT, auto Destroy>
using Owned =
    std::unique_ptr<std::remove_pointer_t<HandleT>, Destroyer<Destroy>>;

using OwnedEvent = Owned<ol_event_handle_t, olDestroyEvent>;
using OwnedImage = Owned<olx_image_handle_t, olxDestroyImage>;
using OwnedMemory = Owned<void *, olMemFree>;
using OwnedProgram = Owned<ol_program_handle_t, olDestroyProgram>;
using OwnedQueue = Owned<ol_queue_handle_t, olDestroyQueue>;
using OwnedRecording = Owned<olx_recording_handle_t, olxDestroyRecording>;
using OwnedSampler = Owned<olx_sampler_handle_t, olxDestroySampler>;

/// Calls \p Function, whose last parameter receives a new handle, and gives the
/// handle to \p Owner. If the call fails, \p Owner is unchanged.
template <typename OwnerT, typename FunctionT, typename... ArgumentTs>
ol_result_t create(OwnerT &Owner, FunctionT Function, ArgumentTs... Arguments) {
  typename OwnerT::pointer Handle = nullptr;
  ol_result_t Result = Function(Arguments..., &Handle);
  if (!Result)
    Owner.reset(Handle);
  return Result;
}

} // namespace offload

#endif
