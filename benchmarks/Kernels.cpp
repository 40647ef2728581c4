//===- Kernels.cpp - Kernel speed beside native code ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// STREAM triad and a tiled matrix product, through liboffload and on a peer.
// The two sides take turns, so that both meet the same machine. This is apart
// from offload-bench, whose start would otherwise include the peers' runtimes.
//
//===----------------------------------------------------------------------===//

#include "Example.h"
#include "Protocol.h"
#include "Runner.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <span>

using namespace benchmark;
using namespace example;

namespace {

struct Workload {
  size_t TriadCount; ///< Three arrays of these are well beyond the caches.
  int TriadLaunches; ///< In each timed sample.
  int MatrixOrder;
  int ProductLaunches;
};
constexpr Workload OnGPU{size_t(1) << 25, 100, 4096, 3};
constexpr Workload OnCPU{size_t(1) << 24, 5, 1024, 2};
constexpr Workload Quick{size_t(1) << 16, 2, 64, 2};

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

struct Comparison {
  /// \p Work is what one launch does, in the row's unit times seconds.
  void run(const std::function<Side(Runner &)> &Prepare, int Launches,
           double Work) const {
    std::vector<Side> Sides{Prepare(Ours)};
    if (Peer) {
      Sides.push_back(Prepare(*Peer));
      Peer->rest();
    }
    std::vector<double> Rates[2];
    for (int Round = 0; Round < Rounds; ++Round)
      for (size_t I : {Round % 2, 1 - Round % 2})
        if (I < Sides.size())
          Rates[I].push_back(Work / sample(Sides[I], Launches));
    for (const Side &S : Sides)
      if (!S.IsCorrect())
        fail(std::string("the result from ") + S.Owner->name() + " is wrong");
    reportSamples(Row, Rates[0]);
    reportSamples(Row + PeerSuffix, Rates[1]);
  }

  std::string Row;
  Runner &Ours, *Peer;
  int Rounds;
};

void compareTriad(const Comparison &Compare, size_t Count, int Launches) {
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
  Compare.run(Prepare, Launches, 3e-9 * sizeof(double) * Count);
}

void compareProduct(const Comparison &Compare, int N, int Launches) {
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
  Compare.run(Prepare, Launches, 2e-9 * N * N * N);
}

/// Null, with a report of why, if \p Row has no peer on this device.
std::unique_ptr<Runner> createPeer(const Session &S, const std::string &Row,
                                   const char *OpenCL) {
  auto None = [&](const std::string &Why) {
    reportAbsence(Row + PeerSuffix, Why);
    return nullptr;
  };
  if (Row == "product_pocl") {
    if (S.isGPU())
      return None("PoCL is a peer on the CPU");
    if (std::unique_ptr<Runner> PoCL = createPoCLRunner(OpenCL))
      return PoCL;
    return None(std::string(OpenCL) +
                " is absent, or finds no PoCL that reads SPIR-V; see --opencl");
  }
  if (!S.isGPU())
    return createOpenMPRunner();
  constexpr uint32_t NVIDIA = 0x10de;
  if (getDeviceInfo<uint32_t>(S.Device, OL_DEVICE_INFO_VENDOR_ID) != NVIDIA)
    return None("there is native code only for CPUs and NVIDIA GPUs");
#ifdef BENCHMARK_HAS_CUDA
  return createCudaRunner();
#else
  return None("this build found no nvcc");
#endif
}

} // namespace

int main(int Argc, char **Argv) {
  if (Argc < 5)
    fail("offload-bench runs this program with: DEVICE ROUNDS OPENCL ROW...");
  Session S(std::strtoul(Argv[1], nullptr, 10));
  // No rounds stands for a quick check.
  int Rounds = std::strtol(Argv[2], nullptr, 10);
  const Workload &Load = !Rounds ? Quick : S.isGPU() ? OnGPU : OnCPU;
  std::unique_ptr<Runner> Ours = createOffloadRunner(S);
  for (std::string Row : std::span(Argv + 4, Argv + Argc)) {
    std::unique_ptr<Runner> Peer = createPeer(S, Row, Argv[3]);
    if (Peer)
      reportName(Row + PeerSuffix, Peer->name());
    Comparison Compare{Row, *Ours, Peer.get(), std::max(Rounds, 2)};
    if (Row == "triad")
      compareTriad(Compare, Load.TriadCount, Load.TriadLaunches);
    else
      compareProduct(Compare, Load.MatrixOrder, Load.ProductLaunches);
  }
}
