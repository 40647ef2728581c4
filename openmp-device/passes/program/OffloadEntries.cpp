//===- OffloadEntries.cpp - clang's table of offload entries --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OffloadEntries.h"

#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"

using namespace llvm;

namespace offload::link {

StringMap<uint64_t> getVariableEntries(const Module &M) {
  constexpr uint64_t VariableEntry = OffloadEntriesInfoManager::
      OffloadEntryInfo::OffloadingEntryInfoDeviceGlobalVar;
  StringMap<uint64_t> Entries;
  if (NamedMDNode *Table = M.getNamedMetadata(OffloadEntriesName))
    for (const MDNode *Row : Table->operands()) {
      auto Number = [&](unsigned Column) {
        return mdconst::extract<ConstantInt>(Row->getOperand(Column))
            ->getZExtValue();
      };
      if (Number(0) == VariableEntry)
        Entries[cast<MDString>(Row->getOperand(1))->getString()] = Number(2);
    }
  return Entries;
}

bool hasIndirectFunctions(const Module &M) {
  constexpr uint64_t IndirectFlag =
      OffloadEntriesInfoManager::OMPTargetGlobalVarEntryIndirect;
  return any_of(getVariableEntries(M),
                [](const auto &Entry) { return Entry.second & IndirectFlag; });
}

} // namespace offload::link
