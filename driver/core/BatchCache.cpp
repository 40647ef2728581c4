//===- BatchCache.cpp - Regular lists that run many times -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "BatchCache.h"

using namespace llvm;
using namespace zep;

/// Whether the driver allocated \p Range. A batch must not use the client's own
/// memory, which may be unmapped or imported between two runs.
static bool isDriverMemory(Command::Access Range) {
  std::optional<Allocation> Memory = allocations().find(Range.Start);
  return Memory && Memory->Origin != Allocation::Imported &&
         Memory->covers(static_cast<const uint8_t *>(Range.Start) + Range.Size);
}

/// Returns false, and adds nothing, if \p Next has to be submitted by itself.
static bool addToBatch(backend::Batch &Open, const Command &Next) {
  if (Next.Signal || !Next.Waits.empty())
    return false;
  if (const auto *Launch = Next.as<op::Launch>())
    return Open.launch(Launch->with(Next.Bytes));
  if (!all_of(Next.accesses(), isDriverMemory))
    return false;
  if (const auto *Copy = Next.as<op::Copy>())
    return Open.copy(Copy->To, Copy->From, Copy->Size);
  if (const auto *Fill = Next.as<op::Fill>())
    return Open.fill(Fill->To, Next.Bytes, Fill->Size);
  // A batch runs its commands in order, so it needs no barriers.
  return Next.as<op::Barrier>() || Next.as<op::Nothing>();
}

/// Returns \p Rest with each suitable run of commands replaced by a batch, or
/// nothing if the back end has no batches.
static std::vector<StoredCommand> makeBatches(Device &Dev,
                                              ArrayRef<StoredCommand> Rest) {
  std::vector<StoredCommand> Result;
  while (!Rest.empty()) {
    std::unique_ptr<backend::Batch> Open = Dev.Hardware.createBatch();
    if (!Open)
      return {};
    ArrayRef<StoredCommand> Taken = Rest.take_while(
        [&](const Command &Next) { return addToBatch(*Open, Next); });
    if (count_if(Taken, std::mem_fn(&Command::hasWork)) > 1 && Open->close()) {
      Result.emplace_back(
          Command{op::RunBatch{new Batch(Taken, std::move(Open))}});
    } else {
      Taken = Rest.take_front(std::max<size_t>(Taken.size(), 1));
      for (const Command &Single : Taken)
        Result.emplace_back(Single);
    }
    Rest = Rest.drop_front(Taken.size());
  }
  return Result;
}

ArrayRef<StoredCommand> BatchCache::select(Device &Dev,
                                           ArrayRef<StoredCommand> Recorded) {
  offload::ScopedLock Lock(Mutex);
  // Batches cost more to make than one run saves, and many lists run only once.
  if (++Runs == 2)
    Batched = makeBatches(Dev, Recorded);
  return Batched.empty() ? Recorded : ArrayRef(Batched);
}

void BatchCache::clear() {
  offload::ScopedLock Lock(Mutex);
  Runs = 0;
  Batched.clear();
}
