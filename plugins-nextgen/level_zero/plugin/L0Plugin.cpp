//===- L0Plugin.cpp - Finding drivers and devices -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Plugin.h"

#include "L0Diagnosis.h"
#include "L0Importer.h"
#include "support/Environment.h"
#include "support/Fork.h"
#include "support/LibraryPath.h"
#include "support/Thread.h"

#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;

namespace offload {
namespace {

/// The bundled driver stands beside this library.
std::string getBundledDriverPath() {
  return (sys::path::parent_path(LibraryPath.data()) + "/libze_portable.so.1")
      .str();
}

/// Asks a driver that was opened directly why it did not start. This must not
/// be used on a loader, which needs a driver handle for the question.
const char *explainDriverFailure(const L0Api &Api) {
  const char *Text = nullptr;
  if (Api.zeDriverGetLastErrorDescription)
    Api.zeDriverGetLastErrorDescription(nullptr, &Text);
  return Text;
}

class L0Plugin final : public GenericPluginTy {
public:
  L0Plugin(RuntimeServices &Services, MemoryManager &Memory, L0Options Options)
      : GenericPluginTy({OL_PLATFORM_BACKEND_LEVEL_ZERO, "LEVEL_ZERO",
                         "Unknown platform vendor"}),
        Services(Services), Memory(Memory), Options(std::move(Options)) {}

  void discover() override;
  bool hasOutlivedDriver() const override {
    return any_of(TearDownChecks, [](auto *Check) { return Check(); });
  }
  DeviceImporterTy *getImporter() override { return &Importer; }

private:
  struct Candidate {
    std::shared_ptr<L0Context> Context;
    L0DeviceInfo Info;
  };
  /// Where to look for drivers, and what to advise if that fails.
  struct Source {
    std::string Path;
    const char *Title;
    const char *IfAbsent;
    const char *IfTooOld;
    const char *(*Explain)(const L0Api &) = nullptr;
  };

  void diagnose() override;
  /// Adds the devices of one library to Found. Returns whether it could be
  /// opened.
  bool search(const Source &Where);
  bool searchBundledThroughLoader();
  Error addDriver(const L0Api &Api, ze_driver_handle_t Driver);
  bool hasGPU() const;
  void note(olx_reason_kind_t Kind, const Twine &Cause,
            const Twine &Remedy = "") {
    Reasons.emplace_back(Kind, Cause, Remedy);
  }

