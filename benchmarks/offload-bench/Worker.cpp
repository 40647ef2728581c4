//===- Worker.cpp - The measuring side of offload-bench -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Worker.h"
#include "Counter.h"
#include "Protocol.h"

#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <latch>
#include <map>
#include <sched.h>
#include <span>
#include <thread>

namespace benchmark {
namespace {

/// Null if this liboffload lacks the extension.
template <typename... Parameters> auto findExtension(const char *Name) {
  return reinterpret_cast<ol_result_t (*)(Parameters...)>(
      dlsym(RTLD_DEFAULT, Name));
}

/// Keeps this thread on one core, the same for both sides. Cores differ in
/// their distance from the device.
class OneCore {
public:
  OneCore() {
    sched_getaffinity(0, sizeof(Before), &Before);
    cpu_set_t One;
    CPU_ZERO(&One);
    for (int Core = CPU_SETSIZE - 1; Core >= 0 && !CPU_COUNT(&One); --Core)
      if (CPU_ISSET(Core, &Before))
        CPU_SET(Core, &One);
    sched_setaffinity(0, sizeof(One), &One);
  }
  OneCore(const OneCore &) = delete;
  ~OneCore() { sched_setaffinity(0, sizeof(Before), &Before); }

private:
  cpu_set_t Before{};
};

class Worker {
public:
  Worker(size_t Device, bool Quick) : S(Device), Quick(Quick) {}

  void run(const std::string &Job) {
    // What follows the last underscore, in the names that have a size.
    size_t Bytes = std::strtoull(&Job[Job.rfind('_') + 1], nullptr, 10);
    if (Job == "launch_instructions" || Job == "launch_array_instructions" ||
        Job == "launch_allocations")
      Exact.countLaunch(Job);
    else if (Job.starts_with("hot_path_"))
      Exact.countHotPath(Job);
    else if (Job == "launch_queued")
      timeLaunches(Job, Quick ? 10 : 1000);
    else if (Job == "launch_wait")
      timeLaunches(Job, 1);
    else if (Job == "launch_threads")
      timeThreads(Job);
    else if (Job == "replay_100")
      timeReplay(Job);
    else if (Job.starts_with("alloc_"))
      timeAllocation(Job, Bytes);
    else if (Job.starts_with("copy_"))
      timeCopies(Job, Bytes);
    else if (Job == "second_start")
      loadHundredKernels();
    else
      fail("there is no job '" + Job + "'");
  }

private:
  /// Microseconds for each of the \p Operations that a call of \p Work does.
  std::vector<double> sample(int Operations, auto Work) const {
    auto Time = [&](int Calls) {
      auto Start = std::chrono::steady_clock::now();
      for (int I = 0; I < Calls; ++I)
        Work();
      return std::chrono::duration<double, std::micro>(
                 std::chrono::steady_clock::now() - Start)
          .count();
    };
    // The first call may set things up. Those after it find how many fill a
    // sample, and raise the clocks.
    double Least = Quick ? 0 : 4000, Took = Time(1);
    int Calls = 1;
    if (Took < 10 * Least)
      while (Time(Calls) < Least)
        Calls *= 2;
    std::vector<double> Samples(Quick || Took > 10 * Least ? 3 : 5);
    for (double &Sample : Samples)
      Sample = Time(Calls) / Calls / Operations;
    return Samples;
  }

  ol_symbol_handle_t bump() {
    if (Bump)
      return Bump;
    if (getBackend(S.Device) != OL_PLATFORM_BACKEND_CUDA)
      return Bump = S.loadKernel("Bump.spv", "bump");
    for (const auto &Entry :
         std::filesystem::directory_iterator(getKernelFolder())) {
      std::string File = Entry.path().filename();
      if (!File.starts_with("Bump.sm_"))
        continue;
      std::vector<char> Image = readKernelFile(File);
      bool Suits = false;
      check(olIsValidBinary(S.Device, Image.data(), Image.size(), &Suits));
      if (Suits)
        return Bump = S.loadKernel(File, "bump");
    }
    return nullptr;
  }

  bool hasKernel(const std::string &Job) {
    if (!bump())
      reportAbsence(Job, "the build made no kernel for this GPU; it needs the "
                         "CUDA toolkit's ptxas");
    return Bump;
  }

  void timeLaunches(const std::string &Job, int BetweenWaits) {
    if (!hasKernel(Job))
      return;
    Launcher Work(S, Bump);
    OneCore Pin;
    reportSamples(Job, sample(BetweenWaits, [&] {
                    Work.launchMany(BetweenWaits);
                    Work.finish();
                  }));
    Work.verify();
  }

  void timeThreads(const std::string &Job) {
    if (!hasKernel(Job))
      return;
    constexpr int Threads = 8;
    int Each = Quick ? 10 : 1000;
    std::vector<std::unique_ptr<Launcher>> Queues(Threads);
    for (auto &Work : Queues)
      Work = std::make_unique<Launcher>(S, Bump);
    reportSamples(Job, sample(Threads * Each, [&] {
                    std::latch Ready(Threads);
                    std::deque<std::jthread> Running;
                    for (auto &Work : Queues)
                      Running.emplace_back([&] {
                        Ready.arrive_and_wait();
                        Work->launchMany(Each);
                        Work->finish();
                      });
                  }));
    for (auto &Work : Queues)
      Work->verify();
  }

