//===- Program.cpp - A library's image on one device ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"

#include "CallSite.h"
#include "Observers.h"
#include "Ompt.h"
#include "Settings.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <unistd.h>

using namespace llvm;
using namespace ompabi;

namespace omptarget {

//===-- Symbols -----------------------------------------------------------===//

Expected<ol_symbol_handle_t> Program::findSymbol(const std::string &Name,
                                                 ol_symbol_kind_t Kind) {
  ol_symbol_handle_t Symbol = nullptr;
  ol_result_t Result = olGetSymbol(Handle.get(), Name.c_str(), Kind, &Symbol);
  if (Result && Result->Code != OL_ERRC_NOT_FOUND)
    return check(Result);
  return Symbol;
}

Expected<char *> Program::findVariable(const std::string &Name, size_t Size) {
  Expected<ol_symbol_handle_t> Symbol =
      findSymbol(Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  if (!Symbol)
    return Symbol.takeError();
  char *Address = nullptr;
  if (!*Symbol)
    return Address;
  size_t Actual = 0;
  if (Error Err =
          check(olGetSymbolInfo(*Symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE,
                                sizeof(Actual), &Actual)))
    return Err;
  if (Actual < Size)
    return makeError("'" + Name + "' has " + Twine(Size) +
                     " bytes on the host, but " + Twine(Actual) +
                     " on the device");
  if (Error Err =
          check(olGetSymbolInfo(*Symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
                                sizeof(Address), &Address)))
    return Err;
  return Address;
}

Error Program::read(void *To, const char *From, size_t Size) {
  return check(olMemcpy(nullptr, To, Target.Host, From, Target.Handle, Size));
}

Error Program::write(char *To, const void *From, size_t Size) {
  return check(olMemcpy(nullptr, To, Target.Handle, From, Target.Host, Size));
}

template <typename T>
Error Program::writeIfPresent(const char *Name,
                              function_ref<Expected<T>()> GetValue) {
  Expected<char *> Address = findVariable(Name, sizeof(T));
  if (!Address || !*Address)
    return Address.takeError();
  Expected<T> Value = GetValue();
  return Value ? write(*Address, &*Value, sizeof(T)) : Value.takeError();
}

//===-- Loading -----------------------------------------------------------===//

static constexpr char DestructorKernel[] = "__omp_rtl_destruct";

Program::Program(std::shared_ptr<const Library> From, OffloadDevice &Target,
                 DeviceServices &Services, int DeviceNum)
    : Source(std::move(From)), Target(Target), Services(Services),
      DeviceNum(DeviceNum), Kernels(Source->Kernels.size()) {}

// The image lacks a `declare target` variable that its code does not use. Map
// clauses then treat that variable like an ordinary one.
Error Program::bindVariables() {
  for (const Library::Symbol &Host : Source->Variables) {
    Expected<char *> Address = findVariable(Host.Name, Host.Size);
    if (!Address)
      return Address.takeError();
    if (*Address)
      Variables.push_back({&Host, *Address});
  }
  return Error::success();
}

Error Program::pointReferencesToHost() {
  if (Source->Requirements & RequiresSharedMemory)
    for (auto [Host, Address] : Variables)
      if (Host->Referent)
        if (Error Err = write(Address, &Host->Referent, sizeof(Host->Referent)))
          return Err;
  return Error::success();
}

Expected<IndirectCallTable> Program::makeIndirectCallTable() {
  std::vector<IndirectCallTable::Entry> Entries;
  for (const Library::Symbol &Host : concat<const Library::Symbol>(
           Source->IndirectFunctions, Source->VTables)) {
    uint64_t Device = 0;
    Expected<char *> Pointer = findVariable(Host.Name, sizeof(Device));
    if (!Pointer)
      return Pointer.takeError();
    if (!*Pointer)
      continue;
    if (Error Err = read(&Device, *Pointer, sizeof(Device)))
      return Err;
    // A virtual table may be missing on either side.
    if (!Host.Address || !Device)
      continue;
    for (size_t Slot = 0; Slot < Host.Size; Slot += sizeof(Device))
      Entries.push_back({uintptr_t(Host.Address) + Slot, Device + Slot});
  }
  if (Entries.empty())
    return IndirectCallTable{};

  std::ranges::sort(Entries, {}, &IndirectCallTable::Entry::Host);
  size_t Size = Entries.size() * sizeof(Entries[0]);
  if (Error Err = Target.allocate(Size).moveInto(IndirectCalls))
    return Err;
  if (Error Err = write(IndirectCalls.get(), Entries.data(), Size))
    return Err;
  return IndirectCallTable{uintptr_t(IndirectCalls.get()), Entries.size()};
}

Error Program::runIfPresent(const char *Name, const char *Purpose) {
  Expected<ol_symbol_handle_t> Symbol = findSymbol(Name, OL_SYMBOL_KIND_KERNEL);
  if (!Symbol || !*Symbol)
    return Symbol.takeError();
  ol_kernel_launch_size_args_t OneThread{1, {1, 1, 1}, {1, 1, 1}, 0};
  return Services.run({.Directive = Purpose}, [&] {
    return check(olLaunchKernel(nullptr, Target.Handle, *Symbol, nullptr, 0,
                                &OneThread));
  });
}

// If the device can run none of the regions, the load must fail. Otherwise the
// program's data would go to the device while its regions run on the host.
Error Program::checkSomeKernelRuns() {
  std::string Refusals;
  for (const Library::Symbol &Region : Source->Kernels) {
    Expected<char *> Omitted =
        findVariable(Region.Name + OmittedKernelSuffix, sizeof(uint32_t));
    if (!Omitted || !*Omitted)
      return Omitted.takeError();
    Refusals += "\n  " + explainOmitted(Region.Name);
  }
  return Refusals.empty() ? Error::success()
                          : makeError("it can run no region:" + Refusals);
}

Error Program::initialize(int NumDevices, SharedFinder FindShared) {
  if (Error Err = checkSomeKernelRuns())
    return Err;
  if (Error Err = bindVariables())
    return Err;
  if (Error Err = findExporters(FindShared))
    return Err;
  if (Error Err = shareVariables(FindShared))
    return Err;
  if (Error Err = pointReferencesToHost())
    return Err;
  if (Error Err = writeIfPresent<HostObject>(HostObjectName, [&] {
        return HostObject{uintptr_t(Source->Extent.Begin),
                          uintptr_t(Source->Extent.End)};
      }))
    return Err;
  if (Error Err = writeIfPresent<DeviceEnvironment>(DeviceEnvironmentName, [&] {
        return DeviceEnvironment{DeviceNum, NumDevices, int32_t(Target.Cores),
                                 Settings::get().NumTeams,
                                 Settings::get().TeamsThreadLimit};
      }))
    return Err;
  if (Error Err = writeIfPresent<uint32_t>(
          CancellationName, [] { return omp_get_cancellation() != 0; }))
    return Err;
  if (Error Err = writeIfPresent<uint32_t>(ClockRateName,
                                           [&] { return Target.ClockMHz; }))
    return Err;
  if (Error Err = writeIfPresent<HeapEnvironment>(HeapEnvironmentName, [&] {
        return Services.getHeap(Source->Requirements & RequiresSharedMemory);
      }))
    return Err;
  if (Error Err = writeIfPresent<OutputEnvironment>(
          OutputEnvironmentName, [&] { return Services.getOutput(); }))
    return Err;
  if (Error Err = writeIfPresent<DeviceReport *>(
          DeviceReportName, [&] { return Services.getReport(); }))
    return Err;
  if (Error Err = writeIfPresent<IndirectCallTable>(
          IndirectCallTableName, [&] { return makeIndirectCallTable(); }))
    return Err;
  // The destructors run at exit, when a compiler may no longer work. A query
  // has the driver build them now.
  Expected<ol_symbol_handle_t> Destructors =
      findSymbol(DestructorKernel, OL_SYMBOL_KIND_KERNEL);
  if (!Destructors)
    return Destructors.takeError();
  if (olx_kernel_info_t Limits{sizeof(Limits)};
      *Destructors && !Target.isHost())
    if (Error Err = check(olxGetKernelInfo(*Destructors, &Limits)))
      return Err;
  // Returning this error would fall back to the host, and so hide the fault.
  if (Error Err = runIfPresent("__omp_rtl_construct", "constructors"))
    fatal("the constructors of device " + Twine(DeviceNum) +
          " failed: " + toString(std::move(Err)));
  return Error::success();
}

Expected<std::shared_ptr<Program>>
Program::load(std::shared_ptr<const Library> Source, OffloadDevice &Target,
              DeviceServices &Services, int DeviceNum, int NumDevices,
              SharedFinder FindShared) {
  std::shared_ptr<Program> New(
      new Program(std::move(Source), Target, Services, DeviceNum));
  StringRef Image;
  if (Error Err = New->Source->build(Target, &Image).moveInto(New->Handle))
    return Err;
  Target.ignoreLeak(New->Handle.get());
  if (Error Err = New->initialize(NumDevices, FindShared))
    return Err;
  New->ConstructedBy = getpid();
  New->ToolId = ompt::loadImage(DeviceNum, Image);
  return New;
}

void Program::runDestructors() {
  // A forked child must not destroy the objects on its parent's device.
  if (ConstructedBy != getpid() || RanDestructors.test_and_set())
    return;
  if (Error Err = runIfPresent(DestructorKernel, "destructors"))
    warn("the destructors of device " + Twine(DeviceNum) +
         " failed: " + toString(std::move(Err)));
}

Program::~Program() {
  runDestructors();
  if (ConstructedBy == getpid())
    ompt::unloadImage(DeviceNum, ToolId);
}

//===-- Kernels -----------------------------------------------------------===//

std::string Program::explainOmitted(StringRef Name) const {
  return "the region at " +
         CallSite{.Directive = "target", .KernelName = Name}.getLocation() +
         (Target.supports(OLX_FEATURE_FP64)
              ? " was refused by the driver; set "
                "LIBOFFLOAD_LEVEL_ZERO_SHOW_BUILD_LOG=1 to see why"
              : " needs double, which the device lacks");
}

template <typename T>
Expected<bool> Program::readIfPresent(const std::string &Name, T &Value) {
  Expected<char *> Address = findVariable(Name, sizeof(T));
  if (!Address)
    return Address.takeError();
  if (*Address)
    if (Error Err = read(&Value, *Address, sizeof(T)))
      return Err;
  return *Address != nullptr;
}

/// Has the driver build \p Kernel, if it has not yet, and reads its limits.
static Error readLimits(ol_symbol_handle_t Kernel, olx_kernel_info_t &Limits) {
  ol_result_t Result = olxGetKernelInfo(Kernel, &Limits);
  // The host cannot run the region instead, since other regions may have
  // changed the device's variables.
  if (Result && Result->Code == OL_ERRC_COMPILE_FAILURE)
    fatal(toString(check(Result)));
  return check(Result);
}

Error Program::lookUp(Kernel &Code, const std::string &Name) {
  Code = {&Target, DeviceNum, Name};
  uint32_t UsesVariables = 0;
  Expected<bool> IsOmitted =
      readIfPresent(Name + OmittedKernelSuffix, UsesVariables);
  if (!IsOmitted)
    return IsOmitted.takeError();
  if (UsesVariables)
    fatal(explainOmitted(Name) +
          ". The host cannot run it instead, as it uses "
          "the device's static or 'declare target' variables");
  if (*IsOmitted)
    return makeError(explainOmitted(Name));

  if (Error Err = check(olGetSymbol(Handle.get(), Name.c_str(),
                                    OL_SYMBOL_KIND_KERNEL, &Code.Handle)))
    return Err;
  if (Target.isHost())
    return Error::success();
  if (Error Err = readLimits(Code.Handle, Code.Limits))
    return Err;
  std::string Chosen = Name;
  if (Error Err =
          readIfPresent(Name + TeamMemorySuffix, Code.TeamMemory).takeError())
    return Err;
  // Intel's driver rounds dynamic group memory up to whole KiB.
  if (Code.TeamMemory &&
      Code.Limits.StaticLocalMemory + alignTo(Code.TeamMemory, 1024) >
          Target.GroupMemory) {
    Code.TeamMemory = 0;
    Chosen += HeapKernelSuffix;
    if (Error Err = check(olGetSymbol(Handle.get(), Chosen.c_str(),
                                      OL_SYMBOL_KIND_KERNEL, &Code.Handle)))
      return Err;
    if (Error Err = readLimits(Code.Handle, Code.Limits))
      return Err;
  }
  if (Error Err = findSymbol(Chosen + WideKernelSuffix, OL_SYMBOL_KIND_KERNEL)
                      .moveInto(Code.Wide))
    return Err;
  olx_kernel_info_t Widest = Code.Limits;
  if (Error Err = Code.Wide ? readLimits(Code.Wide, Widest) : Error::success())
    return Err;
  Code.MaxThreads = std::max(Widest.MaxGroupSize, Code.Limits.MaxGroupSize);
  if (Error Err =
          readIfPresent(Name + ThreadParametersSuffix, Code.ThreadParameters)
              .takeError())
    return Err;
  if (Error Err =
          readIfPresent(Name + LightParametersSuffix, Code.LightParameters)
              .takeError())
    return Err;
  // An `ompx_bare` kernel has no kernel environment.
  return readIfPresent(Name + KernelEnvironmentSuffix, Code.Environment)
      .takeError();
}

Expected<const Kernel &> Program::getKernel(size_t Index) {
  assert(Index < Kernels.size() && "the library has this region");
  LazyKernel &Lazy = Kernels[Index];
  if (Lazy.IsFound.load(std::memory_order_acquire)) [[likely]]
    return Lazy.Code;
  std::call_once(Lazy.Lookup, [&] {
    Lazy.Failure = toString(lookUp(Lazy.Code, Source->Kernels[Index].Name));
    Lazy.IsFound = Lazy.Failure.empty();
  });
  if (!Lazy.Failure.empty())
    return makeError(Lazy.Failure);
  return Lazy.Code;
}

} // namespace omptarget
