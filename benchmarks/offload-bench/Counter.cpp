//===- Counter.cpp - Instructions, allocations and locks ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Counter.h"
#include "Protocol.h"
#include "support/LevelZero.h"

#include <dlfcn.h>
#include <functional>
#include <set>
#include <thread>

namespace benchmark {

void Counter::countLaunch(const std::string &Job) {
  int Calls = Quick ? 16 : 256;
  Launcher Work(S, S.loadKernel("Bump.spv", "bump"));
  std::optional<Counts> Ours =
      Job == "launch_array_instructions"
          ? Stepper::count(Calls, [&](int I) { Work.launchWithArray(I); })
          : Stepper::count(Calls, [&](int I) { Work.launch(I); });
  if (!Ours)
    return reportAbsence(Job, "only x86-64 can count its instructions");
  // Nothing may have run, or the count would include a real driver.
  Work.verify();

  // The cheapest way that Level Zero has.
  auto *Append =
      reinterpret_cast<decltype(&zeCommandListAppendLaunchKernelWithArguments)>(
          dlsym(dlopen(getenv("LIBOFFLOAD_LEVEL_ZERO_LOADER"), RTLD_NOW),
                "zeCommandListAppendLaunchKernelWithArguments"));
  std::optional<Counts> Direct = Stepper::count(Calls, [&](int64_t Step) {
    int64_t *Total = nullptr, Times = 3;
    void *Arguments[] = {&Total, &Step, &Times};
    if (Append(nullptr, nullptr, {1, 1, 1}, {1, 1, 1}, Arguments, nullptr,
               nullptr, 0, nullptr))
      fail("a direct launch failed");
  });
  auto Field = Job == "launch_allocations" ? &Counts::Allocations
                                           : &Counts::Instructions;
  reportSamples(Job, {*Ours.*Field});
  reportSamples(Job + PeerSuffix, {*Direct.*Field});
}

std::map<std::string, std::optional<Counts>> Counter::stepThroughHotPath() {
  constexpr size_t Bytes = 64;
  auto &Work = Stepped.emplace_back(S, S.loadKernel("Bump.spv", "bump"));
  char Pageable[Bytes] = {};
  void *Pinned = nullptr, *Device = nullptr;
  check(olMemAlloc(S.Device, OL_ALLOC_TYPE_HOST, Bytes, &Pinned));
  check(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Device));
  auto Copy = [&](void *Host) {
    check(olMemcpy(Work.Queue, Device, S.Device, Host, S.Host, Bytes));
    check(olMemcpy(Work.Queue, Host, S.Host, Device, S.Device, Bytes));
    Work.finish();
  };
  auto Allocate = [&] {
    void *Block = nullptr;
    check(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Block));
    check(olMemFree(Block));
  };

  std::map<std::string, std::optional<Counts>> Found;
  auto Step = [&](const char *Name, const std::function<void()> &Turn) {
    Found[Name] = Stepper::count(Quick ? 2 : 16, [&](int) { Turn(); });
  };
  Step("a launch and a wait", [&] {
    Work.launchMany(1);
    Work.finish();
  });
  Step("a copy of pinned memory", [&] { Copy(Pinned); });
  Step("a copy of pageable memory", [&] { Copy(Pageable); });
  Step("an event", [&] {
    ol_event_handle_t Event = nullptr;
    Work.launchMany(1);
    check(olCreateEvent(Work.Queue, &Event));
    check(olSyncEvent(Event));
    check(olDestroyEvent(Event));
  });
  Work.finish();
  Step("an allocation", Allocate);
  Step("an allocation beside a busy queue", [&] {
    Work.launchMany(1);
    Allocate();
    Work.finish();
  });
  Work.verify();
  check(olMemFree(Pinned));
  check(olMemFree(Device));
  return Found;
}

void Counter::countHotPath(const std::string &Job) {
  if (HotPath[0].empty()) {
    HotPath[0] = stepThroughHotPath();
    std::jthread([&] { HotPath[1] = stepThroughHotPath(); }).join();
  }
  double Allocations = 0;
  std::set<void *> Global;
  for (const auto &[Name, First] : HotPath[0]) {
    if (!First)
      return reportAbsence(Job, "only x86-64 can count its instructions");
    if (Job == "hot_path_allocations") {
      Allocations += First->Allocations;
      if (First->Allocations)
        std::fprintf(stderr, "note: %s allocates\n", Name.c_str());
      continue;
    }
    for (auto [Lock, Caller] : First->Locks) {
      Dl_info Code{};
      if (!HotPath[1][Name]->Locks.contains(Lock) || !dladdr(Caller, &Code))
        continue;
      Global.insert(Lock);
      std::fprintf(stderr, "note: %s takes a global lock at %s+%#tx\n",
                   Name.c_str(), Code.dli_fname,
                   static_cast<char *>(Caller) -
                       static_cast<char *>(Code.dli_fbase));
    }
  }
  reportSamples(Job, {Allocations + Global.size()});
}

} // namespace benchmark
