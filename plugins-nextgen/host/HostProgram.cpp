//===- HostProgram.cpp - Shared objects as programs -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HostProgram.h"

#include "ElfImage.h"
#include "GenericDevice.h"
#include "support/Files.h"
#include "support/Fork.h"

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/raw_ostream.h"

#include <dlfcn.h>
#include <sys/mman.h>

// NOLINTNEXTLINE: the linker's name for this library's own ELF header.
extern "C" const llvm::ELF::Elf64_Ehdr __ehdr_start;

using namespace llvm;

namespace offload {

/// The caller removes the arguments in the C calling convention, so a function
/// may be given more than it takes.
template <size_t... Index>
static void callWithSlots(void *Function, StringRef Arguments,
                          std::index_sequence<Index...>) {
  uint64_t Slots[sizeof...(Index)] = {};
  copy(Arguments, reinterpret_cast<char *>(Slots));
  reinterpret_cast<void (*)(decltype(uint64_t(Index))...)>(Function)(
      Slots[Index]...);
}

void HostKernel::call(StringRef Arguments) const {
  if (Arguments.size() <= 6 * sizeof(uint64_t))
    callWithSlots(Function, Arguments, std::make_index_sequence<6>());
  else if (Arguments.size() <= 48 * sizeof(uint64_t))
    callWithSlots(Function, Arguments, std::make_index_sequence<48>());
  else
    callWithSlots(Function, Arguments, std::make_index_sequence<MaxSlots>());
}

Error HostKernel::checkSlots(ArrayRef<ArgumentSlot> Slots) const {
  if (any_of(Slots, [](ArgumentSlot Slot) { return Slot.IsLocal; }))
    return makeError(OL_ERRC_UNSUPPORTED, "the host has no local memory");
  if (Slots.size() <= MaxSlots && all_of(Slots, [](ArgumentSlot Slot) {
        return Slot.Size <= sizeof(uint64_t);
      }))
    return Error::success();
  return makeError(OL_ERRC_INVALID_SIZE, "'" + getName() + "' takes up to " +
                                             Twine(MaxSlots) +
                                             " arguments of at most 8 bytes");
}

Error HostKernel::unpack(Launch &What) const {
  size_t ArgumentBytes = What.Packed.size();
  if (ArgumentBytes % sizeof(uint64_t) == 0 &&
      ArgumentBytes <= MaxSlots * sizeof(uint64_t))
    return Error::success();
  return makeError(OL_ERRC_INVALID_SIZE,
                   "'" + getName() + "' takes up to " + Twine(MaxSlots) +
                       " arguments of 8 bytes each, but " +
                       Twine(ArgumentBytes) + " bytes were given");
}

static Expected<ElfImage> parse(GenericDeviceTy &Device, const Binary &Image) {
  if (Image.Format != Binary::SharedObject)
    return Image.refuse(Device.getName(), "shared objects built for the host");
  Expected<ElfImage> Elf = ElfImage::parse(Image.Parts[0].Code);
  if (Elf && Elf->Machine != __ehdr_start.e_machine)
    return makeError(
        OL_ERRC_INVALID_BINARY,
        "the shared object is for " +
            ELF::convertEMachineToArchName(Elf->Machine) +
            ", but the host is " +
            ELF::convertEMachineToArchName(__ehdr_start.e_machine));
  return Elf;
}

Error HostProgram::check(GenericDeviceTy &Device, const Binary &Image) {
  return parse(Device, Image).takeError();
}

/// Returns a path of the open \p File that no earlier image has had. The
/// dynamic linker takes a path that it knows for the library that it has, and
/// an earlier image can outlive its descriptor: a dlclose inside another takes
/// effect late.
static std::string makeUniquePath(int File) {
  static std::atomic<uint64_t> NumPaths = 0;
  std::string Path = "/proc/self/fd/";
  // Spell the number in binary, with components that lead nowhere.
  for (uint64_t Bits = NumPaths++; Bits; Bits /= 2)
    Path += Bits % 2 ? "./" : "/";
  return Path + std::to_string(File);
}

static Error writeImage(int File, StringRef Code) {
  FileSizeSignalGuard Guard;
  raw_fd_ostream OS(File, /*shouldClose=*/false, /*unbuffered=*/true);
  OS << Code;
  std::error_code Failed = OS.error();
  OS.clear_error();
  if (Failed)
    return makeError(OL_ERRC_HOST_IO,
                     "cannot write the image: " + Failed.message());
  return Error::success();
}

Expected<std::shared_ptr<GenericProgramTy>>
HostProgram::load(GenericDeviceTy &Device, const Binary &Image) {
  Expected<ElfImage> Elf = parse(Device, Image);
  if (!Elf)
    return Elf.takeError();

  auto Program = std::make_shared<HostProgram>(Device);
  Program->File = OwnedFile(memfd_create("offload-host-image", MFD_CLOEXEC));
  if (!Program->File)
    return makeError(OL_ERRC_HOST_IO,
                     "cannot make a file for the image: " + sys::StrError());
  if (Error Err = writeImage(Program->File.get(), Image.Parts[0].Code))
    return Err;
  ForkDelay Delay;
  Program->Library = dlopen(makeUniquePath(Program->File.get()).c_str(),
                            RTLD_NOW | RTLD_LOCAL);
  if (!Program->Library)
    return makeError(OL_ERRC_LINK_FAILURE,
                     Twine("cannot load the shared object: ") + dlerror());

  for (const ElfImage::Symbol &Symbol : Elf->Symbols) {
    void *Address = dlsym(Program->Library, Symbol.Name.str().c_str());
    if (Address && Symbol.IsFunction)
      Program->Functions[Symbol.Name] = Address;
    else if (Address)
      Program->Variables[Symbol.Name] = {Address, Symbol.Size};
  }
  return Program;
}

HostProgram::~HostProgram() {
  dropSymbols();
  ForkDelay Delay;
  if (Library)
    dlclose(Library);
}

Expected<std::unique_ptr<GenericKernelTy>>
HostProgram::loadKernel(StringRef Name) {
  if (void *Function = Functions.lookup(Name))
    return std::make_unique<HostKernel>(*this, Name, Function);
  return nullptr;
}

Expected<std::optional<GlobalTy>> HostProgram::findGlobal(StringRef Name) {
  if (auto It = Variables.find(Name); It != Variables.end())
    return It->second;
  return std::nullopt;
}

} // namespace offload
