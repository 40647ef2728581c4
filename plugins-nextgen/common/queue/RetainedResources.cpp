//===- RetainedResources.cpp - What commands keep alive -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RetainedResources.h"

namespace offload {

void RetainedResources::push(Entry New) {
  assert((Entries.empty() || Entries.back().Number <= New.Number) &&
         "entries are sorted by their commands");
  Entries.push(std::move(New));
}

void RetainedResources::keep(uint64_t Number, ResourceRef Object) {
  assert(Object && "there is nothing to keep");
  if (!Entries.empty() && Entries.back().Object == Object)
    Entries.back().Number = Number;
  else
    push({Number, std::move(Object)});
}

void RetainedResources::keep(uint64_t Number, StagingBuffer Buffer) {
  push({Number, nullptr, std::move(Buffer)});
}

[[gnu::noinline]] void
RetainedResources::addProgram(uint64_t Number, GenericProgramTy &Program) {
  // A program has no owner while it launches its destructors. It waits for
  // those kernels itself.
  if (std::shared_ptr<GenericProgramTy> Owner = Program.weak_from_this().lock())
    Programs.emplace_back(Number, std::move(Owner));
}

[[gnu::always_inline]] bool RetainedResources::takeFinished(uint64_t Completed,
                                                            Batch &Out) {
  for (size_t I = Programs.size(); I-- > 0;) {
    if (Programs[I].Number > Completed)
      continue;
    Out.Programs.push_back(std::move(Programs[I].Program));
    if (I + 1 < Programs.size())
      Programs[I] = std::move(Programs.back());
    Programs.pop_back();
  }
  while (!Entries.empty() && Entries.front().Number <= Completed) {
    if (Out.Entries.size() == Out.Entries.capacity())
      return false;
    Out.Entries.push_back(Entries.pop());
  }
  return true;
}

} // namespace offload
