//===- Kernel.cpp - A target region's code, and its team sizes ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Kernel.h"

#include "CallSite.h"
#include "Observers.h"
#include "Ompt.h"
#include "Settings.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using ompabi::ExecutionMode;

namespace omptarget {
namespace {

/// The default sizes for one kind of device.
struct Tuning {
  /// The team size for a loop that gives each thread one iteration.
  uint64_t LoopThreads;
  /// The team size for a long loop with a reduction, in which each thread takes
  /// many iterations.
  uint64_t ReductionThreads;
  /// The team size for any other kernel.
  uint64_t OtherThreads;
  /// The most teams for a reduction and for a generic or serial kernel, as
  /// multiples of the number of teams that the device holds at once.
  uint64_t ReductionRounds;
  uint64_t GenericRounds;
  /// The iterations for each thread in a loop that fills the device ManyRounds
  /// times. More than one spreads the cost of starting a thread.
  uint64_t Iterations;
};
constexpr Tuning GPU = {256, 256, 128, 1, 16, 2};
// On a CPU a team runs on one core, one thread after another. So threads that
// stride through a loop gain nothing, and only more teams balance the load.
constexpr Tuning CPU = {1024, 1, 8, 16, 16, 1};

constexpr uint64_t LongLoop = 1 << 16, ManyRounds = 32;

/// Applies \p Bound to \p Value. A bound below 1 is no bound.
uint64_t limit(uint64_t Value, int32_t Bound) {
  return Bound > 0 ? std::min<uint64_t>(Value, Bound) : Value;
}

/// OpenMP allows a smaller team than was asked for, but much code relies on the
/// requested size.
void warnOfSmallTeams(const Kernel &Code, uint64_t Wanted) {
  static std::atomic_flag Warned;
  if (!Warned.test_and_set())
    warn(CallSite{.Directive = "target", .KernelName = Code.Name}.describe() +
         " asks for teams of " + Twine(Wanted) + " threads, but device " +
         Twine(Code.DeviceNum) + " gives it " + Twine(Code.MaxThreads));
}

/// Chooses the sizes that a region's clauses leave open.
class LaunchSizer {
public:
  LaunchSizer(const Kernel &Code, const LaunchRequest &Request)
      : Code(Code), Request(Request), Target(*Code.Target),
        OnCPU(Target.Type == OL_DEVICE_TYPE_CPU), Defaults(OnCPU ? CPU : GPU),
        SPMD(Code.Environment.Mode == ExecutionMode::SPMD),
        Reduces(Code.Environment.ReductionDataSize > 0),
        Serial(OnCPU && (Code.Environment.Rules & ompabi::OneThreadOnCPU)) {}

  uint32_t chooseThreads(ArrayRef<char *> Arguments) const {
    if (Serial)
      return 1;
    int32_t Passed = 0;
    for (uint64_t Left = Code.ThreadParameters; Left; Left &= Left - 1)
      Passed =
          std::max(Passed, int32_t(intptr_t(Arguments[countr_zero(Left)])));
    int32_t Wanted = std::max(Code.Environment.MinThreads, Passed);
    uint64_t Threads = Request.Threads[0] > 0
                           ? shrinkForShortLoop(Request.Threads[0])
                           : std::max<int64_t>(getDefaultThreads(), Wanted);
    if (Code.Environment.Rules & ompabi::NoIdleThreads)
      Threads = limit(Threads, Passed);
    Threads = limit(Threads, Code.Environment.MaxThreads);
    Threads = limit(Threads, Settings::get().TeamsThreadLimit);
    if (Threads <= Code.MaxThreads) [[likely]]
      return Threads;
    if (Request.Threads[0] > 0 || Wanted > int32_t(Code.MaxThreads))
      warnOfSmallTeams(Code, Threads);
    return Code.MaxThreads;
  }

  uint32_t chooseTeams(uint64_t Threads) const {
    if (Request.Teams[0] > 0)
      return Request.Teams[0];
    int32_t Setting = Settings::get().NumTeams;
    if (Setting && !Request.TripCount)
      return Setting;
    uint64_t Teams =
        std::min(getDefaultTeams(Threads), ompabi::MaxLeague / Threads);
    return limit(limit(Teams, Setting), Code.Environment.MaxTeams);
  }

private:
  /// Returns the team size for a `thread_limit` of \p Threads. Teams of that
  /// size may be too few to reach all of a GPU's cores.
  uint64_t shrinkForShortLoop(uint64_t Threads) const {
    if (!(Code.Environment.Rules & ompabi::AnyTeamSize) || OnCPU || !SPMD ||
        Reduces || Request.Teams[0] > 0 || !Request.TripCount ||
        Threads * Target.Cores <= Request.TripCount)
      return Threads;
    return std::min(Threads, getDefaultThreads());
  }

