//===- Interpose.cpp - The functions that the simulator replaces ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C library's four by which Intel's driver reaches Linux, and two to learn
// the names of kernels.
//
//===----------------------------------------------------------------------===//

// The fortified headers define open() inline.
#undef _FORTIFY_SOURCE

#include "common/Settings.h"
#include "kernel-driver/DeviceFile.h"

#include <cstdarg>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <level_zero/ze_api.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

using namespace llvm;
using namespace offload::simulator;

/// Null until the process opens the render node.
static std::atomic<DeviceFile *> Device;

static DeviceFile &getDevice() {
  static std::mutex Mutex;
  std::lock_guard Lock(Mutex);
  if (!Device)
    Device = new DeviceFile;
  return *Device;
}

static DeviceFile *findOwner(int Descriptor) {
  DeviceFile *Opened = Device;
  return Opened && Opened->owns(Descriptor) ? Opened : nullptr;
}

[[gnu::constructor]] static void startSimulator() {
  getSettings();
  // A child has no engines, and gets a GPU of its own if it opens one.
  pthread_atfork(nullptr, nullptr, [] { Device = nullptr; });
}

[[gnu::destructor]] static void endSimulator() {
  if (Device && getSettings().Summary)
    printSummary();
}

/// The C library's dlsym. The one below would find itself.
static auto *getRealLookup() {
  return reinterpret_cast<decltype(&dlsym)>(
      dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
}

template <typename Function>
static Function *lookUp(void *Library, const char *Name) {
  return reinterpret_cast<Function *>(getRealLookup()(Library, Name));
}

template <typename Function>
static Function *lookUpInLoaded(const char *Library, const char *Name) {
  void *Handle = dlopen(Library, RTLD_LAZY | RTLD_NOLOAD);
  return Handle ? lookUp<Function>(Handle, Name) : nullptr;
}

/// Asks Intel's driver where it has put a kernel's code.
static void recordKernel(ze_kernel_handle_t Kernel, const char *Name) {
  using GetAddress = ze_result_t(ze_kernel_handle_t, uint64_t *);
  using GetCode = ze_result_t(ze_kernel_handle_t, size_t *, uint8_t *);
  static const auto [Locate,
                     Measure] = []() -> std::pair<GetAddress *, GetCode *> {
    const char *Intel = "libze_intel_gpu.so.1";
    auto *List = lookUpInLoaded<decltype(zeDriverGet)>(Intel, "zeDriverGet");
    auto *Extend =
        lookUpInLoaded<decltype(zeDriverGetExtensionFunctionAddress)>(
            Intel, "zeDriverGetExtensionFunctionAddress");
    uint32_t Count = 1;
    ze_driver_handle_t Driver;
    void *Found = nullptr;
    if (!List || !Extend || List(&Count, &Driver) ||
        Extend(Driver, "zexKernelGetBaseAddress", &Found))
      return {};
    return {reinterpret_cast<GetAddress *>(Found),
            lookUpInLoaded<GetCode>(Intel, "zeKernelGetBinaryExp")};
  }();
  uint64_t Address;
  size_t Size = 0;
  if (Locate && Measure && !Locate(Kernel, &Address) &&
      !Measure(Kernel, &Size, nullptr))
    nameKernel(AddressSpace::trim(Address), Size, Name);
}

extern "C" {

int open(const char *Path, int Flags, ...) {
  if (StringRef(Path) == "/dev/dri/renderD128")
    return getDevice().open(Flags);
  // Real GPUs stay hidden.
  if (StringRef(Path).starts_with("/dev/dri/"))
    return errno = ENOENT, -1;
  va_list Rest;
  va_start(Rest, Flags);
  mode_t Mode = __OPEN_NEEDS_MODE(Flags) ? va_arg(Rest, mode_t) : 0;
  va_end(Rest);
  static auto *Next = lookUp<decltype(open)>(RTLD_NEXT, "open");
  return Next(Path, Flags, Mode);
}

DIR *opendir(const char *Path) {
  if (StringRef(Path) == "/dev/dri/by-path")
    return errno = ENOENT, nullptr;
  static auto *Next = lookUp<decltype(opendir)>(RTLD_NEXT, "opendir");
  return Next(Path);
}

int ioctl(int Descriptor, unsigned long Request, ...) noexcept {
  va_list Rest;
  va_start(Rest, Request);
  void *Argument = va_arg(Rest, void *);
  va_end(Rest);
  DeviceFile *Owner = findOwner(Descriptor);
  if (!Owner)
    return syscall(SYS_ioctl, Descriptor, Request, Argument);
  int Code = Owner->control(Request, Argument);
  return Code ? (errno = Code, -1) : 0;
}

void *mmap(void *Address, size_t Size, int Protection, int Flags,
           int Descriptor, off_t Offset) noexcept {
  if (DeviceFile *Owner = findOwner(Descriptor))
    return Owner->map(Address, Size, Protection, Flags, Offset);
  // Allocators call this, so it must not look anything up.
  return mmap64(Address, Size, Protection, Flags, Descriptor, Offset);
}

ze_result_t zeKernelCreate(ze_module_handle_t Module,
                           const ze_kernel_desc_t *Description,
                           ze_kernel_handle_t *Kernel) {
  static auto *Next = lookUpInLoaded<decltype(zeKernelCreate)>(
      "libze_loader.so.1", "zeKernelCreate");
  ze_result_t Result =
      Next ? Next(Module, Description, Kernel) : ZE_RESULT_ERROR_UNINITIALIZED;
  if (!Result && Device)
    recordKernel(*Kernel, Description->pKernelName);
  return Result;
}

/// Adds the rate of the cores, which Intel's driver would read from sysfs.
ze_result_t zeDeviceGetProperties(ze_device_handle_t Handle,
                                  ze_device_properties_t *Properties) {
  static auto *Next = lookUpInLoaded<decltype(zeDeviceGetProperties)>(
      "libze_loader.so.1", "zeDeviceGetProperties");
  ze_result_t Result =
      Next ? Next(Handle, Properties) : ZE_RESULT_ERROR_UNINITIALIZED;
  if (!Result && Device && Properties->deviceId == getPart().DeviceId)
    Properties->coreClockRate = getPart().CoreMHz;
  return Result;
}

/// Gives the two functions above to clients that open the loader at run time.
/// It is dlsym under another name, as a noexcept function cannot make a tail
/// call.
void *findSymbol(void *Library, const char *Name) asm("dlsym");
void *findSymbol(void *Library, const char *Name) {
  // A sanitizer asks for RTLD_NEXT before its strcmp can be called.
  auto Asks = [&](const char *Function) {
    return Library != RTLD_NEXT && Library != RTLD_DEFAULT &&
           !std::strcmp(Name, Function) &&
           Library == dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
  };
  if (Asks("zeKernelCreate"))
    return reinterpret_cast<void *>(&zeKernelCreate);
  if (Asks("zeDeviceGetProperties"))
    return reinterpret_cast<void *>(&zeDeviceGetProperties);
  // The answer for RTLD_NEXT depends on who calls.
  [[clang::musttail]] return getRealLookup()(Library, Name);
}

} // extern "C"
