//===- L0Confinement.cpp - The managed memory that a launch uses ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Confinement.h"

#include "AllocationMap.h"
#include "SPIRVConfinement.h"

#include "llvm/Support/Endian.h"

using namespace llvm;

namespace offload {

bool L0ConfinedKernels::contains(StringRef Kernel) {
  std::call_once(Analyzed, [&] {
    for (StringRef Code : std::exchange(Sources, {}))
      Names.insert_range(
          spirv::findConfinedKernels(cantFail(spirv::Module::read(Code)))
              .keys());
  });
  return Names.contains(Kernel);
}

/// \p IsPointer says that the driver gets \p Word as a pointer argument.
static bool isHiddenManagedAddress(L0DeviceCore &Device, const char *Word,
                                   bool IsPointer) {
  if (!Device.getContext().isNearManagedMemory(Word))
    return false;
  // An address outside all allocations may be a base for an array whose indices
  // do not start at 0.
  const AllocationMap &Allocations = Device.getAllocations();
  std::optional<Allocation> Own = Allocations.find(Word);
  if (!Own || Word >= Own->Base + Own->Size)
    return true;
  if (Own->Kind == OL_ALLOC_TYPE_MANAGED &&
      (!IsPointer || Own->Device != &Device))
    return true;
  // The start of one allocation may be the end of another.
  if (Word != Own->Base)
    return false;
  std::optional<Allocation> Before = Allocations.find(Word - 1);
  return Before && Before->Kind == OL_ALLOC_TYPE_MANAGED &&
         Before->Base + Before->Size == Word;
}

bool mayHideManagedMemory(L0DeviceCore &Device, const KernelLayout &Layout,
                          const Launch &What) {
  assert(What.Slots.size() == Layout.IsGlobalPointer.size() &&
         "the arguments were checked against the layout");
  for (auto [Index, Slot] : enumerate(What.Slots)) {
    if (Slot.IsLocal || Slot.Kind != OLX_ARGUMENT_PLAIN)
      continue;
    const auto *Bytes = static_cast<const char *>(What.getValue(Index));
    for (size_t At = 0; At + sizeof(void *) <= Slot.Size; At += sizeof(void *))
      if (isHiddenManagedAddress(
              Device,
              reinterpret_cast<const char *>(
                  support::endian::read64(Bytes + At, endianness::native)),
              Layout.IsGlobalPointer[Index]))
        return true;
  }
  return false;
}

} // namespace offload
