//===- MappingTable.cpp - Which host storage is on a device ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "MappingTable.h"

#include "llvm/ADT/STLExtras.h"

namespace omptarget {

std::string Mapping::describe() const {
  std::string Text = describeStorage(Name, Begin, size()) +
                     ", device address " + formatAddress(Device) + ", ";
  if (Kind != Counted)
    return Text + (Kind == Declared ? "declare target" : "associated");
  return Text + "references " + std::to_string(Dynamic.Count) + ", held " +
         std::to_string(Held.Count);
}

Mapping *MappingTable::match(char *Pointer) {
  auto Next = Mappings.upper_bound(Pointer);
  if (Next != Mappings.end() &&
      std::min(Next->second.Begin, Next->second.Base) <= Pointer)
    return &Next->second;
  // A section with a negative lower bound lies below its base.
  if (Next == Mappings.begin())
    return nullptr;
  Mapping &Below = std::prev(Next)->second;
  return Pointer <= Below.Base ? &Below : nullptr;
}

Mapping &MappingTable::insert(Range Host, Mapping::KindTy Kind) {
  assert(Host.Begin < Host.End && "a mapping is not empty");
  assert(!find(Host) && "mappings do not overlap");
  forgetSearches(Host);
  NumDeclared += Kind == Mapping::Declared;
  Mapping New{Host};
  New.Base = Host.Begin;
  New.Kind = Kind;
  if (SpareNodes.empty())
    return Mappings.try_emplace(Hint, Host.End, New)->second;
  MapTy::node_type Node = SpareNodes.pop_back_val();
  Node.key() = Host.End;
  Node.mapped() = New;
  return Mappings.insert(Hint, std::move(Node))->second;
}

void MappingTable::erase(Mapping &Removed) {
  if (Removed.HasAttachedPointers)
    Attached.erase(Attached.lower_bound(Removed.Begin),
                   Attached.lower_bound(Removed.End));
  forgetDevicePointers(Removed);
  if (Removed.HasWaitingPointers)
    for (auto Next = WaitingByTarget.lower_bound({&Removed, nullptr});
         Next != WaitingByTarget.end() && Next->first == &Removed;
         Next = WaitingByTarget.erase(Next))
      Waiting.erase(Next->second);
  NumDeclared -= Removed.Kind == Mapping::Declared;
  if (Removed.isReserved()) {
    --NumReserved;
    if (NumWaiters)
      ClaimRemoved.notifyAll();
  }

  // The mappings of one construct tend to follow each other.
  if (Hint == Mappings.end() || &Hint->second != &Removed)
    Hint = Mappings.find(Removed.End);
  assert(Hint != Mappings.end() && "the mapping belongs to this table");
  constexpr size_t MaxSpareNodes = 64;
  MapTy::node_type Node = Mappings.extract(Hint++);
  if (SpareNodes.size() < MaxSpareNodes)
    SpareNodes.push_back(std::move(Node));
}

void MappingTable::removeClaim(RangeSet &Ranges) {
  auto *Found = llvm::find(Claims, &Ranges);
  assert(Found != Claims.end() && "the ranges are claimed");
  *Found = Claims.back();
  Claims.pop_back();
  if (NumWaiters)
    ClaimRemoved.notifyAll();
}

bool MappingTable::isClaimed(Range Host) {
  return llvm::any_of(Claims, [&](RangeSet *Ranges) {
    // Most claims are never queried, so they are not sorted in advance.
    Ranges->sort();
    return Ranges->overlaps(Host);
  });
}

void MappingTable::waitForClaims() {
  assert((hasClaims() || hasReservations()) && "nobody would end the wait");
  HasHadWaiters = true;
  ++NumWaiters;
  ClaimRemoved.wait(Mutex);
  --NumWaiters;
}

void MappingTable::addWaitingPointer(char *Address, Mapping &Target) {
  WaitingPointer &Pointer = Waiting[Address];
  WaitingByTarget.erase({Pointer.Target, Address});
  Pointer = {readPointer(Address), &Target};
  WaitingByTarget.emplace(&Target, Address);
  Target.HasWaitingPointers = true;
}

void MappingTable::forEachWaitingPointer(
    Range Host, llvm::function_ref<void(char *, Mapping &)> Visit) {
  for (auto [Address, Pointer] : llvm::make_range(
           Waiting.lower_bound(Host.Begin), Waiting.lower_bound(Host.End)))
    if (Host.contains(getPointerRange(Address)) &&
        readPointer(Address) == Pointer.Value)
      Visit(Address, *Pointer.Target);
}

void MappingTable::print(int Device) const {
  inform(Device, "The table has " + Twine(Mappings.size()) + " mappings");
  for (const auto &Entry : Mappings)
    inform(Device, "  " + Entry.second.describe());
}

} // namespace omptarget
