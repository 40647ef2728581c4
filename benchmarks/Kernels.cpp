//===- Kernels.cpp - Kernel speed beside native code ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// STREAM triad and a tiled matrix product, through liboffload and built
// natively. The two sides take turns, so that both meet the same machine.
//
//===----------------------------------------------------------------------===//

#include "Example.h"
#include "Runner.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <string_view>

using namespace benchmark;
using namespace example;

namespace {

struct Workload {
  size_t TriadCount; ///< Three arrays of these are well beyond the caches.
  int TriadLaunches; ///< In each timed sample.
  int MatrixOrder;
  int ProductLaunches;
  int Rounds;
};
constexpr Workload OnGPU{size_t(1) << 25, 100, 4096, 3, 15};
constexpr Workload OnCPU{size_t(1) << 24, 5, 1024, 2, 15};
constexpr Workload Quick{size_t(1) << 16, 2, 64, 2, 3};

/// One runner with its data in place.
struct Side {
  Runner *Owner;
  std::function<void()> Launch;
  std::function<bool()> IsCorrect;
};

template <typename T> T *upload(Runner &R, const std::vector<T> &Values) {
  return static_cast<T *>(R.upload(Values.data(), Values.size() * sizeof(T)));
}

/// Room for a result, in which an element that is never written shows.
template <typename T> T *poisoned(Runner &R, size_t Count) {
  return upload(R, std::vector<T>(Count, std::numeric_limits<T>::quiet_NaN()));
}

template <typename T>
std::vector<T> download(Runner &R, const T *From, size_t Count) {
  std::vector<T> Values(Count);
  R.download(Values.data(), From, Count * sizeof(T));
  return Values;
}

/// Seconds for each launch, after one that wakes threads and raises clocks.
double sample(const Side &S, int Launches) {
  S.Launch();
  S.Owner->finish();
  auto Start = std::chrono::steady_clock::now();
  for (int I = 0; I < Launches; ++I)
    S.Launch();
  S.Owner->finish();
  std::chrono::duration<double> Elapsed =
      std::chrono::steady_clock::now() - Start;
  S.Owner->rest();
  return Elapsed.count() / Launches;
}

void printRow(const char *Name, std::vector<double> Values, int Digits,
              const char *Unit) {
  std::ranges::sort(Values);
  std::printf("  %-11s %9.*f %-8s (%.*f to %.*f)\n", Name, Digits,
              Values[Values.size() / 2], Unit, Digits, Values.front(), Digits,
              Values.back());
}

class Comparison {
public:
  Comparison(Runner &Ours, Runner &Native, int Rounds)
      : Ours(Ours), Native(Native), Rounds(Rounds) {}

  /// \p Work is what one launch does, in the unit that \p Unit has per second.
  void run(const std::function<Side(Runner &)> &Prepare, int Launches,
           double Work, const char *Unit) const {
    Side Sides[] = {Prepare(Ours), Prepare(Native)};
    Native.rest();
    std::vector<double> Rates[2], Ratios;
    for (int Round = 0; Round < Rounds; ++Round) {
      for (int I : {Round % 2, 1 - Round % 2})
        Rates[I].push_back(Work / sample(Sides[I], Launches));
      Ratios.push_back(Rates[0].back() / Rates[1].back());
    }
    for (const Side &S : Sides)
      if (!S.IsCorrect())
        fail(std::string("the result from ") + S.Owner->name() + " is wrong");
    printRow(Ours.name(), Rates[0], 1, Unit);
    printRow(Native.name(), Rates[1], 1, Unit);
    printRow("ratio", Ratios, 3, "x");
  }

private:
  Runner &Ours, &Native;
  int Rounds;
};

void compareTriad(const Comparison &Compare, size_t Count, int Launches) {
  std::printf("Triad of %zu doubles\n", Count);
  constexpr double Scalar = 3;
  std::vector<double> HostB = randomWholeNumbers<double>(Count, 1 << 30);
  std::vector<double> HostC = randomWholeNumbers<double>(Count, 1 << 30);
  auto Prepare = [&](Runner &R) {
    double *A = poisoned<double>(R, Count);
    double *B = upload(R, HostB), *C = upload(R, HostC);
    return Side{&R, [=, &R] { R.triad(A, B, C, Scalar, Count); },
                [&, A] {
                  std::vector<double> Result = download(R, A, Count);
                  for (size_t I = 0; I < Count; ++I)
                    if (Result[I] != HostB[I] + Scalar * HostC[I])
                      return false;
                  return true;
                }};
  };
  Compare.run(Prepare, Launches, 3e-9 * sizeof(double) * Count, "GB/s");
}

void compareProduct(const Comparison &Compare, int N, int Launches) {
  std::printf("Matrix product of %d x %d floats\n", N, N);
  size_t Count = N * N;
  std::vector<float> HostA = randomWholeNumbers<float>(Count, 9);
  std::vector<float> HostB = randomWholeNumbers<float>(Count, 9);
  auto Prepare = [&](Runner &R) {
    float *A = upload(R, HostA), *B = upload(R, HostB);
    float *C = poisoned<float>(R, Count);
    return Side{
        &R, [=, &R] { R.matrixProduct(A, B, C, N); },
        [&, C] { return isProduct(HostA, HostB, download(R, C, Count), N); }};
  };
  Compare.run(Prepare, Launches, 2e-9 * N * N * N, "GFLOP/s");
}

std::unique_ptr<Runner> createNativeRunner(const Session &S) {
  if (!S.isGPU())
    return createOpenMPRunner();
  constexpr uint32_t NVIDIA = 0x10de;
  if (S.deviceInfo<uint32_t>(OL_DEVICE_INFO_VENDOR_ID) != NVIDIA)
    fail("there is native code to compare with only for CPUs and NVIDIA GPUs");
#ifdef BENCHMARK_HAS_CUDA
  return createCudaRunner();
#else
  fail("this build found no nvcc to compare with; put it on the PATH and "
       "configure again, or measure the CPU with ZE_PORTABLE_BACKEND=cpu");
#endif
}

} // namespace

int main(int Argc, char **Argv) {
  std::string_view Option = Argc == 2 ? Argv[1] : "";
  if (Argc > 1 && Option != "--quick") {
    bool Asked = Option == "--help" || Option == "-h";
    std::fprintf(
        Asked ? stdout : stderr,
        "usage: benchmark-kernels [--quick]\n"
        "Times two kernels on the first Level Zero device, beside "
        "native code.\n"
        "  --quick  check the results at sizes too small to measure\n");
    return Asked ? EXIT_SUCCESS : EXIT_FAILURE;
  }

  Session S;
  const Workload &Load = Argc > 1 ? Quick : S.isGPU() ? OnGPU : OnCPU;
  std::printf("Device: %s\nMedian (least to greatest) of %d rounds\n",
              S.deviceName().c_str(), Load.Rounds);
  std::unique_ptr<Runner> Native = createNativeRunner(S);
  std::unique_ptr<Runner> Ours = createOffloadRunner(S);
  Comparison Compare(*Ours, *Native, Load.Rounds);
  compareTriad(Compare, Load.TriadCount, Load.TriadLaunches);
  compareProduct(Compare, Load.MatrixOrder, Load.ProductLaunches);
  std::printf("All results are correct\n");
}
