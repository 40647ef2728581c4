//===- HostABI.cpp - What clang and libomp pass and expect ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostABI.h"

#include "FortranABI.h"
#include "LibraryABI.h"
#include "Report.h"

#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"

using namespace llvm;

namespace omptarget {

static OffloadEntry::KindTy classifyEntry(const offloading::EntryTy &Entry) {
  using Flags = OffloadEntriesInfoManager;
  if (Entry.Flags & ompabi::IdentityEntryFlag)
    return OffloadEntry::Identity;
  if (Entry.Flags & Flags::OMPTargetGlobalRegisterRequires)
    return OffloadEntry::Requirements;
  if (Entry.Flags & Flags::OMPTargetGlobalVarEntryIndirectVTable)
    return StringRef(Entry.SymbolName) == ompabi::fortran::HostFunctionsName
               ? OffloadEntry::FortranFunctions
               : OffloadEntry::VTable;
  if (Entry.Flags & Flags::OMPTargetGlobalVarEntryIndirect)
    return OffloadEntry::IndirectFunction;
  if (Entry.Size == 0)
    return OffloadEntry::Kernel;
  return StringRef(Entry.SymbolName).ends_with("_decl_tgt_ref_ptr")
             ? OffloadEntry::VariableReference
             : OffloadEntry::Variable;
}

void BinaryDescriptor::forEachEntry(
    function_ref<void(const OffloadEntry &)> Visit) const {
  for (const offloading::EntryTy &Entry : ArrayRef(EntriesBegin, EntriesEnd)) {
    if (Entry.Reserved != 0)
      fatal("the program is from a compiler older than LLVM 20; rebuild it");
    if (Entry.Kind == object::OFK_OpenMP)
      Visit({classifyEntry(Entry), Entry.SymbolName,
             static_cast<char *>(Entry.Address), Entry.Size, Entry.Data});
  }
}

LaunchRequest KernelArguments::getRequest(int32_t TeamsX,
                                          int32_t ThreadsX) const {
  if (Version > OMP_KERNEL_ARG_VERSION)
    fatal("the program is from a compiler newer than LLVM " +
          Twine(LLVM_VERSION_MAJOR));
  LaunchRequest Request{.Teams = {TeamsX < 0 ? 1 : TeamsX},
                        .Threads = {ThreadsX},
                        .TripCount = TripCount,
                        .HasEnvironmentParameter =
                            Version >= OMP_KERNEL_ARG_MIN_VERSION_WITH_DYN_PTR};
  if (Version > 1) {
    std::copy_n(Teams + 1, 2, Request.Teams + 1);
    std::copy_n(Threads + 1, 2, Request.Threads + 1);
    Request.GroupMemory = GroupMemory;
    Request.NoWait = Flags & NoWaitFlag;
  }
  return Request;
}

} // namespace omptarget
