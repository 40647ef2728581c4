//===- Measure.cpp - Runs the processes that measure ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each side of each round is a fresh process, so that neither library sees the
// other, and so that the spread includes what varies from start to start.
//
//===----------------------------------------------------------------------===//

#include "Protocol.h"
#include "Rows.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

#include <OffloadAPI.h>

#include <map>
#include <unistd.h>

using namespace llvm;

namespace benchmark {
namespace {

using Settings = std::map<std::string, std::string>;
using Words = std::vector<std::string>;
using Findings = std::map<std::string, Series>;

Findings parseFindings(StringRef Text) {
  Findings Result;
  for (StringRef Line : split(Text, '\n')) {
    auto [Key, Rest] = Line.split(' ');
    Series &Entry = Result[Key.str()];
    if (Rest.consume_front("= "))
      Entry.Name = Rest;
    else if (Rest.consume_front("! "))
      Entry.Absence = Rest;
    else
      for (StringRef Word : split(Rest, ' '))
        if (double Sample = 0; to_float(Word, Sample) && !Word.empty())
          Entry.Samples.push_back(Sample);
  }
  return Result;
}

void merge(Series &Into, const Series &More) {
  append_range(Into.Samples, More.Samples);
  if (!More.Name.empty())
    Into.Name = More.Name;
  if (!More.Absence.empty())
    Into.Absence = More.Absence;
}

struct KernelCount {
  uint64_t Lanes, Instructions;
};

/// Finds the kernel that \p Pattern matches in the simulator's \p Summary.
std::optional<KernelCount> findCount(StringRef Summary, const Twine &Pattern) {
  // The columns are launches, SIMD, threads, instructions, barriers and name.
  Regex Line((" 1 +([0-9]+) +[0-9]+ +([0-9]+) +[0-9]+ +" + Pattern + "$").str(),
             Regex::Newline);
  SmallVector<StringRef> Fields;
  KernelCount Count{};
  if (Line.match(Summary, &Fields) && to_integer(Fields[1], Count.Lanes) &&
      to_integer(Fields[2], Count.Instructions))
    return Count;
  return std::nullopt;
}

struct DeviceEntry {
  std::string Name;
  ol_platform_backend_t Backend;
  ol_device_type_t Type;
};

class Campaign {
public:
  Campaign(std::vector<Row> &Rows, const Options &Chosen)
      : Rows(Rows), Chosen(Chosen),
        Self(sys::fs::getMainExecutable(nullptr, nullptr)),
        Root(sys::path::parent_path(sys::path::parent_path(Self))) {
    const char *Inherited = getenv("LD_LIBRARY_PATH");
    Upstream["LD_LIBRARY_PATH"] =
        Chosen.Upstream + (Inherited ? ":" + std::string(Inherited) : "");
    if (std::error_code Failed =
            sys::fs::createUniqueDirectory("offload-bench", Scratch))
      fail("cannot make a temporary folder: " + Failed.message());
  }
  Campaign(const Campaign &) = delete;
  ~Campaign() { removeScratch(); }

  std::string run() {
    chooseDevice();
    for (Row &Each : Rows)
      if (Each.Goal.OnlyOnCPU && Device.Type == OL_DEVICE_TYPE_GPU)
        Each.Goal = {};
    count(Method::NullDriver,
          {{"LIBOFFLOAD_LEVEL_ZERO_DRIVER", "system"},
           {"LIBOFFLOAD_LEVEL_ZERO_LOADER",
            Root + "/lib/libze_null_launches.so"}},
          "direct Level Zero");
    // Only a discrete device stages its copies.
    count(Method::CPUDriver,
          {{"LIBOFFLOAD_LEVEL_ZERO_DRIVER", "bundled"},
           {"ZE_PORTABLE_PROFILE", "b580"}},
          "");
    timeCalls();
    timeTracing();
    timeStarts();
    timeRestarts();
    timeOpenMP();
    timeKernels();
    countOnSimulator();
    return Device.Name;
  }

private:
  void removeScratch() { std::ignore = sys::fs::remove_directories(Scratch); }

  [[noreturn]] void fail(const Twine &Why) {
    errs() << "offload-bench: " << Why << "\n";
    removeScratch();
    std::exit(EXIT_FAILURE);
  }

  struct Outcome {
    std::string Output;
    double Milliseconds, PeakMiB;
  };

