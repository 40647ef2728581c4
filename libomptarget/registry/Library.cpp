//===- Library.cpp - An executable or shared library with images ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Library.h"

#include "DeviceABI.h"

#include "llvm/ADT/STLExtras.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;

namespace omptarget {

/// The callback of dl_iterate_phdr that sets a Library's path, extent and rank.
/// Returns true, which ends the iteration, at the library's own object.
static int describeObject(dl_phdr_info *Object, size_t, void *Data) {
  auto &Own = *static_cast<Library *>(Data);
  uintptr_t Begin = UINTPTR_MAX, End = 0;
  bool HasKey = false;
  for (const auto &Segment : ArrayRef(Object->dlpi_phdr, Object->dlpi_phnum)) {
    if (Segment.p_type != PT_LOAD)
      continue;
    uintptr_t Start = Object->dlpi_addr + Segment.p_vaddr;
    HasKey |= uintptr_t(Own.Key) - Start < Segment.p_memsz;
    Begin = std::min(Begin, Start);
    End = std::max(End, Start + Segment.p_memsz);
  }
  if (!HasKey) {
    ++Own.Rank;
    return false;
  }
  Own.Path = Object->dlpi_name;
  Own.Extent = {reinterpret_cast<char *>(Begin), reinterpret_cast<char *>(End)};
  return true;
}

char *Library::resolve(const char *Name) const {
  auto FindIn = [&](const char *File) {
    offload::Owned<void *, dlclose> Handle(
        dlopen(File, RTLD_LAZY | RTLD_NOLOAD));
    return Handle ? static_cast<char *>(dlsym(Handle.get(), Name)) : nullptr;
  };
  char *Own = FindIn(Path.empty() ? nullptr : Path.c_str());
  if (!Own || !Extent.contains({Own, Own + 1}))
    return nullptr;
  char *Global = FindIn(nullptr);
  return Global ? Global : Own;
}

Library::Library(const BinaryDescriptor &Registered) : Key(&Registered) {
  dl_iterate_phdr(describeObject, this);
  for (const ImageDescriptor &Image :
       ArrayRef(Registered.Images, Registered.NumImages))
    Images.emplace_back(Image.Begin, Image.End);

  Registered.forEachEntry([&](const OffloadEntry &Entry) {
    auto AddTo = [&](std::vector<Symbol> &List, char *Referent = nullptr) {
      List.push_back({Entry.Name, Entry.Address, Entry.Size, Referent});
    };
    switch (Entry.Kind) {
    case OffloadEntry::Kernel:
      return AddTo(Kernels);
    case OffloadEntry::Variable:
      return AddTo(Variables);
    case OffloadEntry::VariableReference:
      return AddTo(Variables, readPointer(Entry.Address));
    case OffloadEntry::IndirectFunction:
      return AddTo(IndirectFunctions);
    case OffloadEntry::VTable:
      return AddTo(VTables);
    case OffloadEntry::Identity:
      Identity = Entry.Name;
      return;
    case OffloadEntry::FortranFunctions:
      Fortran = reinterpret_cast<FortranRuntime *>(Entry.Address);
      return;
    case OffloadEntry::Requirements:
      Requirements |= Entry.Data;
    }
  });
}

Error Library::checkRequirements(const OffloadDevice &Target) const {
  if (Requirements & RequiresSharedMemory &&
      !Target.supports(OLX_FEATURE_SYSTEM_MEMORY))
    return makeError("the program requires unified_shared_memory, but this "
                     "device cannot use the host's memory");
  return Error::success();
}

static bool isValid(const OffloadDevice &Target, StringRef Image) {
  bool Valid = false;
  return !olIsValidBinary(Target.Handle, Image.data(), Image.size(), &Valid) &&
         Valid;
}

bool Library::suits(const OffloadDevice &Target) const {
  return !errorToBool(checkRequirements(Target)) &&
         any_of(Images, [&](StringRef Code) { return isValid(Target, Code); });
}

bool Library::isOnlyFor(const BinaryDescriptor &Registered,
                        const OffloadDevice &Target) {
  return all_of(ArrayRef(Registered.Images, Registered.NumImages),
                [&](const ImageDescriptor &Image) {
                  return isValid(
                      Target, StringRef(Image.Begin, Image.End - Image.Begin));
                });
}

Expected<offload::OwnedProgram> Library::build(const OffloadDevice &Target,
                                               StringRef *Taken) const {
  if (Error Err = checkRequirements(Target))
    return Err;
  const bool OnCPU = Target.Type == OL_DEVICE_TYPE_CPU;
  olx_constant_t Shape = {ompabi::OnCPUConstant, sizeof(OnCPU), &OnCPU};
  olx_program_options_t Options = {
      .StructSize = sizeof(Options), .NumConstants = 1, .Constants = &Shape};
  std::string Refusals;
  for (StringRef Image : Images) {
    offload::OwnedProgram Built;
    ol_result_t Result =
        OnCPU ? offload::create(Built, olxCreateProgram, Target.Handle,
                                Image.data(), Image.size(), &Options)
              : offload::create(Built, olCreateProgram, Target.Handle,
                                Image.data(), Image.size());
    if (!Result && Taken)
      *Taken = Image;
    if (!Result)
      return Built;
    Refusals += (Refusals.empty() ? "" : "\n") + std::string(Result->Details);
  }
  return makeError(Images.empty() ? "the program has no image" : Refusals);
}

} // namespace omptarget
