//===- OpenMPLoops.cpp - OpenMP target loops beside nvcc's kernels --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sides take turns on the same arrays. On a device that is no NVIDIA GPU,
// OpenMP runs alone. The forms of loops run beside the host's OpenMP instead.
//
//===----------------------------------------------------------------------===//

#include "LoopForms.h"
#include "Loops.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <omp.h>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

using namespace benchmark;

namespace {

void copy(double *Out, const double *A, const double *, int N) {
#pragma omp target teams distribute parallel for is_device_ptr(Out, A)
  for (int I = 0; I < N * N; ++I)
    Out[I] = A[I];
}

void triad(double *Out, const double *A, const double *B, int N) {
#pragma omp target teams distribute parallel for is_device_ptr(Out, A, B)
  for (int I = 0; I < N * N; ++I)
    Out[I] = A[I] + 3 * B[I];
}

double dot(const double *A, const double *B, int N) {
  double Sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(A, B)           \
    reduction(+ : Sum)
  for (int I = 0; I < N * N; ++I)
    Sum += A[I] * B[I];
  return Sum;
}

void stencil(double *Out, const double *A, const double *, int N) {
#pragma omp target teams distribute parallel for collapse(2)                   \
    is_device_ptr(Out, A)
  for (int Row = 1; Row < N - 1; ++Row)
    for (int Column = 1; Column < N - 1; ++Column) {
      int I = Row * N + Column;
      Out[I] = 0.25 * (A[I - N] + A[I - 1] + A[I + 1] + A[I + N]);
    }
}

void matrixVector(double *Out, const double *A, const double *B, int N) {
#pragma omp target teams distribute is_device_ptr(Out, A, B)
  for (int Row = 0; Row < N; ++Row) {
    double Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J < N; ++J)
      Sum += A[Row * N + J] * B[J];
    Out[Row] = Sum;
  }
}

