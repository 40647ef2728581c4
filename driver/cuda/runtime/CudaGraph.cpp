//===- CudaGraph.cpp - A batch of commands as a graph ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nodes are added one by one. Capturing a stream would be less code, but while
// a capture lasts, CUDA refuses other threads' waits for the whole device.
//
//===----------------------------------------------------------------------===//

#include "CudaGraph.h"
#include "Commands.h"
#include "CudaStream.h"

using namespace llvm;

namespace zep::cuda {
namespace {

/// A graph in which each node depends on the previous one.
class CudaGraph final : public backend::Batch {
public:
  CudaGraph(CudaDevice &Device, UniqueGraph Graph)
      : Device(Device), Graph(std::move(Graph)) {}

  bool launch(const backend::Launch &Work) override {
    // The printf buffer and the counter of a cooperative launch belong to a
    // stream, and a graph may run on any stream.
    if (Work.IsCooperative ||
        static_cast<const CudaKernel &>(*Work.Code).Info.UsesPrintf)
      return false;
    KernelCall Call = Launches.describe(Work, nullptr);
    return add(cuGraphAddKernelNode, &Call);
  }

  bool copy(void *To, const void *From, size_t Size) override {
    auto Row = [&](const void *Start) {
      return BoxCopy::Side{.Address = const_cast<void *>(Start),
                           .RowPitch = Size,
                           .RowsPerSlice = 1};
    };
    BoxCopy Copy{Row(From), Row(To), Size, 1, 1};
    return add(cuGraphAddMemcpyNode, &Copy, Device.context());
  }

  bool fill(void *To, ArrayRef<uint8_t> Pattern, size_t Size) override {
    std::optional<Memset> Fill = asMemset(To, Pattern, Size);
    return Fill && add(cuGraphAddMemsetNode, &*Fill, Device.context());
  }

  bool close() override {
    ContextScope Scope = Device.enter();
    CUgraphExec Made = nullptr;
    if (cuGraphInstantiateWithFlags.Raw(&Made, Graph.get(), 0) !=
        Status::Success)
      return false;
    Executable.reset(Made);
    Graph.reset();
    return true;
  }

  Error submit(backend::Stream &Target) override {
    ContextScope Scope = Device.enter();
    // CUDA's functions for graphs are not thread-safe.
    offload::ScopedLock Lock(Mutex);
    return cuGraphLaunch(Executable.get(), getHandle(Target));
  }

private:
  bool add(const auto &AddNode, auto... Description) {
    ContextScope Scope = Device.enter();
    CUgraphNode Node = nullptr;
    if (AddNode.Raw(&Node, Graph.get(), Last ? &Last : nullptr, Last ? 1 : 0,
                    Description...) != Status::Success)
      return false;
    Last = Node;
    return true;
  }

  CudaDevice &Device;
  UniqueGraph Graph;
  CUgraphNode Last = nullptr;
  LaunchDescriber Launches;
  offload::BlockingMutex Mutex;
  UniqueGraphExec Executable;
};

} // namespace

std::unique_ptr<backend::Batch> createGraphOn(CudaDevice &Device) {
  ContextScope Scope = Device.enter();
  CUgraph Graph = nullptr;
  if (cuGraphCreate.Raw(&Graph, 0) != Status::Success)
    return nullptr;
  return std::make_unique<CudaGraph>(Device, UniqueGraph(Graph));
}

} // namespace zep::cuda
