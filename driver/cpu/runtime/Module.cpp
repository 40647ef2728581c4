//===- Module.cpp - Generated code in this process ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module.h"

#include "CompilerClient.h"
#include "Executor.h"
#include "Memory.h"
#include "ObjectLoader.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace zep::cpu {
namespace {

/// Each group of a cooperative launch has a thread. The floor lets programs
/// that assume a few groups run on small machines too.
constexpr unsigned MinCooperativeGroups = 8;

class Module final : public backend::Module {
public:
  Module(const compiler::ProgramInfo &Info, std::unique_ptr<LoadedObject> Code,
         unsigned Cores)
      : Info(Info), Code(std::move(Code)) {
    for (const compiler::KernelInfo &Each : Info.Kernels)
      Kernels.push_back(describe(Each, Cores));
  }

  Expected<backend::Kernel &> kernel(size_t Index) override {
    return Kernels[Index];
  }
  Expected<void *> globalAddress(StringRef Symbol) override {
    return find(Symbol, ZE_RESULT_ERROR_INVALID_GLOBAL_NAME);
  }
  Expected<void *> functionAddress(StringRef Symbol) override {
    return find(Symbol, ZE_RESULT_ERROR_INVALID_FUNCTION_NAME);
  }

  /// The linker puts all that is writable on adjacent pages of its own.
  MutableArrayRef<uint8_t> variablePages() override {
    if (Info.Globals.empty())
      return {};
    uint64_t Begin = UINT64_MAX, End = 0;
    for (const compiler::GlobalInfo &Global : Info.Globals) {
      auto Address = reinterpret_cast<uintptr_t>(Code->find(Global.Symbol));
      Begin = std::min<uint64_t>(Begin, alignDown(Address, PageSize));
      End = std::max(End, alignTo(Address + Global.Size, PageSize));
    }
    return {reinterpret_cast<uint8_t *>(Begin), End - Begin};
  }

  /// Tells of kernels that run much more slowly than most.
  void warn(std::string &Log) const {
    for (const Kernel &K : Kernels)
      if (K.Plan.Kind == Schedule::Fibers)
        Log += "remark: kernel '" + K.Info->Name +
               "' runs on fibers, which are not vectorised\n";
      else if (K.Plan.Kind == Schedule::Steps)
        Log += "remark: kernel '" + K.Info->Name +
               "' runs in steps, which are not vectorised\n";
  }

private:
  Kernel describe(const compiler::KernelInfo &Source, unsigned Cores) {
    Kernel K;
    K.CooperativeGroups = std::max(Cores, MinCooperativeGroups);
    K.Info = &Source;
    K.Entry = Code->find(Source.Symbol + EntrySuffix);
    K.Plan = *static_cast<KernelPlan *>(Code->find(Source.Symbol + PlanSuffix));
    auto Narrow = [](uint64_t Bytes) {
      return uint32_t(std::min<uint64_t>(Bytes, UINT32_MAX));
    };
    K.Facts = {
        .MaxGroupSize = MaxGroupSize,
        .SubgroupSize = uint32_t(K.Plan.SubgroupSize),
        .VectorWidth = SubgroupSizes[0],
        .PreferredGroupSize = K.Plan.Kind == Schedule::Loops ? 256U : 32U,
        // Padding between variables does not count against the limit.
        .LocalMemorySize = Narrow(Source.LocalMemorySize),
        .PrivateMemorySize = Narrow(K.Plan.StorageBytes /
                                        largestGroup(Source.RequiredGroupSize) +
                                    K.Plan.FrameBytes)};
    backend::ArgumentLayout Layout(Source);
    for (auto [Argument, Offset] : zip_equal(Source.Arguments, Layout.Offsets))
      if (Argument.Kind == compiler::ArgumentKind::Local)
        K.LocalSlots.push_back(Offset);
    return K;
  }

  Expected<void *> find(StringRef Symbol, ze_result_t Missing) {
    if (void *Address = Code->find(Symbol))
      return Address;
    return makeError(Missing, "the generated code has no '" + Symbol + "'");
  }

  const compiler::ProgramInfo &Info;
  std::unique_ptr<LoadedObject> Code;
  std::vector<Kernel> Kernels;
};

/// Returns the features that the processor has and lacks, as "+a,-b".
const std::string &getHostFeatures() {
  // The processor itself is asked, since an emulator may have fewer features
  // than /proc/cpuinfo lists. Asking is slow in a virtual machine.
  static const std::string *const Features = [] {
    std::vector<std::string> List;
    for (const auto &[Feature, Present] : sys::getHostCPUFeatures())
      List.push_back((Present ? "+" : "-") + Feature.str());
    sort(List);
    return new std::string(join(List, ","));
  }();
  return *Features;
}

} // namespace

std::string describeTarget() { return getHostFeatures(); }

Expected<std::string> generateObject(const compiler::Program &Source,
                                     std::string &Log) {
  static const StringRef Processor = sys::getHostCPUName();
  return compiler::getCompiler().compileForCPU(Source, Processor,
                                               getHostFeatures(), Log);
}

Expected<std::unique_ptr<backend::Module>>
loadModule(const compiler::ProgramInfo &Info, StringRef Object, unsigned Cores,
           std::string &Log) {
  std::unique_ptr<LoadedObject> Code;
  if (Error Err = LoadedObject::load(Object, getServices()).moveInto(Code))
    return Err;
  auto Loaded = std::make_unique<Module>(Info, std::move(Code), Cores);
  Loaded->warn(Log);
  return Loaded;
}

} // namespace zep::cpu