#define EACH1(F, P) F(P)
#define EACH8(F, P)                                                            \
  F(P##0) F(P##1) F(P##2) F(P##3) F(P##4) F(P##5) F(P##6) F(P##7)
#define EACH32(F, P) EACH8(F, P##0) EACH8(F, P##1) EACH8(F, P##2) EACH8(F, P##3)
// NOLINTBEGIN(bugprone-macro-parentheses): A is a name.
#define DECLARE(A) unsigned *A = *Arrays++;
#define MAP(A) map(tofrom : A [0:SmallSize])
#define ADD(A) Sum += A[I];
#define SET(A) A[I] = Sum++;
// NOLINTEND(bugprone-macro-parentheses)
#define PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define PRAGMA(...) PRAGMA_TEXT(__VA_ARGS__)
#define REGION(Each)                                                           \
  Each(DECLARE, A);                                                            \
  PRAGMA(omp target teams distribute parallel for Each(MAP, A))                \
  for (int I = 0; I < SmallSize; ++I) {                                        \
    unsigned Sum = 0;                                                          \
    Each(ADD, A);                                                              \
    Each(SET, A);                                                              \
  }

void maps(unsigned *const *Arrays, int Count) {
  if (Count == 1) {
    REGION(EACH1)
  } else if (Count == 8) {
    REGION(EACH8)
  } else {
    REGION(EACH32)
  }
}

constexpr Loops OpenMPLoops = {"OpenMP", copy,         triad, dot,
                               stencil,  matrixVector, maps};

void require(bool Holds, const char *Failure, const char *Who = "") {
  if (Holds)
    return;
  std::fprintf(stderr, "error: %s%s\n", Failure, Who);
  std::exit(EXIT_FAILURE);
}

/// Small random whole numbers, so that every result is exact.
struct Array {
  explicit Array(size_t Count)
      : Host(Count), Bytes(Count * sizeof(double)),
        Device(static_cast<double *>(omp_target_alloc(Bytes, Number))) {
    std::minstd_rand Random(std::random_device{}());
    std::generate(Host.begin(), Host.end(), [&] { return Random() % 1000; });
    require(Device && !omp_target_memcpy(Device, Host.data(), Bytes, 0, 0,
                                         Number, omp_get_initial_device()),
            "no room on the device");
  }
  Array(const Array &) = delete;
  ~Array() { omp_target_free(Device, Number); }

  /// All ones are NaN.
  void poison() { omp_target_memset(Device, 0xff, Bytes, Number); }
  void download() {
    require(!omp_target_memcpy(Host.data(), Device, Bytes, 0, 0,
                               omp_get_initial_device(), Number),
            "cannot read a result");
  }

  int Number = omp_get_default_device();
  std::vector<double> Host;
  size_t Bytes;
  double *Device;
};

/// One sample for each round. The peer has none without an NVIDIA GPU.
struct Row {
  const char *Name;
  std::string Title;
  /// A rate in GB/s, or else a time in microseconds.
  bool IsRate;
  /// Whether the peer is the host, and not CUDA.
  bool BesideHost = false;
  std::vector<double> Samples[2] = {};

  const char *getUnit() const { return IsRate ? "GB/s" : "us"; }
};

void printSpread(const char *Name, std::vector<double> Values, int Digits,
                 const char *Unit) {
  std::sort(Values.begin(), Values.end());
  std::printf("  %-7s %9.*f %-4s (%.*f to %.*f)\n", Name, Digits,
              Values[Values.size() / 2], Unit, Digits, Values.front(), Digits,
              Values.back());
}

void printTable(const std::vector<Row> &Rows) {
  std::printf("Median (least to greatest) of %zu rounds\n",
              Rows.front().Samples[0].size());
  for (const Row &Next : Rows) {
    auto &[Ours, Peer] = Next.Samples;
    std::printf("%s\n", Next.Title.c_str());
    printSpread("OpenMP", Ours, 1, Next.getUnit());
    if (Peer.empty())
      continue;
    printSpread(Next.BesideHost ? "host" : "CUDA", Peer, 1, Next.getUnit());
    std::vector<double> Speeds(Ours.size());
    for (size_t I = 0; I < Ours.size(); ++I)
      Speeds[I] = Next.IsRate ? Ours[I] / Peer[I] : Peer[I] / Ours[I];
    printSpread("speed", Speeds, 3, "x");
  }
  std::printf("All results are correct\n");
}

void printJSON(const std::vector<Row> &Rows) {
  auto Join = [](const std::vector<double> &Values) {
    std::string Text;
    for (double Value : Values)
      Text += (Text.empty() ? "" : ", ") + std::to_string(Value);
    return Text;
  };
  std::printf(R"({"version": 1, "rows": [)");
  for (const Row &Next : Rows)
    std::printf(
        "%s\n"
        R"(  {"name": "%s", "title": "%s", "unit": "%s", )"
        R"("openmp": [%s], "%s": [%s]})",
        &Next == &Rows.front() ? "" : ",", Next.Name, Next.Title.c_str(),
        Next.getUnit(), Join(Next.Samples[0]).c_str(),
        Next.BesideHost ? "host" : "cuda", Join(Next.Samples[1]).c_str());
  std::printf("\n]}\n");
}

class Comparison {
public:
  explicit Comparison(bool Quick) {
    bool OnCuda = false;
#ifdef BENCHMARK_HAS_CUDA
    OnCuda = isCudaMemory(Array(1).Device);
    if (OnCuda)
      Sides.push_back(&CudaLoops);
#endif
    N = Quick ? 256 : OnCuda ? 8192 : 4096;
    Launches = Quick ? 1 : OnCuda ? 50 : 2;
    Regions = Quick ? 1 : 200;
    Rounds = Quick ? 1 : 15;
  }

  Row measure(const char *Name);

private:
  using Launcher = std::function<void(const Loops &)>;
  struct Matrices {
    explicit Matrices(size_t Count) : A(Count), B(Count), Out(Count) {}
    Array A, B, Out;
  };

  /// \p Bytes is what a launch moves, for a rate.
  void sample(Row &Result, double Bytes, const Launcher &Launch) const;
  /// \p Launch takes the number of a side.
  void takeTurns(Row &Result, double Bytes, size_t NumSides,
                 const std::function<void(size_t)> &Launch) const;
  Row measureForm(const LoopForm &Form);
  Row measureMaps(const char *Name, int Count) const;
  Row measureLoop(const char *Name, const char *Title, int Arrays,
                  const Launcher &Launch,
                  const std::function<bool()> &IsCorrect);
  /// For a loop that writes `Out`. \p Holds checks one element.
  template <typename Fn>
  Row measureLoop(const char *Name, const char *Title, int Arrays,
                  decltype(Loops::Copy) Loops::*Loop, int Count, Fn Holds) {
    return measureLoop(
        Name, Title, Arrays,
        [&](const Loops &Side) {
          (Side.*Loop)(Data->Out.Device, Data->A.Device, Data->B.Device, N);
        },
        [&] {
          Data->Out.download();
          for (int I = 0; I < Count; ++I)
            if (!Holds(I, Data->Out.Host[I]))
              return false;
          return true;
        });
  }

  int N, Launches, Regions, Rounds;
  std::optional<Matrices> Data;
  std::vector<const Loops *> Sides = {&OpenMPLoops};
};

void Comparison::sample(Row &Result, double Bytes,
                        const Launcher &Launch) const {
  takeTurns(Result, Bytes, Sides.size(),
            [&](size_t Side) { Launch(*Sides[Side]); });
}

void Comparison::takeTurns(Row &Result, double Bytes, size_t NumSides,
                           const std::function<void(size_t)> &Launch) const {
  int Batch = Result.IsRate || Result.BesideHost ? Launches : Regions;
  for (int Round = 0; Round < Rounds; ++Round)
    for (size_t Turn = 0; Turn < NumSides; ++Turn) {
      size_t Side = (Round + Turn) % NumSides;
      Launch(Side);
      double Start = omp_get_wtime();
      for (int I = 0; I < Batch; ++I)
        Launch(Side);
      double Seconds = (omp_get_wtime() - Start) / Batch;
      Result.Samples[Side].push_back(Result.IsRate ? 1e-9 * Bytes / Seconds
                                                   : 1e6 * Seconds);
    }
}

Row Comparison::measureForm(const LoopForm &Form) {
  int Edge = std::min(N, 1024);
  Array In(Edge * Edge), Out(Edge * Edge);
  std::vector<double> OnHost = Out.Host;
  auto Launch = [&](size_t Side) {
    return Side ? Form.OnHost(OnHost.data(), In.Host.data(), Edge)
                : Form.OnDevice(Out.Device, In.Device, Edge);
  };
  bool Agree = Launch(0) == Launch(1);
  Out.download();
  require(Agree && Out.Host == OnHost, "a wrong result from ", Form.Name);
  Row Result{Form.Name, Form.Name + std::string(": ") + Form.Directive,
             /*IsRate=*/false, /*BesideHost=*/true};
  takeTurns(Result, 0, 2, Launch);
  return Result;
}

Row Comparison::measureMaps(const char *Name, int Count) const {
  std::vector Arrays(Count, std::vector<unsigned>(SmallSize));
  std::vector<unsigned *> Pointers;
  Pointers.reserve(Count);
  for (std::vector<unsigned> &One : Arrays)
    Pointers.push_back(One.data());
  std::minstd_rand Random(std::random_device{}());
  for (const Loops *Side : Sides) {
    std::vector<unsigned> Sums(SmallSize);
    for (unsigned *One : Pointers)
      for (int I = 0; I < SmallSize; ++I)
        Sums[I] += One[I] = Random();
    Side->Maps(Pointers.data(), Count);
    for (unsigned *One : Pointers)
      for (int I = 0; I < SmallSize; ++I)
        require(One[I] == Sums[I]++, "a wrong result from ", Side->Name);
  }
  Row Result{Name,
             "Region with " + std::to_string(Count) +
                 (Count == 1 ? " map" : " maps") + " of 1 KiB",
             /*IsRate=*/false};
  sample(Result, 0,
         [&](const Loops &Side) { Side.Maps(Pointers.data(), Count); });
  return Result;
}

Row Comparison::measureLoop(const char *Name, const char *Title, int Arrays,
                            const Launcher &Launch,
                            const std::function<bool()> &IsCorrect) {
  for (const Loops *Side : Sides) {
    Data->Out.poison();
    Launch(*Side);
    require(IsCorrect(), "a wrong result from ", Side->Name);
  }
  std::string Edge = std::to_string(N);
  Row Result{Name, Title + (", " + Edge + " x " + Edge + " doubles"),
             /*IsRate=*/true};
  sample(Result, double(Arrays) * Data->A.Bytes, Launch);
  return Result;
}

Row Comparison::measure(const char *Name) {
  std::string_view Wanted = Name;
  if (Wanted.find("maps_") == 0)
    return measureMaps(Name, std::stoi(Name + Wanted.find('_') + 1));

  for (const LoopForm &Form : getLoopForms())
    if (Wanted == Form.Name)
      return measureForm(Form);

  if (!Data)
    Data.emplace(N * N);
  const double *X = Data->A.Host.data(), *Y = Data->B.Host.data();
  auto Product = [](const double *P, const double *Q, int Count) {
    return std::inner_product(P, P + Count, Q, 0.0);
  };
  if (Wanted == "copy")
    return measureLoop(Name, "Copy", 2, &Loops::Copy, N * N,
                       [&](int I, double Value) { return Value == X[I]; });
  if (Wanted == "triad")
    return measureLoop(
        Name, "Triad", 3, &Loops::Triad, N * N,
        [&](int I, double Value) { return Value == X[I] + 3 * Y[I]; });
  if (Wanted == "stencil")
    return measureLoop(Name, "Jacobi stencil", 2, &Loops::Stencil, N * N,
                       [&](int I, double Value) {
                         if (I / N % (N - 1) == 0 || I % N % (N - 1) == 0)
                           return std::isnan(Value);
                         return Value == 0.25 * (X[I - N] + X[I - 1] +
                                                 X[I + 1] + X[I + N]);
                       });
  if (Wanted == "matrix_vector")
    return measureLoop(
        Name, "Matrix-vector product", 1, &Loops::MatrixVector, N,
        [&](int I, double Value) { return Value == Product(X + I * N, Y, N); });
  double Sum = 0;
  return measureLoop(
      Name, "Dot product", 2,
      [&](const Loops &Side) {
        Sum = Side.Dot(Data->A.Device, Data->B.Device, N);
      },
      [&] { return Sum == Product(X, Y, N * N); });
}

std::vector<const char *> listNames() {
  std::vector<const char *> Names = {"copy",    "triad",         "dot",
                                     "stencil", "matrix_vector", "maps_1",
                                     "maps_8",  "maps_32"};
  for (const LoopForm &Form : getLoopForms())
    Names.push_back(Form.Name);
  return Names;
}

void printUsage(FILE *To) {
  std::fputs("usage: benchmark-openmp [--quick] [--json] [NAME...]\n"
             "Times OpenMP regions on the default device; on an NVIDIA GPU, "
             "beside CUDA code.\n"
             "The rows form_* run beside the same loop on the host.\n"
             "  --quick  check the results at sizes too small to measure\n"
             "  --json   print every sample, as one object\n"
             "  NAME     any of",
             To);
  for (const char *Name : listNames())
    std::fprintf(To, " %s", Name);
  std::fputs("\n", To);
}

} // namespace

