//===- Library.cpp - An executable or shared library with images ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Library.h"

#include "Range.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace omptarget {

Library::Library(const BinaryDescriptor &Registered) : Key(&Registered) {
  for (const ImageDescriptor &Image :
       ArrayRef(Registered.Images, Registered.NumImages))
    Images.emplace_back(Image.Begin, Image.End);

  for (const OffloadEntry &Entry :
       ArrayRef(Registered.EntriesBegin, Registered.EntriesEnd)) {
    if (Entry.Reserved != 0)
      fatal("the program is from a compiler older than LLVM 20; rebuild it");
    if (Entry.Kind != OffloadEntry::OpenMP)
      continue;
    if (Entry.Flags & OffloadEntry::Requirements) {
      Requirements |= Entry.Data;
      continue;
    }
    Symbol Next{Entry.Name, Entry.Address, Entry.Size};
    if (StringRef(Next.Name).ends_with("_decl_tgt_ref_ptr"))
      Next.Referent = readPointer(Entry.Address);
    (Entry.Flags & OffloadEntry::IndirectVTable     ? VTables
     : Entry.Flags & OffloadEntry::IndirectFunction ? IndirectFunctions
     : Entry.Size                                   ? Variables
                                                    : Kernels)
        .push_back(std::move(Next));
  }
}

Error Library::checkRequirements(const Accelerator &Target) const {
  if (Requirements & RequiresSharedMemory &&
      !Target.supports(OLX_FEATURE_SYSTEM_MEMORY))
    return makeError("the program requires unified_shared_memory, but this "
                     "device cannot use the host's memory");
  return Error::success();
}

static bool isValid(const Accelerator &Target, StringRef Image) {
  bool Valid = false;
  return !olIsValidBinary(Target.Handle, Image.data(), Image.size(), &Valid) &&
         Valid;
}

bool Library::suits(const Accelerator &Target) const {
  return !errorToBool(checkRequirements(Target)) &&
         any_of(Images, [&](StringRef Code) { return isValid(Target, Code); });
}

bool Library::isOnlyFor(const Accelerator &Target) const {
  return all_of(Images, [&](StringRef Code) { return isValid(Target, Code); });
}

Expected<Owned<ol_program_handle_t, olDestroyProgram>>
Library::build(const Accelerator &Target, StringRef *Taken) const {
  if (Error Err = checkRequirements(Target))
    return Err;
  std::string Refusals;
  for (StringRef Image : Images) {
    ol_program_handle_t Built = nullptr;
    ol_result_t Result =
        olCreateProgram(Target.Handle, Image.data(), Image.size(), &Built);
    if (!Result && Taken)
      *Taken = Image;
    if (!Result)
      return Owned<ol_program_handle_t, olDestroyProgram>(Built);
    Refusals += (Refusals.empty() ? "" : "\n") + std::string(Result->Details);
  }
  return makeError(Images.empty() ? "the program has no image" : Refusals);
}

} // namespace omptarget
