//===- Simulator.cpp - Intel's driver over a simulated GPU ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Run.h"
#include "parts/Parts.h"
#include "support/Files.h"
#include "support/Libraries.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;

namespace offload::run {

static constexpr const char *IntelDriver = "libze_intel_gpu.so.1";
/// The driver, the loader, the compiler's two halves, and the disassembler.
static constexpr const char *IntelLibraries[] = {
    IntelDriver, "libze_loader.so.1", "libigc.so.2", "libigdfcl.so.2",
    "libiga64.so.2"};
/// Libraries that Intel's need in newer versions than an older system has.
static constexpr const char *BaseLibraries[] = {
    "libigdgmm.so.12", "ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6",
    "libstdc++.so.6"};
/// The last part of the version of the oldest driver that is known to run.
static constexpr unsigned OldestBuild = 39122;

/// Why the simulator cannot use the system's driver; empty if it can.
static std::string explainSystemDriver() {
  std::optional<std::string> Version = findLibraryVersion(IntelDriver);
  if (!Version)
    return "none is installed";
  unsigned Build;
  StringRef Number = StringRef(*Version).rsplit('.').second;
  if (Number.getAsInteger(10, Build) || Build < OldestBuild)
    return ("the system's is build " + Number).str();
  for (const char *Name : IntelLibraries)
    if (!dlopen(Name, RTLD_LAZY))
      return "the system's lacks " + std::string(Name);
  return "";
}

/// The folder of the unpacked driver's libraries; empty for the system's.
static Expected<std::string> findIntelLibraries() {
  SmallString<128> Folder = setting::IntelDriver.text();
  std::string Lack = "OFFLOAD_INTEL_DRIVER is set";
  if (Folder.empty()) {
    Lack = explainSystemDriver();
    if (Lack.empty())
      return "";
    Folder = offload::findUserCacheFolder();
    sys::path::append(Folder, "level-zero-offload/intel-driver");
  }
  if (std::error_code Code = sys::fs::make_absolute(Folder))
    return createFileError(Folder, Code);
  std::string Libraries = (Folder + "/usr/lib/x86_64-linux-gnu").str();
  for (const char *Name :
       concat<const char *const>(IntelLibraries, BaseLibraries))
    if (!sys::fs::exists(Libraries + "/" + Name))
      return createStringError("--simulate needs Intel's driver, build " +
                               Twine(OldestBuild) + " or later, but " + Lack +
                               ", and '" + Folder + "' has no " + Name +
                               "; run offload-get-intel-driver, which unpacks "
                               "one there and installs nothing");
  if (Folder.find_first_of(":; ") != StringRef::npos)
    return createStringError(
        "the dynamic linker cannot use '" + Folder +
        "'; move it to a path without spaces, ':' and ';'");
  return Libraries;
}

Expected<bool> useSimulator(StringRef Folder, StringRef Program,
                            StringRef Part) {
  auto Names =
      map_range(simulator::getParts(), [](auto &One) { return One.Name; });
  if (!is_contained(Names, Part.lower()))
    return createStringError("--simulate '" + Part +
                             "' is not valid; expected one of " +
                             join(Names, ", "));
  bool IsNewPart = setting::SimulatedPart.text() != Part.lower();
  setting::SimulatedPart.set(Part.lower());
  setting::Driver.set("system");
  env::set("ZE_ENABLE_ALT_DRIVERS", IntelDriver);

  std::string Simulator = (Folder + "/liboffload-simulator.so").str();
  if (env::read("LD_PRELOAD").contains(Simulator))
    return IsNewPart;
  Expected<std::string> Unpacked = findIntelLibraries();
  if (!Unpacked)
    return Unpacked.takeError();
  if (Error Err = preload(Simulator, Program))
    return Err;
  // GCC's AddressSanitizer refuses to start behind a preloaded library.
  env::set("ASAN_OPTIONS",
           "verify_asan_link_order=0:" + env::read("ASAN_OPTIONS"));
  if (Unpacked->empty())
    return true;
  env::set("OFFLOAD_SIMULATOR_LIBRARIES", *Unpacked);
  if (Error Err = preload(Folder + "/liboffload-relaunch.so", Program))
    return Err;
  return true;
}

} // namespace offload::run