  /// The process has our stderr, for its errors.
  Outcome spawn(const Words &Command, const Settings &Changes) {
    Words Environment;
    for (char **Entry = environ; *Entry; ++Entry)
      if (!Changes.contains(StringRef(*Entry).split('=').first.str()))
        Environment.emplace_back(*Entry);
    for (const auto &[Name, Value] : Changes)
      Environment.push_back((Name + "=" + Twine(Value)).str());
    std::string File = (Scratch + "/" + Twine(++Spawned)).str(), Problem;
    std::optional<sys::ProcessStatistics> Used;

    auto Start = std::chrono::steady_clock::now();
    int Status =
        sys::ExecuteAndWait(Command[0], to_vector_of<StringRef>(Command),
                            to_vector_of<StringRef>(Environment),
                            {std::nullopt, StringRef(File), std::nullopt}, 0, 0,
                            &Problem, nullptr, &Used);
    std::chrono::duration<double, std::milli> Took =
        std::chrono::steady_clock::now() - Start;
    auto Output = MemoryBuffer::getFile(File);
    if (Status || !Output || !Used)
      fail("'" + join(ArrayRef(Command).take_front(4), " ") + "' failed" +
           (&Changes == &Upstream ? " on LLVM's liboffload" : "") +
           (Problem.empty() ? "" : ": ") + Problem);
    return {(*Output)->getBuffer().str(), Took.count(),
            Used->PeakMemory / 1024.0};
  }

  Outcome spawnWorker(Words Jobs, size_t On, const Settings &Changes) {
    Jobs.insert(Jobs.begin(), {Self, "--worker", "--device=" + utostr(On)});
    if (Chosen.Quick)
      Jobs.push_back("--quick");
    return spawn(Jobs, Changes);
  }

  std::vector<DeviceEntry> listDevices(const Settings &Changes) {
    Findings Found = parseFindings(spawnWorker({"devices"}, 0, Changes).Output);
    std::vector<DeviceEntry> Devices;
    while (true) {
      const Series &Next = Found["device." + utostr(Devices.size())];
      if (Next.Samples.size() != 2)
        return Devices;
      Devices.push_back({Next.Name, ol_platform_backend_t(Next.Samples[0]),
                         ol_device_type_t(Next.Samples[1])});
    }
  }

  void chooseDevice() {
    std::vector<DeviceEntry> Devices = listDevices({});
    auto IsLevelZero = [](const DeviceEntry &Entry) {
      return Entry.Backend == OL_PLATFORM_BACKEND_LEVEL_ZERO;
    };
    Index =
        Chosen.Device.value_or(find_if(Devices, IsLevelZero) - Devices.begin());
    if (Index >= Devices.size() || !IsLevelZero(Devices[Index]))
      fail((Chosen.Device ? "device " + utostr(Index) + " is not a"
                          : "there is no") +
           " Level Zero device; see llvm-offload-device-info");
    Device = Devices[Index];
    LevelZeroIndex = count_if(ArrayRef(Devices).take_front(Index), IsLevelZero);
    Twins = count_if(
        ArrayRef(Devices).take_front(Index),
        [&](const DeviceEntry &Entry) { return Entry.Name == Device.Name; });
  }

  /// Why LLVM's liboffload cannot be the peer; empty if it can.
  std::string whyNoUpstream() const {
    if (sys::fs::exists(Chosen.Upstream + "/libLLVMOffload.so.22.1"))
      return "";
    return Chosen.Upstream + " has no libLLVMOffload.so.22.1; see --upstream";
  }

  /// Our name for a device starts with NVIDIA's, and both list them in order.
  std::optional<size_t> findPeerDevice() {
    std::vector<DeviceEntry> Devices = listDevices(Upstream);
    size_t ToSkip = Twins;
    for (auto [Number, Entry] : enumerate(Devices))
      if (Entry.Backend == OL_PLATFORM_BACKEND_CUDA &&
          StringRef(Device.Name).starts_with(Entry.Name) && !ToSkip--)
        return Number;
    return std::nullopt;
  }

  auto rowsOf(Method How) {
    return make_filter_range(Rows,
                             [How](const Row &R) { return R.How == How; });
  }
  Words namesOf(Method How) {
    Words Names;
    for (const Row &Each : rowsOf(How))
      Names.push_back(Each.Name);
    return Names;
  }

  /// Takes the samples of a process that measured both our side and the peer's.
  void takeBoth(Method How, const Outcome &Done) {
    Findings Found = parseFindings(Done.Output);
    for (Row &Each : rowsOf(How)) {
      merge(Each.Ours, Found[Each.Name]);
      merge(Each.Peer, Found[Each.Name + PeerSuffix]);
    }
  }

