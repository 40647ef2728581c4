//===- L0Diagnosis.cpp - Why a GPU is missing -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Diagnosis.h"

#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <grp.h>
#include <level_zero/ze_api.h>
#include <unistd.h>

using namespace llvm;

namespace offload {
namespace {

/// Returns the sorted paths in \p Folder, or none if it cannot be read.
std::vector<std::string> listFolder(const Twine &Folder) {
  std::vector<std::string> Paths;
  std::error_code Code;
  for (sys::fs::directory_iterator It(Folder, Code), End; !Code && It != End;
       It.increment(Code))
    Paths.push_back(It->path());
  sort(Paths);
  return Paths;
}

std::string readLine(const Twine &Path) {
  auto File = MemoryBuffer::getFileAsStream(Path);
  return File ? (*File)->getBuffer().trim().str() : "";
}

std::string getGroupName(const std::string &Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return "render";
  group Entry, *Found = nullptr;
  std::vector<char> Buffer(1 << 16);
  getgrgid_r(Status.getGroup(), &Entry, Buffer.data(), Buffer.size(), &Found);
  return Found ? Found->gr_name : std::to_string(Status.getGroup());
}

/// Returns why the GPU's render node cannot be opened, if so. \p Folder is the
/// GPU's folder in /sys, and \p GPU describes it for the user.
std::optional<MissingDeviceReason> checkRenderNode(const std::string &Root,
                                                   const std::string &Folder,
                                                   const std::string &GPU) {
  std::string Node;
  for (const std::string &Path : listFolder(Folder + "/drm"))
    if (StringRef Name = sys::path::filename(Path); Name.starts_with("renderD"))
      Node = "/dev/dri/" + Name.str();

  if (Node.empty()) {
    SmallString<128> Driver;
    if (sys::fs::real_path(Folder + "/driver", Driver))
      return {{OLX_REASON_NO_RENDER_NODE,
               GPU + " has no render node, as no kernel driver has taken it",
               "load the module i915 or xe; a recent GPU needs a recent kernel "
               "and firmware, and dmesg tells which"}};
    return {{OLX_REASON_NO_RENDER_NODE,
             GPU + " has no render node from its kernel driver '" +
                 sys::path::filename(Driver) + "'",
             "give it to i915 or xe, and see dmesg if that fails"}};
  }

  int File = open((Root + Node).c_str(), O_RDWR | O_CLOEXEC);
  int Cause = errno;
  if (File >= 0) {
    close(File);
    return std::nullopt;
  }
  if (Cause == ENOENT)
    return {
        {OLX_REASON_NO_RENDER_NODE,
         GPU + " should have the render node " + Node + ", which is missing",
         "in a container, pass it in with --device " + Node}};
  std::string Remedy =
      "ask the batch system or the container's runtime for this GPU";
  if (Cause == EACCES)
    Remedy = "add the user to the group '" + getGroupName(Root + Node) +
             "' and log in again";
  return {{OLX_REASON_NO_ACCESS,
           "this user cannot open " + Node + ", the render node of " + GPU +
               ": " + sys::StrError(Cause),
           Remedy}};
}

} // namespace

MissingDeviceReason explainLibrary(const Twine &Title, StringRef Path,
                                   StringRef Words, const Twine &IfAbsent) {
  // The linker names the file that it misses, which may be a dependency.
  bool Absent = Words.starts_with((Path + ": ").str()) &&
                Words.ends_with(sys::StrError(ENOENT));
  if (Absent)
    return {OLX_REASON_NO_LIBRARY, Title + " cannot be used: " + Words,
            IfAbsent};
  return {OLX_REASON_LOAD_FAILED, Title + " fails to load: " + Words,
          "install what the linker misses, or " + Path + " again"};
}

static constexpr const char *UsualDrivers[] = {"libze_intel_gpu.so.1",
                                               "libze_intel_gpu_legacy1.so.1"};

bool canStartUsualDriver() {
  return any_of(UsualDrivers, [](const char *Path) {
    void *Library = dlopen(Path, RTLD_LAZY | RTLD_LOCAL);
    auto *Init = reinterpret_cast<decltype(&zeInit)>(
        Library ? dlsym(Library, "zeInit") : nullptr);
    // A driver without zeInit can only be started by a loader. Assume that it
    // works.
    return Library &&
           (!Init || Init(ZE_INIT_FLAG_GPU_ONLY) == ZE_RESULT_SUCCESS);
  });
}

bool checkDriverLibraries(ReasonList &Reasons) {
  SmallVector<StringRef> Paths;
  SplitString(env::read("ZE_ENABLE_ALT_DRIVERS"), Paths, ",");
  bool Chosen = !Paths.empty();
  if (!Chosen)
    append_range(Paths, UsualDrivers);

  bool AnySound = false;
  size_t Before = Reasons.size();
  for (StringRef Path : Paths) {
    // The library is never closed, because drivers do not survive that.
    void *Library = dlopen(Path.str().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!Library) {
      MissingDeviceReason Why =
          explainLibrary("a Level Zero driver", Path, dlerror(),
                         "correct or unset ZE_ENABLE_ALT_DRIVERS");
      if (Chosen || Why.Kind != OLX_REASON_NO_LIBRARY)
        Reasons.push_back(std::move(Why));
    } else if (!dlsym(Library, "zeGetGlobalProcAddrTable")) {
      Reasons.emplace_back(
          OLX_REASON_MISSING_FUNCTION,
          Path + " is no Level Zero driver: it lacks zeGetGlobalProcAddrTable",
          "put a driver in its place");
    } else {
      AnySound = true;
    }
  }
  if (!AnySound && Reasons.size() == Before)
    Reasons.emplace_back(OLX_REASON_NO_LIBRARY,
                         "Intel's driver " + Paths.front() +
                             " is not installed",
                         "install the package intel-opencl-icd, or "
                         "libze-intel-gpu1 with libigc2 and libigdfcl2");
  return AnySound;
}

void checkAffinityMask(ReasonList &Reasons) {
  if (StringRef Mask = setting::AffinityMask.text(); !Mask.empty())
    Reasons.emplace_back(
        OLX_REASON_MASKED,
        "ZE_AFFINITY_MASK is '" + Mask + "', and no device is left",
        "unset it, or name a device that exists; they count from 0");
}

void checkIntelGPUs(const std::string &Root, bool NoneFound,
                    ReasonList &Reasons) {
  std::vector<std::string> Devices = listFolder(Root + "/sys/bus/pci/devices");
  bool AnyGPU = false,
       AnyOtherCause = any_of(Reasons, [](const auto &Reason) {
         return !is_contained({OLX_REASON_NO_DRIVER, OLX_REASON_NO_DEVICE,
                               OLX_REASON_DISABLED, OLX_REASON_FALLBACK},
                              Reason.Kind);
       });
  for (const std::string &Folder : Devices) {
    // PCI class 3 is display controllers, and includes data centre GPUs.
    if (readLine(Folder + "/vendor") != "0x8086" ||
        !readLine(Folder + "/class").starts_with("0x03"))
      continue;
    AnyGPU = true;
    std::string GPU = "the Intel GPU " + readLine(Folder + "/device") + " at " +
                      sys::path::filename(Folder).str();
    if (std::optional<MissingDeviceReason> Why =
            checkRenderNode(Root, Folder, GPU))
      Reasons.push_back(std::move(*Why));
    else if (NoneFound && !AnyOtherCause)
      Reasons.emplace_back(
          OLX_REASON_NO_DEVICE,
          GPU + " can be opened, but the driver does not offer it",
          "install a driver that knows this GPU: a newer one, or the "
          "legacy one for Gen9 and Gen11");
  }
  // Under Windows (WSL), GPUs are reached through /dev/dxg and not the PCI bus.
  if (NoneFound && !AnyGPU && !Devices.empty() &&
      !sys::fs::exists(Root + "/dev/dxg"))
    Reasons.emplace_back(
        OLX_REASON_NO_DEVICE, "there is no Intel GPU on the PCI bus",
        "if there should be, enable it in the firmware, or pass it "
        "to this virtual machine");
}

} // namespace offload
