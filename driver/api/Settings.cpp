//===- Settings.cpp - Settings and profiles -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "api/Settings.h"

#include "Backend.h"
#include "support/Environment.h"

#include "llvm/ADT/SmallVector.h"

#include <cstdio>

using namespace llvm;

namespace zep {
namespace {

constexpr uint64_t MiB = 1 << 20;

constexpr QueueGroup ComputeGroup{true, 4, backend::MaxFillPattern};
constexpr QueueGroup OwnGroups[] = {ComputeGroup};
constexpr QueueGroup OldGroups[] = {{false, 1, 1}, ComputeGroup};
constexpr QueueGroup DualGroups[] = {
    ComputeGroup, {false, 1, 16}, {false, 2, 1}};

constexpr ImitatedDevice DualDevices[] = {{true, 512 * MiB, 64 * MiB, 512},
                                          {false, 512 * MiB, 64 * MiB, 512}};

constexpr Profile Profiles[] = {
    {"default", 14, OwnGroups, {}, /*Imitation=*/false},
    {"old", 3, OldGroups, {}},
    {"dual", 14, DualGroups, DualDevices},
};

Expected<Settings> readSettings() {
  namespace env = offload::env;
  Expected<unsigned> Backend =
      env::readChoice("ZE_PORTABLE_BACKEND", {"auto", "cpu", "cuda"});
  if (!Backend)
    return Backend.takeError();
  Expected<bool> Strict = env::readBool("ZE_PORTABLE_STRICT");
  if (!Strict)
    return Strict.takeError();
  SmallVector<StringRef> Names;
  for (const Profile &Row : Profiles)
    Names.push_back(Row.Name);
  Expected<unsigned> Shape = env::readChoice("ZE_PORTABLE_PROFILE", Names);
  if (!Shape)
    return Shape.takeError();
  return Settings{BackendChoice(*Backend), *Strict, &Profiles[*Shape]};
}

} // namespace

const Settings &settings() {
  static const Settings *const Instance = [] {
    Expected<Settings> Read = readSettings();
    if (Read)
      return new Settings(*Read);
    auto *Refused =
        new Settings{.Shape = Profiles, .Problem = toString(Read.takeError())};
    // A loader drops a driver that fails to start, and the reason with it.
    std::fprintf(stderr, "ze_portable: %s\n", Refused->Problem.c_str());
    return Refused;
  }();
  return *Instance;
}

Error requireAPI(uint32_t Minor) {
  if (offersAPI(Minor))
    return Error::success();
  return makeError(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                   "this needs API 1." + Twine(Minor) + ", which profile '" +
                       settings().Shape->Name + "' lacks");
}

} // namespace zep