  void count(Method How, Settings Changes, StringRef PeerName) {
    Words Names = namesOf(How);
    if (Names.empty())
      return;
    Changes.insert({{"ZE_PORTABLE_BACKEND", "cpu"},
                    {"ZE_PORTABLE_STRICT", "0"},
                    {"ZE_PORTABLE_PROFILE", "default"}});
    std::vector<DeviceEntry> Devices = listDevices(Changes);
    auto Found = find_if(Devices, [](const DeviceEntry &Entry) {
      return Entry.Backend == OL_PLATFORM_BACKEND_LEVEL_ZERO;
    });
    takeBoth(How, spawnWorker(Names, Found - Devices.begin(), Changes));
    for (Row &Each : rowsOf(How))
      Each.Peer.Name = PeerName;
  }

  /// The two sides alternate in going first.
  void takeTurns(unsigned Rounds, bool HasPeer, function_ref<void(bool)> Run) {
    for (unsigned Round = 0; Round < Rounds; ++Round)
      for (bool IsPeer : {Round % 2 == 1, Round % 2 == 0})
        if (HasPeer || !IsPeer)
          Run(IsPeer);
  }

  void timeCalls() {
    Words Names = namesOf(Method::Calls);
    if (Names.empty())
      return;
    std::string Absence = whyNoUpstream();
    std::optional<size_t> PeerIndex =
        Absence.empty() ? findPeerDevice() : std::nullopt;
    if (Absence.empty() && !PeerIndex)
      Absence = "LLVM's liboffload cannot drive this device; it is a peer on "
                "NVIDIA GPUs";
    for (Row &Each : rowsOf(Method::Calls))
      Each.Peer = {"LLVM 22", {}, Absence};
    takeTurns(Chosen.Rounds, Absence.empty(), [&](bool IsPeer) {
      Findings Found =
          parseFindings((IsPeer ? spawnWorker(Names, *PeerIndex, Upstream)
                                : spawnWorker(Names, Index, {}))
                            .Output);
      for (Row &Each : rowsOf(Method::Calls))
        merge(IsPeer ? Each.Peer : Each.Ours, Found[Each.Name]);
    });
  }

  void timeTracing() {
    std::string File = (Scratch + "/trace.json").str();
    Settings On{{"LIBOFFLOAD_TRACE_FILE", File}};
    for (Row &Each : rowsOf(Method::Traced)) {
      std::string Job = StringRef(Each.Name).split('_').second.str();
      Each.Peer.Name = "not traced";
      takeTurns(Chosen.Rounds, /*HasPeer=*/true, [&](bool IsPeer) {
        Outcome Done = spawnWorker({Job}, Index, IsPeer ? Settings() : On);
        merge(IsPeer ? Each.Peer : Each.Ours, parseFindings(Done.Output)[Job]);
        std::ignore = sys::fs::remove(File);
      });
    }
  }

  void timeStarts() {
    for (Row &Each : rowsOf(Method::Start)) {
      Each.Peer = {"LLVM 22", {}, whyNoUpstream()};
      takeTurns(Chosen.Rounds, Each.Peer.Absence.empty(), [&](bool IsPeer) {
        Outcome Done = IsPeer ? spawnWorker({Each.Name}, 0, Upstream)
                              : spawnWorker({Each.Name}, 0, {});
        (IsPeer ? Each.Peer : Each.Ours)
            .Samples.push_back(Each.Unit == "MiB" ? Done.PeakMiB
                                                  : Done.Milliseconds);
      });
    }
  }

  void timeRestarts() {
    for (Row &Each : rowsOf(Method::Restart)) {
      Each.Peer.Name = "the first start";
      for (unsigned Round = 0; Round < Chosen.Rounds; ++Round) {
        // NVIDIA's and Intel's drivers have caches of their own.
        Settings Empty;
        for (const char *Name : {"LIBOFFLOAD_LEVEL_ZERO_CACHE_DIR",
                                 "CUDA_CACHE_PATH", "NEO_CACHE_DIR"}) {
          Empty[Name] = (Scratch + "/" + Name + Twine(Round)).str();
          std::ignore =
              sys::fs::create_directory(Empty[Name], true, sys::fs::owner_all);
        }
        for (Series *Side : {&Each.Peer, &Each.Ours})
          Side->Samples.push_back(
              spawnWorker({Each.Name}, Index, Empty).Milliseconds);
      }
    }
  }