  void timeReplay(const std::string &Job) {
    if (!hasKernel(Job))
      return;
    constexpr int Launches = 100;
    Launcher Work(S, Bump);
    auto *Replay = findExtension<ol_queue_handle_t, void *>("olxReplay");
    void *Recording = nullptr;
    if (Replay) {
      check(findExtension<ol_queue_handle_t>("olxBeginRecording")(Work.Queue));
      Work.launchMany(Launches);
      Work.Expected = 0;
      check(findExtension<ol_queue_handle_t, void **>("olxEndRecording")(
          Work.Queue, &Recording));
    }
    auto Run = [&] {
      if (Replay) {
        check(Replay(Work.Queue, Recording));
        Work.expectMany(Launches);
      } else {
        Work.launchMany(Launches);
      }
      Work.finish();
    };
    Run();
    OneCore Pin;
    reportSamples(Job, sample(1, Run));
    Work.verify();
    if (Replay)
      check(findExtension<void *>("olxDestroyRecording")(Recording));
  }

  void timeAllocation(const std::string &Job, size_t Bytes) {
    OneCore Pin;
    reportSamples(
        Job, sample(1, [&] {
          void *Block = nullptr;
          check(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Block));
          check(olMemFree(Block));
        }));
  }

  /// Both directions are measured at once, as each checks the other.
  void timeCopies(const std::string &Job, size_t Bytes) {
    bool IsPinned = Job.starts_with("copy_pinned_");
    auto [Both, IsNew] = Copies.try_emplace({IsPinned, Bytes});
    if (IsNew) {
      void *Device = nullptr, *Host = nullptr;
      ol_result_t Failed =
          olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Device);
      if (!Failed && IsPinned)
        Failed = olMemAlloc(S.Device, OL_ALLOC_TYPE_HOST, Bytes, &Host);
      else if (!Failed)
        Host = std::malloc(Bytes);
      if (Host)
        Both->second = copyInAndOut(Device, Host, Bytes);
      if (Device)
        check(olMemFree(Device));
      if (Host && IsPinned)
        check(olMemFree(Host));
      else
        std::free(Host);
    }
    const std::vector<double> &Samples =
        Both->second[Job.find("_out_") != std::string::npos];
    if (Samples.empty())
      return reportAbsence(Job, "there is too little memory");
    reportSamples(Job, Samples);
  }

  using InAndOut = std::array<std::vector<double>, 2>;
  InAndOut copyInAndOut(void *Device, void *Host, size_t Bytes) {
    std::span Words(static_cast<uint64_t *>(Host), Bytes / sizeof(uint64_t));
    auto WordAt = [Seed = std::random_device{}()](uint64_t I) {
      return (I + Seed + 1) * 0x9e3779b97f4a7c15;
    };
    for (size_t I = 0; I < Words.size(); ++I)
      Words[I] = WordAt(I);
    InAndOut Samples;
    Samples[0] = sample(1, [&] {
      check(olMemcpy(S.Queue, Device, S.Device, Host, S.Host, Bytes));
      check(olSyncQueue(S.Queue));
    });
    std::memset(Host, 0, Bytes);
    Samples[1] = sample(1, [&] {
      check(olMemcpy(S.Queue, Host, S.Host, Device, S.Device, Bytes));
      check(olSyncQueue(S.Queue));
    });
    for (size_t I = 0; I < Words.size(); ++I)
      if (Words[I] != WordAt(I))
        fail("a copy of " + std::to_string(Bytes) + " bytes came back wrong");
    return Samples;
  }

  /// The job whose whole process is timed, from start to exit.
  void loadHundredKernels() {
    ol_program_handle_t Program = S.loadProgram("Hundred.spv");
    DeviceArray<int64_t> In(S, {2}), Out(S, {0});
    for (int N = 100; N < 200; ++N) {
      ol_symbol_handle_t Kernel = nullptr;
      check(olGetSymbol(Program, ("k" + std::to_string(N)).c_str(),
                        OL_SYMBOL_KIND_KERNEL, &Kernel));
      struct {
        int64_t *Out, *In;
        int64_t Count;
      } Arguments{Out.data(), In.data(), 1};
      check(olLaunchKernel(S.Queue, S.Device, Kernel, &Arguments,
                           sizeof(Arguments), &OneItem));
      if (Out.read()[0] != 3 * int64_t(N))
        fail("kernel k" + std::to_string(N) + " gave a wrong result");
    }
  }

  Session S;
  const bool Quick;
  Counter Exact{S, Quick};
  ol_symbol_handle_t Bump = nullptr;
  std::map<std::pair<bool, size_t>, InAndOut> Copies;
};

void describeDevices() {
  check(olInit());
  int Index = 0;
  for (ol_device_handle_t Device : listDevices()) {
    std::string Key = "device." + std::to_string(Index++);
    reportName(Key, getDeviceName(Device));
    reportSamples(
        Key,
        {double(getBackend(Device)),
         double(getDeviceInfo<ol_device_type_t>(Device, OL_DEVICE_INFO_TYPE))});
  }
  check(olShutDown());
}

} // namespace

void work(const std::vector<std::string> &Jobs, size_t Device, bool Quick) {
  if (Jobs[0] == "devices")
    return describeDevices();
  if (Jobs[0].starts_with("start_")) {
    check(olInit());
    if (Jobs[0] == "start_listed")
      listDevices();
    return check(olShutDown());
  }
  Worker Measure(Device, Quick);
  for (const std::string &Job : Jobs)
    Measure.run(Job);
}

} // namespace benchmark
