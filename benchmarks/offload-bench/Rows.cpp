//===- Rows.cpp - What offload-bench measures -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rows.h"

#include "llvm/ADT/Twine.h"

#include <algorithm>

namespace benchmark {

static std::string spellSize(uint64_t Bytes) {
  constexpr const char *Units[] = {" B", " KiB", " MiB", " GiB"};
  const char *const *Unit = Units;
  for (; Bytes >= 1024; Bytes /= 1024)
    ++Unit;
  return std::to_string(Bytes) + *Unit;
}

std::vector<Row> listRows(bool Quick) {
  using enum Method;
  constexpr uint64_t MiB = 1 << 20;
  auto Faster = [](double Times) { return Target{Target::Speedup, Times}; };
  auto OnCPU = [](double Times) {
    return Target{Target::Speedup, Times, /*OnlyOnCPU=*/true};
  };
  std::vector<Row> Rows = {
      {"launch_instructions", "Queued launch, 3 arguments", "instructions",
       NullDriver, Target{Target::Excess, 400}},
      {"launch_array_instructions", "The same, with an array of arguments",
       "instructions", NullDriver, Target{Target::Excess, 400}},
      {"launch_allocations", "Queued launch, 3 arguments", "allocations",
       NullDriver, Target{Target::Excess, 0}},
      {"hot_path_allocations", "Launch, copy, event and pooled allocation",
       "allocations", CPUDriver, Target{Target::Excess, 0}},
      {"hot_path_global_locks", "Launch, copy, event and pooled allocation",
       "locks", CPUDriver, Target{Target::Excess, 0}},
      {"launch_queued", "Queued launch", "us", Calls, Faster(1)},
      {"launch_wait", "Launch and wait", "us", Calls, Faster(1)},
      {"launch_threads", "Launch from one of 8 threads, a queue each", "us",
       Calls, Faster(1)}};
  for (auto [Bytes, Times] :
       {std::pair<uint64_t, int>(64, 3), {MiB, 30}, {64 * MiB, 100}})
    Rows.push_back({"alloc_" + std::to_string(Bytes),
                    "Allocate and free " + spellSize(Bytes), "us", Calls,
                    Faster(Times), Bytes});
  for (llvm::StringRef Memory : {"pageable", "pinned"})
    for (llvm::StringRef Way : {"in", "out"})
      for (uint64_t Bytes = 8; Bytes <= (Quick ? 4096 : 1024 * MiB);
           Bytes *= Bytes == 8 ? 8 : 4) {
        bool Staged = Memory == "pageable" && Bytes == 256 * MiB;
        double Times = !Staged ? 1 / 1.1 : Way == "in" ? 5 : 3;
        Rows.push_back(
            {("copy_" + Memory + "_" + Way + "_" + llvm::Twine(Bytes)).str(),
             ("Copy " + llvm::Twine(spellSize(Bytes)) + " " + Way + ", " +
              Memory)
                 .str(),
             "us", Calls, Faster(Times), Bytes});
      }
  Rows.insert(
      Rows.end(),
      {{"maps_32", "OpenMP region with 32 maps of 1 KiB", "us", OpenMP,
        Faster(8)},
       {"replay_100", "100 launches, replayed", "us", Calls, Faster(5)},
       // A microsecond for each call.
       {"traced_alloc_64", "Allocate and free 64 B, traced", "us", Traced,
        Target{Target::Excess, 2}},
       {"traced_launch_queued", "Queued launch, traced", "us", Traced,
        Target{Target::Excess, 1}},
       {"traced_launch_wait", "Launch and wait, traced", "us", Traced,
        Target{Target::Excess, 2}},
       {"traced_copy_pinned_in_64", "Copy 64 B in and wait, traced", "us",
        Traced, Target{Target::Excess, 2}},
       {"second_start", "Second start with 100 kernels", "ms", Restart,
        OnCPU(10)},
       {"start_time", "olInit to exit, no device used", "ms", Start, Faster(3)},
       {"start_memory", "olInit to exit, no device used", "MiB", Start,
        Faster(2)},
       {"start_listed", "olInit to exit, devices listed", "ms", Start},
       {"triad", "Triad", "GB/s", Kernels, OnCPU(0.95)},
       {"product_native", "Tiled matrix product", "GFLOP/s", Kernels},
       {"product_pocl", "Tiled matrix product", "GFLOP/s", Kernels, OnCPU(1)}});
  for (llvm::StringRef Part : {"b580", "max1550"})
    for (llvm::StringRef Kernel : {"triad", "reduction", "rows", "matvec",
                                   "stencil", "histogram", "tile"})
      Rows.push_back({("intel_" + Part + "_" + Kernel).str(),
                      ("Instructions that OpenMP's " + Kernel +
                       " runs on a simulated " + Part)
                          .str(),
                      "x OpenCL C", Simulated, Target{Target::Ceiling, 1.2}});
  // A quick run is too short to judge a target.
  for (Row &Each : Rows)
    if (Quick && (Each.Goal.Kind == Target::Speedup || Each.How == Traced))
      Each.Goal = {};
  return Rows;
}

double Series::median() const {
  std::vector<double> Sorted = Samples;
  std::ranges::sort(Sorted);
  return (Sorted[(Sorted.size() - 1) / 2] + Sorted[Sorted.size() / 2]) / 2;
}

std::optional<double> Row::speedup() const {
  if (Ours.Samples.empty() || Peer.Samples.empty() ||
      Goal.Kind == Target::Excess)
    return std::nullopt;
  double Ratio = Ours.median() / Peer.median();
  return Unit.ends_with("/s") ? Ratio : 1 / Ratio;
}

std::optional<bool> Row::holds() const {
  if (Goal.Kind == Target::Ceiling && !Ours.Samples.empty())
    return Ours.median() <= Goal.Limit;
  if (Goal.Kind == Target::Excess && !Ours.Samples.empty())
    return Ours.median() <=
           (Peer.Samples.empty() ? 0 : Peer.median()) + Goal.Limit;
  if (std::optional<double> Times = speedup(); Times && Goal.Kind)
    return *Times >= Goal.Limit;
  return std::nullopt;
}

} // namespace benchmark