  void timeOpenMP() {
    for (Row &Each : rowsOf(Method::OpenMP)) {
      Words Command{Root + "/bin/benchmark-openmp", "--json", Each.Name};
      if (Chosen.Quick)
        Command.push_back("--quick");
      Expected<json::Value> Report = json::parse(
          spawn(Command, {{"OMP_DEFAULT_DEVICE", utostr(LevelZeroIndex)}})
              .Output);
      if (!Report)
        fail("benchmark-openmp: " + toString(Report.takeError()));
      json::Path::Root Where("benchmark-openmp");
      std::vector<json::Value> Found;
      if (const json::Object *All = Report->getAsObject())
        if (const json::Array *List = All->getArray("rows"))
          Found.assign(List->begin(), List->end());
      if (Found.size() != 1)
        fail("benchmark-openmp did not report one row");
      json::ObjectMapper Fields(Found[0], Where);
      if (!Fields || !Fields.map("openmp", Each.Ours.Samples) ||
          !Fields.map("cuda", Each.Peer.Samples))
        fail(toString(Where.getError()));
      Each.Peer.Name = "a CUDA copy per map";
      if (Each.Peer.Samples.empty())
        Each.Peer.Absence = "CUDA needs an NVIDIA GPU, and a build with nvcc";
    }
  }

  void timeKernels() {
    Words Command = namesOf(Method::Kernels);
    if (Command.empty())
      return;
    unsigned Rounds = Chosen.Quick ? 0 : 5 * Chosen.Rounds;
    Command.insert(Command.begin(),
                   {Root + "/libexec/offload-bench-kernels", utostr(Index),
                    utostr(Rounds), Chosen.OpenCL});
    takeBoth(Method::Kernels, spawn(Command, {}));
  }

  /// Runs \p Program on the simulated \p Part. Returns whether that has worked,
  /// and all that was written to stderr.
  std::pair<bool, std::string> simulate(StringRef Part, StringRef Program) {
    std::string Launcher = Root + "/bin/offload-run";
    std::string File = (Scratch + "/" + Twine(++Spawned)).str();
    int Status = sys::ExecuteAndWait(
        Launcher, {Launcher, "--simulate", Part, "--summary", "--", Program},
        std::nullopt, {std::nullopt, std::nullopt, StringRef(File)});
    auto Errors = MemoryBuffer::getFile(File);
    if (Status < 0 || !Errors)
      fail("cannot run " + Launcher);
    return {Status == 0, (*Errors)->getBuffer().trim().str()};
  }

  void countOnSimulator() {
    StringMap<std::pair<bool, std::string>> Summaries;
    for (Row &Each : rowsOf(Method::Simulated)) {
      auto [Part, Kernel] = StringRef(Each.Name).split('_').second.split('_');
      auto [Found, IsNew] = Summaries.try_emplace(Part);
      auto &[IsAvailable, Text] = Found->second;
      if (IsNew)
        Found->second = simulate(Part, "true");
      if (!IsAvailable) {
        Each.Ours.Absence = Text;
        continue;
      }
      if (IsNew)
        Found->second = simulate(Part, Root + "/libexec/offload-bench-counts");
      std::optional<KernelCount> Ours =
          findCount(Text, "__omp_offloading_.*_" + Kernel + "_l[0-9]+");
      std::optional<KernelCount> Twin = findCount(Text, Kernel);
      if (!IsAvailable || !Ours || !Twin)
        fail("offload-bench-counts failed on the simulated " + Part + ":\n" +
             Text);
      Each.Ours = {formatv("{0} at SIMD{1}, against {2} at SIMD{3}",
                           Ours->Instructions, Ours->Lanes, Twin->Instructions,
                           Twin->Lanes),
                   {double(Ours->Instructions) / double(Twin->Instructions)}};
    }
  }

  std::vector<Row> &Rows;
  const Options &Chosen;
  const std::string Self, Root;
  Settings Upstream;
  SmallString<128> Scratch;
  unsigned Spawned = 0;

  DeviceEntry Device{};
  /// The chosen device's index among all devices, among the Level Zero devices,
  /// and among those with the same name.
  size_t Index = 0, LevelZeroIndex = 0, Twins = 0;
};

} // namespace

std::string measure(std::vector<Row> &Rows, const Options &Chosen) {
  return Campaign(Rows, Chosen).run();
}

} // namespace benchmark