  uint64_t getDefaultThreads() const {
    if (!SPMD || !Request.TripCount ||
        (Reduces && Request.TripCount < LongLoop))
      return Defaults.OtherThreads;
    if (Reduces)
      return Defaults.ReductionThreads;
    // A short loop gets small teams, so that it reaches all cores.
    uint64_t Threads = Defaults.LoopThreads;
    uint64_t Wanted = Request.Teams[0] > 0 ? Request.Teams[0]
                                           : Target.Cores * (OnCPU ? 8 : 1);
    // A CPU's vectors are narrower than its sub-groups.
    while (Threads > (OnCPU ? 8 : Code.Limits.SubGroupSize) &&
           Threads * Wanted > Request.TripCount)
      Threads /= 2;
    return Threads;
  }

  uint64_t getDefaultTeams(uint64_t Threads) const {
    uint64_t SubGroups = divideCeil(Threads, Code.Limits.SubGroupSize);
    uint64_t Resident =
        Target.Cores *
        (OnCPU ? 1
               : std::max<uint64_t>(Target.SubGroupsPerCore / SubGroups, 1));
    if (!Request.TripCount)
      return Resident;
    uint64_t Useful = divideCeil(Request.TripCount, SPMD ? Threads : 1);
    if (Reduces)
      return std::min(Useful, Resident * Defaults.ReductionRounds);
    if (!SPMD || Serial)
      return std::min(Useful, Resident * Defaults.GenericRounds);
    return divideCeil(
        Useful, Useful >= Resident * ManyRounds ? Defaults.Iterations : 1);
  }

  const Kernel &Code;
  const LaunchRequest &Request;
  const OffloadDevice &Target;
  bool OnCPU;
  const Tuning &Defaults;
  bool SPMD, Reduces, Serial;
};

ol_dimensions_t toDimensions(const int32_t (&Sizes)[3]) {
  auto Get = [&](int I) { return uint32_t(std::max(Sizes[I], 1)); };
  return {Get(0), Get(1), Get(2)};
}

ol_kernel_launch_size_args_t chooseShape(const Kernel &Code,
                                         const LaunchRequest &Request,
                                         ArrayRef<char *> Arguments) {
  // On the host, the region's own code asks libomp for teams and threads.
  if (Code.Target->isHost())
    return {1, {1, 1, 1}, {1, 1, 1}, 0};
  if (Code.Environment.Mode == ExecutionMode::Bare)
    return {3, toDimensions(Request.Teams), toDimensions(Request.Threads), 0};
  LaunchSizer Sizes(Code, Request);
  uint32_t Threads = Sizes.chooseThreads(Arguments);
  uint32_t Teams = Sizes.chooseTeams(Threads);
  // OpenMP allows fewer threads than a clause asks for, but not fewer teams.
  if (uint64_t(Teams) * Threads > ompabi::MaxLeague &&
      (Code.Environment.Rules & ompabi::BoundedLeague)) [[unlikely]]
    Threads = ompabi::MaxLeague / Teams;
  return {1, {Teams, 1, 1}, {Threads, 1, 1}, 0};
}

const char *getModeName(const Kernel &Code) {
  if (Code.Target->isHost())
    return "host";
  if (Code.Environment.Mode == ExecutionMode::Bare)
    return "bare";
  return Code.Environment.Mode == ExecutionMode::SPMD ? "SPMD" : "Generic";
}

} // namespace

[[gnu::always_inline]] Error
Kernel::launch(Stream &Commands, const LaunchRequest &Request,
               MutableArrayRef<char *> Arguments) const {
  assert(Handle && "the kernel has been looked up");
  assert(!Arguments.empty() && "the launch environment has a placeholder");
  ol_kernel_launch_size_args_t Shape = chooseShape(*this, Request, Arguments);
  if (Environment.ReductionDataSize > 0)
    if (Error Err = Commands
                        .getScratch(ompabi::launchEnvironmentSize(
                                        Environment, Shape.NumGroups.x),
                                    sizeof(ompabi::LaunchEnvironment))
                        .moveInto(Arguments[0]))
      return Err;
  if (!Request.HasEnvironmentParameter)
    Arguments = Arguments.drop_front();
  // One more parameter than there are arguments is the dynamic group memory.
  if (!Target->isHost() && Limits.NumParameters > Arguments.size())
    Shape.DynSharedMemory =
        TeamMemory ? TeamMemory
                   : std::max<uint64_t>(
                         {Request.GroupMemory, Settings::get().GroupMemory, 1});

  if (wants(Info::Launch))
    inform(DeviceNum, "Launching kernel " + Name + " with " +
                          Twine(Shape.NumGroups.x) + " teams of " +
                          Twine(Shape.GroupSize.x) + " threads in " +
                          getModeName(*this) + " mode");
  bool NeedsWide = Wide && Shape.GroupSize.x > Limits.MaxGroupSize;
  auto Launch = [&] {
    return Commands.launch(NeedsWide ? Wide : Handle, Arguments, Shape);
  };
  if (Observers::get().Tool) [[unlikely]]
    return ompt::submit(
        Commands, std::max(Request.Teams[0], 0),
        Shape.NumGroups.x * Shape.NumGroups.y * Shape.NumGroups.z, Launch);
  return Launch();
}

} // namespace omptarget
