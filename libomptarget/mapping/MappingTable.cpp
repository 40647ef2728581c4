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

void *MappingTable::NodePool::do_allocate(size_t Size, size_t) {
  if (Size > sizeof(Node))
    fatal(
        "this C++ library's std::map has larger nodes than libomptarget knows");
  return Recycled.Allocate();
}

void MappingTable::NodePool::do_deallocate(void *Removed, size_t, size_t) {
  Recycled.Deallocate(static_cast<Node *>(Removed));
}

Mapping *MappingTable::find(Range Host) {
  auto Next = Hint = Mappings.upper_bound(Host.Begin);
  return Next != Mappings.end() && Next->second.Begin < Host.End ? &Next->second
                                                                 : nullptr;
}

Mapping *MappingTable::match(char *Pointer) {
  auto Next = Mappings.upper_bound(Pointer);
  if (Next != Mappings.end() &&
      std::min(Next->second.Begin, Next->second.Base) <= Pointer)
    return &Next->second;
  // A section may also lie below its base.
  if (Next == Mappings.begin())
    return nullptr;
  Mapping &Below = std::prev(Next)->second;
  return Pointer <= Below.Base ? &Below : nullptr;
}

Mapping &MappingTable::insert(Range Host) {
  if (!Searches.empty())
    forgetSearches(Host);
  Mapping &New = Mappings.try_emplace(Hint, Host.End)->second;
  New.Begin = New.Base = Host.Begin;
  New.End = Host.End;
  return New;
}

void MappingTable::erase(Mapping &Removed) {
  if (Removed.HasAttachedPointers)
    Attached.erase(Attached.lower_bound(Removed.Begin),
                   Attached.lower_bound(Removed.End));
  if (knowsDevicePointers())
    forgetDivergence(Removed);
  if (Removed.HasWaitingPointers)
    for (auto Next = WaitingByTarget.lower_bound({&Removed, nullptr});
         Next != WaitingByTarget.end() && Next->first == &Removed;
         Next = WaitingByTarget.erase(Next))
      Waiting.erase(Next->second);
  // A construct's mappings tend to follow each other.
  Hint = Mappings.erase(Hint != Mappings.end() && &Hint->second == &Removed
                            ? Hint
                            : Mappings.find(Removed.End));
}

void MappingTable::addWaitingPointer(char *Address, Mapping &Target) {
  WaitingPointer &Note = Waiting[Address];
  WaitingByTarget.erase({Note.Target, Address});
  Note = {readPointer(Address), &Target};
  WaitingByTarget.emplace(&Target, Address);
  Target.HasWaitingPointers = true;
}

void MappingTable::forEachWaitingPointer(
    Range Host, llvm::function_ref<void(char *, Mapping &)> Visit) {
  for (auto [Address, Note] : llvm::make_range(Waiting.lower_bound(Host.Begin),
                                               Waiting.lower_bound(Host.End)))
    if (Host.contains(getPointerRange(Address)) &&
        readPointer(Address) == Note.Value)
      Visit(Address, *Note.Target);
}

Block &MappingTable::addBlock(Buffer Memory, bool IsPack) {
  return *std::pmr::polymorphic_allocator<>(&Nodes).new_object<Block>(
      std::move(Memory), IsPack);
}

Buffer MappingTable::leaveBlock(Block &Used) {
  if (--Used.Users)
    return nullptr;
  Buffer Memory = std::move(Used.Memory);
  std::pmr::polymorphic_allocator<>(&Nodes).delete_object(&Used);
  return Memory;
}

bool MappingTable::hasOwnMappings() const {
  return llvm::any_of(Mappings, [](const auto &Entry) {
    return Entry.second.Kind != Mapping::Declared;
  });
}

void MappingTable::print(int Device) const {
  inform(Device, "The table has " + Twine(Mappings.size()) + " mappings");
  for (const auto &Entry : Mappings)
    inform(Device, "  " + Entry.second.describe());
}

} // namespace omptarget
