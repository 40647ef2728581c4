//===- L0Plugin.cpp - Finding drivers and devices -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GenericPlugin.h"
#include "L0Device.h"
#include "MemoryManager.h"

#include <climits>
#include <dlfcn.h>

using namespace llvm;

namespace offload {
namespace {

/// The bundled driver stands beside this library.
std::string getBundledDriverPath() {
  Dl_info Info;
  void *Self = nullptr;
  char Folder[PATH_MAX] = "";
  if (dladdr1(reinterpret_cast<void *>(&getBundledDriverPath), &Info, &Self,
              RTLD_DL_LINKMAP))
    dlinfo(Self, RTLD_DI_ORIGIN, Folder);
  return std::string(Folder) + "/libze_portable.so.1";
}

/// A driver opened directly may say why it did not start. A loader must not be
/// asked without a driver handle.
const char *explainDriverFailure(const L0Api &Api) {
  const char *Text = nullptr;
  if (Api.zeDriverGetLastErrorDescription)
    Api.zeDriverGetLastErrorDescription(nullptr, &Text);
  return Text;
}

class L0Plugin final : public GenericPluginTy {
public:
  L0Plugin(MemoryManager &Memory, L0Options Options)
      : GenericPluginTy({OL_PLATFORM_BACKEND_LEVEL_ZERO, "LEVEL_ZERO",
                         "Unknown platform vendor"},
                        Memory),
        Options(std::move(Options)) {}

  void discover() override;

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
    const char *IfNoDriver;
    const char *(*Explain)(const L0Api &) = nullptr;
  };

  void search(const Source &Where);
  Error addDriver(const L0Api &Api, ze_driver_handle_t Driver);
  bool hasGPU() const;
  void note(olx_reason_kind_t Kind, const Twine &Text) {
    Reasons.push_back({Kind, Text.str()});
  }

  const L0Options Options;
  std::vector<Candidate> Found;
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
  Context.WaitForKernels = [&Tracker = Memory.getTracker()] {
    Tracker.takeFence().waitForDevices();
  };

  std::vector<ze_device_handle_t> Handles;
  if (Error Err = queryList(Handles, {}, [&](uint32_t *Count, auto List) {
        return L0_CALL(Context, zeDeviceGet, Driver, Count, List);
      }))
    return Err;
  if (Handles.empty())
    note(OLX_REASON_NO_DEVICE,
         "Level Zero driver " + Context.getDriverVersion() +
             " offers no device; if ZE_AFFINITY_MASK is set, it may hide them");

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

void L0Plugin::search(const Source &Where) {
  Expected<L0Api> Api = L0Api::open(Where.Path);
  if (!Api) {
    Failure Why = Failure::take(Api.takeError());
    bool Absent = Why.Code == OL_ERRC_NOT_FOUND;
    return note(Absent ? OLX_REASON_NO_LIBRARY : OLX_REASON_MISSING_FUNCTION,
                Twine(Where.Title) + " cannot be used: " + Why.Text + "; " +
                    Where.IfAbsent);
  }

  // zeInitDrivers would miss drivers that predate it, and may not be mixed with
  // these. After a failed zeInit, old loaders crash in zeDriverGet.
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
  if (Err || Drivers.empty())
    return note(OLX_REASON_NO_DRIVER,
                Twine(Where.Title) + " found nothing to drive" +
                    (Err ? " (" + toString(std::move(Err)) + ")" : "") +
                    Where.IfNoDriver);

  for (ze_driver_handle_t Driver : Drivers)
    if (Error Failed = addDriver(*Api, Driver))
      note(OLX_REASON_SETUP_FAILED, "a Level Zero driver cannot be used: " +
                                        toString(std::move(Failed)));
}

void L0Plugin::discover() {
  if (Options.Driver == L0Options::Bundled)
    note(OLX_REASON_DISABLED, "the system's Level Zero drivers are not tried, "
                              "as LIBOFFLOAD_LEVEL_ZERO_DRIVER is 'bundled'");
  else
    search({Options.Loader, "the Level Zero loader",
            "for an Intel GPU, install the package libze1",
            "; an Intel GPU needs the package intel-opencl-icd or "
            "libze-intel-gpu1, and access to /dev/dri/renderD*"});

  size_t FromSystem = Found.size();
  if (!hasGPU() && Options.Driver == L0Options::System)
    note(OLX_REASON_DISABLED, "the bundled driver does not stand in, as "
                              "LIBOFFLOAD_LEVEL_ZERO_DRIVER is 'system'");
  else if (!hasGPU())
    search({getBundledDriverPath(), "the bundled driver",
            "it belongs beside libLLVMOffload", "", explainDriverFailure});
  if (Options.Driver == L0Options::Auto && Found.size() > FromSystem)
    note(OLX_REASON_FALLBACK,
         "no Level Zero driver of the system offers a GPU, so the bundled "
         "driver stands in; LIBOFFLOAD_LEVEL_ZERO_DRIVER=system forbids that");

  // Discrete GPUs first and CPUs last, as programs tend to take the first.
  for (int Rank : {0, 1, 2})
    for (const Candidate &Device : Found)
      if (Rank == (Device.Info.Core.type != ZE_DEVICE_TYPE_GPU) +
                      !Device.Info.isDiscrete())
        Devices.push_back(std::make_unique<L0Device>(
            Memory, Device.Context, Device.Info, Devices.size()));
  Found.clear();
}

} // namespace

OFFLOAD_PLUGIN(LevelZero) {
  Expected<L0Options> Options = L0Options::read();
  if (!Options)
    return Options.takeError();
  return std::make_unique<L0Plugin>(Memory, std::move(*Options));
}

} // namespace offload
