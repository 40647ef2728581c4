//===- RetainedResources.cpp - What commands keep alive -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RetainedResources.h"

#include "llvm/ADT/STLExtras.h"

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
    Programs.push_back({Number, std::move(Owner)});
}

bool RetainedResources::takeFinished(uint64_t Completed, Batch &Out) {
  llvm::erase_if(Programs, [&](ProgramEntry &Known) {
    if (Known.Number <= Completed)
      Out.push_back({Known.Number, std::move(Known.Program)});
    return !Known.Program;
  });
  while (!Entries.empty() && Entries.front().Number <= Completed) {
    if (Out.size() == Out.capacity())
      return false;
    Out.push_back(Entries.pop());
  }
  return true;
}

} // namespace offload
