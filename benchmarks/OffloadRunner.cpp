//===- OffloadRunner.cpp - The kernels as SPIR-V, through ol* -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//===----------------------------------------------------------------------===//

#include "Example.h"
#include "Runner.h"

using namespace example;

namespace benchmark {
namespace {

class OffloadRunner final : public Runner {
public:
  explicit OffloadRunner(Session &S)
      : S(S), Triad(S.loadKernel("Triad.spv", "triad")),
        Product(S.loadKernel("MatrixProduct.spv", "matrix_product")) {}
  ~OffloadRunner() override {
    for (void *Buffer : Buffers)
      check(olMemFree(Buffer));
  }

  const char *name() const override { return "liboffload"; }

  void *upload(const void *Data, size_t Bytes) override {
    void *&Buffer = Buffers.emplace_back();
    check(olMemAlloc(S.Device, OL_ALLOC_TYPE_DEVICE, Bytes, &Buffer));
    check(olMemcpy(S.Queue, Buffer, S.Device, Data, S.Host, Bytes));
    finish();
    return Buffer;
  }

  void download(void *To, const void *From, size_t Bytes) override {
    check(olMemcpy(S.Queue, To, S.Host, From, S.Device, Bytes));
    finish();
  }

  void triad(double *A, const double *B, const double *C, double Scalar,
             size_t Count) override {
    struct {
      double *A;
      const double *B, *C;
      double Scalar;
    } Arguments{A, B, C, Scalar};
    ol_kernel_launch_size_args_t Size{
        .Dimensions = 1,
        .NumGroups = {uint32_t(Count / TriadGroupSize), 1, 1},
        .GroupSize = {TriadGroupSize, 1, 1}};
    check(olLaunchKernel(S.Queue, S.Device, Triad, &Arguments,
                         sizeof(Arguments), &Size));
  }

  void matrixProduct(const float *A, const float *B, float *C, int N) override {
    struct {
      const float *A, *B;
      float *C;
      int N;
    } Arguments{A, B, C, N};
    uint32_t Tiles = N / Tile;
    ol_kernel_launch_size_args_t Size{.Dimensions = 2,
                                      .NumGroups = {Tiles, Tiles, 1},
                                      .GroupSize = {Tile, Tile, 1}};
    check(olLaunchKernel(S.Queue, S.Device, Product, &Arguments,
                         sizeof(Arguments), &Size));
  }

  void finish() override { check(olSyncQueue(S.Queue)); }

private:
  Session &S;
  ol_symbol_handle_t Triad, Product;
  std::vector<void *> Buffers;
};

} // namespace

std::unique_ptr<Runner> createOffloadRunner(Session &S) {
  return std::make_unique<OffloadRunner>(S);
}

} // namespace benchmark