  RuntimeServices &Services;
  MemoryManager &Memory;
  const L0Options Options;
  std::vector<Candidate> Found;
  L0Importer Importer{Devices};
  /// Each library's function that tells whether it has shut down. Old loaders
  /// have none.
  SmallVector<bool (*)(), 2> TearDownChecks;
  bool HasSystemGPU = false;
  /// Whether the library could be opened, but offered no device.
  bool LoaderIsEmpty = false, BundledIsEmpty = false;
};

bool L0Plugin::hasGPU() const {
  return any_of(Found, [](const Candidate &Device) {
    return Device.Info.Core.type == ZE_DEVICE_TYPE_GPU;
  });
}

Error L0Plugin::addDriver(const L0Api &Api, ze_driver_handle_t Driver) {
  Expected<std::shared_ptr<L0Context>> Created =
      L0Context::create(Api, Driver, Options);
  if (!Created)
    return Created.takeError();
  L0Context &Context = **Created;
  Context.WaitForKernels = [&Tracker = Services.Tracker] {
    Tracker.takeFence().waitForDevices();
  };

  ArrayRef<ze_device_handle_t> Handles = Context.getDevices();
  if (Handles.empty())
    note(OLX_REASON_NO_DEVICE, "Level Zero driver " +
                                   Context.getDriverVersion() +
                                   " offers no device");

  size_t FromOthers = Found.size();
  for (ze_device_handle_t Handle : Handles) {
    Expected<L0DeviceInfo> Info = L0DeviceInfo::query(Context, Handle);
    if (!Info) {
      note(OLX_REASON_SETUP_FAILED,
           "a Level Zero device cannot be used: " + toString(Info.takeError()));
      continue;
    }
    // One driver can be reached both through the loader and directly.
    auto IsSame = [&](const Candidate &Other) {
      return equal(Other.Info.Core.uuid.id, Info->Core.uuid.id) &&
             equal(Other.Context->getUUID().id, Context.getUUID().id);
    };
    if (Info->Core.type != ZE_DEVICE_TYPE_GPU &&
        Info->Core.type != ZE_DEVICE_TYPE_CPU)
      note(OLX_REASON_NO_DEVICE,
           "'" + getDeviceName(Info->Core) + "' is neither a GPU nor a CPU");
    else if (none_of(ArrayRef(Found).take_front(FromOthers), IsSame))
      Found.push_back({*Created, std::move(*Info)});
  }
  return Error::success();
}

bool L0Plugin::search(const Source &Where) {
  Expected<L0Api> Api = L0Api::open(Where.Path);
  if (!Api) {
    Failure Why = Failure::take(Api.takeError());
    if (Why.Code == OL_ERRC_NOT_FOUND)
      Reasons.push_back(
          explainLibrary(Where.Title, Where.Path, Why.Text, Where.IfAbsent));
    else
      note(OLX_REASON_MISSING_FUNCTION,
           Twine(Where.Title) + " is too old: " + Why.Text, Where.IfTooOld);
    return false;
  }

  // zeInitDrivers would miss drivers that predate it, and may not be mixed with
  // zeInit and zeDriverGet. After a failed zeInit, old loaders crash in
  // zeDriverGet.
  std::vector<ze_driver_handle_t> Drivers;
  ze_result_t Result = Api->zeInit(ZE_INIT_FLAG_GPU_ONLY);
  Error Err = Result != ZE_RESULT_SUCCESS
                  ? makeL0Error("zeInit", Result,
                                Where.Explain ? Where.Explain(*Api) : "")
                  : queryList(Drivers, {}, [&](uint32_t *Count, auto List) {
                      Result = Api->zeDriverGet(Count, List);
                      return Result == ZE_RESULT_SUCCESS
                                 ? Error::success()
                                 : makeL0Error("zeDriverGet", Result);
                    });
  std::string Why = toString(std::move(Err));
  if (!Why.empty() || Drivers.empty()) {
    note(OLX_REASON_NO_DRIVER, Twine(Where.Title) + " found nothing to drive" +
                                   (Why.empty() ? "" : " (" + Why + ")"));
    return true;
  }

  if (void *Check = Api->find("zelCheckIsLoaderInTearDown"))
    TearDownChecks.push_back(reinterpret_cast<bool (*)()>(Check));
  for (ze_driver_handle_t Driver : Drivers)
    if (Error Failed = addDriver(*Api, Driver))
      note(OLX_REASON_SETUP_FAILED, "a Level Zero driver cannot be used: " +
                                        toString(std::move(Failed)));
  return true;
}

/// Reaches the bundled driver through the loader, if the program has loaded the
/// loader itself. Such a program passes our native handles to the loader, which
/// must therefore know the driver. The loader reads its list of drivers only
/// once, so this runs before any other search. Returns whether it succeeded.
bool L0Plugin::searchBundledThroughLoader() {
  constexpr const char *List = "ZE_ENABLE_ALT_DRIVERS";
  if (Options.Driver == L0Options::System || getenv(List) ||
      !dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD) ||
      Options.Loader != "libze_loader.so.1" ||
      (Options.Driver == L0Options::Auto && canStartUsualDriver()))
    return false;
  std::string Bundled = getBundledDriverPath();
  size_t Known = Reasons.size();
  env::set(List, Bundled);
  search({Options.Loader, "the Level Zero loader", "", ""});
  unsetenv(List);
  // The program may have started the loader already, with other drivers or
  // none.
  if (!Found.empty() && dlopen(Bundled.c_str(), RTLD_LAZY | RTLD_NOLOAD))
    return true;
  Found.clear();
  Reasons.erase(Reasons.begin() + Known, Reasons.end());
  return false;
}

void L0Plugin::diagnose() {
  // The checks load drivers and start them.
  ForkDelay Delay;
  ThreadStartScope ForDriverThreads;
  // The new reasons explain why a GPU is missing, so they go before the reason
  // that names the fallback.
  auto Outcome = find_if(Reasons, [](const MissingDeviceReason &Reason) {
    return Reason.Kind == OLX_REASON_FALLBACK;
  });
  size_t Fallback = Outcome - Reasons.begin(), Known = Reasons.size();
  if ((LoaderIsEmpty && checkDriverLibraries(Reasons)) || BundledIsEmpty)
    checkAffinityMask(Reasons);
  if (Options.Driver != L0Options::Bundled)
    checkIntelGPUs(Options.SystemRoot, !HasSystemGPU, Reasons);
  std::rotate(Reasons.begin() + Fallback, Reasons.begin() + Known,
              Reasons.end());
  // Beside a working GPU, a driver without GPUs is no fault. It may be a driver
  // for neural processors.
  for (MissingDeviceReason &Reason : Reasons)
    if (HasSystemGPU && Reason.Kind == OLX_REASON_NO_DEVICE)
      Reason.IsFault = false;
}

void L0Plugin::discover() {
  ThreadStartScope ForDriverThreads;
  bool StandsIn = searchBundledThroughLoader();
  if (Options.Driver == L0Options::Bundled)
    note(OLX_REASON_DISABLED, "the system's Level Zero drivers are not tried, "
                              "as LIBOFFLOAD_LEVEL_ZERO_DRIVER is 'bundled'");
  else if (!StandsIn)
    LoaderIsEmpty = search({Options.Loader, "the Level Zero loader",
                            "for an Intel GPU, install the package libze1",
                            "install version 1.8 or later"}) &&
                    Found.empty();

  HasSystemGPU = !StandsIn && hasGPU();
  size_t FromSystem = StandsIn ? 0 : Found.size();
  if (!HasSystemGPU && Options.Driver == L0Options::System)
    note(OLX_REASON_DISABLED, "the bundled driver does not stand in, as "
                              "LIBOFFLOAD_LEVEL_ZERO_DRIVER is 'system'");
  else if (const char *Place =
               "the one of this release belongs beside libLLVMOffload";
           !HasSystemGPU && !StandsIn)
    BundledIsEmpty = search({getBundledDriverPath(), "the bundled driver",
                             Place, Place, explainDriverFailure}) &&
                     Found.empty();
  if (Options.Driver == L0Options::Auto && Found.size() > FromSystem)
    note(OLX_REASON_FALLBACK,
         "no Level Zero driver of the system offers a GPU, so the bundled "
         "driver stands in",
         "set LIBOFFLOAD_LEVEL_ZERO_DRIVER to 'system' to forbid that, or to "
         "'bundled' if you want it");

  // List discrete GPUs first and CPUs last, as programs tend to take the first.
  for (int Rank : {0, 1, 2})
    for (const Candidate &Device : Found)
      if (Rank == (Device.Info.Core.type != ZE_DEVICE_TYPE_GPU) +
                      !Device.Info.isDiscrete())
        Devices.push_back(std::make_unique<L0Device>(
            Services, Memory, Device.Context, Device.Info, Devices.size()));
  Found.clear();
}

} // namespace

Expected<std::unique_ptr<GenericPluginTy>>
createLevelZeroPlugin(RuntimeServices &Services, MemoryManager &Memory) {
  Expected<L0Options> Options = L0Options::read();
  if (!Options)
    return Options.takeError();
  return std::make_unique<L0Plugin>(Services, Memory, std::move(*Options));
}

} // namespace offload
