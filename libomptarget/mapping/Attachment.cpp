//===- Attachment.cpp - Pointers with a value for each side ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Attachment.h"

#include "HostMemory.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <optional>

namespace omptarget {

void stageForDevice(char *Staging, Range Host, AttachmentList Pointers) {
  std::memcpy(Staging, Host.Begin, Host.size());
  for (const auto &[Address, Pointer] : Pointers) {
    if (Pointer.isInferred() && readPointer(Address) != Pointer.Host)
      continue;
    writePointer(Staging + (Address - Host.Begin), Pointer.Device);
  }
}

namespace {

/// Finds the host's value for an inferred pointer that a region has changed,
/// for example by advancing it or by swapping it with another.
class ReverseTranslator {
public:
  explicit ReverseTranslator(AttachmentList Pointers) {
    for (const Attachment &Pointer : llvm::make_second_range(Pointers))
      if (Pointer.isInferred()) {
        Exact[Pointer.Device] = Pointer.Host;
        ByStart[Pointer.Device + (Pointer.Target.Begin - Pointer.Host)] =
            Pointer.Target;
      }
  }

  char *translate(char *Value) const {
    if (auto Found = Exact.find(Value); Found != Exact.end())
      return Found->second;
    auto Above = ByStart.upper_bound(Value);
    if (Above == ByStart.begin())
      return Value;
    auto [Start, Target] = *std::prev(Above);
    return size_t(Value - Start) <= Target.size()
               ? Target.Begin + (Value - Start)
               : Value;
  }

private:
  /// The keys of both maps are device addresses.
  std::map<char *, char *> Exact;
  std::map<char *, Range> ByStart;
};

} // namespace

Error writeBackStaged(char *Staging, Range Host, AttachmentList Pointers) {
  std::optional<ReverseTranslator> Changed;
  char *Next = Host.Begin;
  auto WriteBackUpTo = [&](char *End) {
    return Next < End
               ? writeBack(Next, Staging + (Next - Host.Begin), End - Next)
               : Error::success();
  };
  for (const auto &[Address, Pointer] : Pointers) {
    char *Staged = Staging + (Address - Host.Begin);
    if (Pointer.isInferred() && Address + sizeof(char *) <= Host.End) {
      char *Value = readPointer(Staged);
      bool IsKnown = Value == Pointer.Device || Pointer.KeepsOffset;
      if (!IsKnown && !Changed)
        Changed.emplace(Pointers);
      writePointer(Staged, IsKnown ? Pointer.Host + (Value - Pointer.Device)
                                   : Changed->translate(Value));
      continue;
    }
    if (Error Err = WriteBackUpTo(Address))
      return Err;
    Next = Address + sizeof(char *);
  }
  return WriteBackUpTo(Host.End);
}

} // namespace omptarget