int main(int Argc, char **Argv) {
  bool Quick = false, JSON = false;
  std::vector<const char *> Names = listNames(), Chosen;
  for (int I = 1; I < Argc; ++I) {
    std::string_view Next = Argv[I];
    if (Next == "--quick") {
      Quick = true;
    } else if (Next == "--json") {
      JSON = true;
    } else if (Next == "--help" || Next == "-h") {
      printUsage(stdout);
      return EXIT_SUCCESS;
    } else if (Next == "--version") {
      std::puts("benchmark-openmp " OFFLOAD_VERSION);
      return EXIT_SUCCESS;
    } else if (std::count(Names.begin(), Names.end(), Next)) {
      Chosen.push_back(Argv[I]);
    } else {
      std::fprintf(stderr, "error: unknown argument '%s'\n", Argv[I]);
      printUsage(stderr);
      return EXIT_FAILURE;
    }
  }
  if (Chosen.empty())
    Chosen = Names;

  bool OnHost = true;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  require(!OnHost, "target regions do not run on a device");

  Comparison Sides(Quick);
  std::vector<Row> Rows;
  Rows.reserve(Chosen.size());
  for (const char *Name : Chosen)
    Rows.push_back(Sides.measure(Name));
  (JSON ? printJSON : printTable)(Rows);
}
