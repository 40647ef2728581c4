//===- Hazards.cpp - Races that the order of commands shows ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hazards.h"

#include "Arguments.h"
#include "Report.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace zep::strict {

constexpr size_t RememberedCommands = 64, HashedBytes = 64 << 10;

static uint64_t hashOf(Command::Access Range) {
  return xxh3_64bits(
      ArrayRef(static_cast<const uint8_t *>(Range.Start), Range.Size));
}

void UnorderedAccesses::submit(const Command &Next, uint64_t Number) {
  if (Next.InOrder || Next.as<op::Barrier>())
    return Open.clear();
  // The wait may depend on any earlier signal of this list, by way of the host
  // or of other lists.
  if (!Next.Waits.empty())
    erase_if(Open, [](const Entry &Earlier) { return Earlier.Signals; });
  if (!Next.as<op::Copy>() && !Next.as<op::Fill>())
    return;
  bool Writes = true, Warned = false;
  for (Command::Access Range : Next.accesses()) {
    if (!Warned && any_of(Open, [&](const Entry &Earlier) {
          return (Writes || Earlier.Writes) && Range.overlaps(Earlier.Range);
        })) {
      Warned = true;
      warn("L1", "an earlier command of the list also uses memory at " +
                     formatAddress(Range.Start) +
                     ", and no event or barrier orders the two");
    }
    if (Open.size() < RememberedCommands)
      Open.push_back({Range, Number, Writes, Next.Signal != nullptr});
    Writes = false;
  }
}

void UnorderedAccesses::retire(uint64_t Number) {
  erase_if(Open, [&](const Entry &Old) { return Old.Number == Number; });
}

void CopySources::submit(const Command &Next, uint64_t Number) {
  const auto *Copy = Next.as<op::Copy>();
  if (!Copy || Watched.size() == RememberedCommands)
    return;
  std::optional<Allocation> Memory = allocations().find(Copy->From);
  if (Memory && Memory->Kind != backend::MemoryKind::Host)
    return;
  Command::Access Range{Copy->From, std::min(Copy->Size, HashedBytes)};
  Watched.push_back(
      {Range, Number, hashOf(Range), Memory.has_value(), CurrentCall});
}

void CopySources::run(const Command &Next, uint64_t Number, bool Dropped) {
  if (Watched.empty())
    return;
  bool IsKernel = Next.as<op::Launch>();
  Command::Access Written =
      IsKernel ? Command::Access{} : Next.accesses().front();
  erase_if(Watched, [&](const Entry &Source) {
    if (Source.Number != Number)
      return IsKernel ? Source.KernelsReachIt : Written.overlaps(Source.Range);
    if (!Dropped && hashOf(Source.Range) != Source.Hash)
      warn("M4",
           "the source at " + formatAddress(Source.Range.Start) +
               " was changed before a wait covered the copy",
           Source.Call);
    return true;
  });
}

} // namespace zep::strict
