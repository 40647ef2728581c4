//===- L0Tuning.cpp - Options that go into the SPIR-V ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Tuning.h"

#include "SPIRVSpecialize.h"
#include "support/IntelBuildOptions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using spv::Op;

namespace offload {
namespace {

struct TunedKernel {
  StringRef Name;
  bool HasOwnSubGroupSize = false;
  KernelOptions Options;
};

/// The parts of a module that come before its types.
struct Preamble {
  /// The offsets of the words at which execution modes and decorations may be
  /// inserted.
  size_t Modes = 0, Decorations = 0;
  MapVector<uint64_t, TunedKernel> Kernels;
  bool AsksForFastMath = false;
};

Preamble readPreamble(const spirv::Module &Words) {
  using enum Op;
  Preamble Found{.Decorations = spirv::HeaderWords};
  for (spirv::Instruction Inst : Words) {
    Op Opcode = Inst.opcode();
    size_t End = Words.offsetOf(Inst) + Inst.size();
    if (Opcode == OpEntryPoint) {
      assert(Inst.size() > 3 && "the module has been parsed");
      Found.Kernels[Inst[2]].Name = spirv::readString(Inst.drop_front(3));
      Found.Modes = End;
    } else if (Opcode == OpModuleProcessed) {
      Found.AsksForFastMath |=
          spirv::readString(Inst.drop_front()) == intel::FastMathOption;
    } else if (Opcode == OpExecutionMode) {
      if (Inst.size() > 2 && Found.Kernels.contains(Inst[1]) &&
          spv::ExecutionMode(Inst[2]) == spv::ExecutionMode::SubgroupSize)
        Found.Kernels[Inst[1]].HasOwnSubGroupSize = true;
    } else if (!is_contained({OpCapability, OpExtension, OpExtInstImport,
                              OpMemoryModel, OpExecutionModeId, OpString,
                              OpSource, OpSourceContinued, OpSourceExtension,
                              OpName, OpMemberName},
                             Opcode)) {
      break;
    }
    Found.Decorations = End;
  }
  return Found;
}

Expected<GlobPattern> readPattern(const KernelOptions &Options) {
  Expected<GlobPattern> Pattern = GlobPattern::create(Options.Pattern);
  if (!Pattern)
    return addContext("the pattern '" + Options.Pattern + "'",
                      Pattern.takeError(), OL_ERRC_INVALID_VALUE);
  return Pattern;
}

Error applyOptions(const KernelOptions &Options, Preamble &Module) {
  Expected<GlobPattern> Pattern = readPattern(Options);
  if (!Pattern)
    return Pattern.takeError();
  for (TunedKernel &Kernel : make_second_range(Module.Kernels)) {
    if (!Pattern->match(Kernel.Name))
      continue;
    if (Options.SubGroupSize && !Kernel.HasOwnSubGroupSize)
      Kernel.Options.SubGroupSize = Options.SubGroupSize;
    if (Options.RegisterFile != OLX_REGISTER_FILE_DEFAULT)
      Kernel.Options.RegisterFile = Options.RegisterFile;
  }
  return Error::success();
}

} // namespace

Error checkMatch(const KernelOptions &Options, ArrayRef<StringRef> Kernels) {
  Expected<GlobPattern> Pattern = readPattern(Options);
  if (Pattern &&
      none_of(Kernels, [&](StringRef Name) { return Pattern->match(Name); }))
    return makeError(OL_ERRC_NOT_FOUND, "no kernel of the program matches '" +
                                            Options.Pattern + "'");
  return Pattern.takeError();
}

Expected<TunedModule> tuneModule(StringRef SPIRV,
                                 ArrayRef<KernelOptions> Kernels,
                                 ArrayRef<olx_constant_t> Constants,
                                 ArrayRef<uint32_t> SubGroupSizes) {
  spirv::Module Copy = cantFail(spirv::Module::read(SPIRV));
  SmallVector<spirv::SpecConstant> Values;
  for (const olx_constant_t &Constant : Constants)
    Values.push_back({Constant.ID, Constant.Value, Constant.Size});
  Expected<bool> Specialized = spirv::specialize(Copy, Values);
  if (!Specialized)
    return makeError(OL_ERRC_INVALID_SIZE, toString(Specialized.takeError()));
  Preamble Module = readPreamble(Copy);
  for (const KernelOptions &Options : Kernels)
    if (Error Err = applyOptions(Options, Module))
      return Err;

  // Indexed by olx_register_file_t. An execution unit divides its registers
  // among its threads, so fewer threads get more registers each. 0 lets the
  // compiler choose.
  static constexpr StringLiteral ThreadsPerUnit[] = {"", "8", "4", "0"};
  std::vector<uint32_t> Modes, Decorations;
  for (const auto &[Id, Kernel] : Module.Kernels) {
    if (uint32_t Size = Kernel.Options.SubGroupSize) {
      if (!is_contained(SubGroupSizes, Size))
        return makeError(
            OL_ERRC_UNSUPPORTED,
            "'" + Kernel.Name + "' cannot have sub-groups of " + Twine(Size) +
                "; the device has " +
                join(map_range(SubGroupSizes,
                               [](uint32_t N) { return utostr(N); }),
                     ", "));
      spirv::appendInstruction(
          Modes, Op::OpExecutionMode,
          {uint32_t(Id), uint32_t(spv::ExecutionMode::SubgroupSize), Size});
    }
    if (olx_register_file_t Mode = Kernel.Options.RegisterFile)
      spirv::appendInstruction(
          Decorations, Op::OpDecorate,
          {uint32_t(Id), uint32_t(spv::Decoration::UserSemantic)},
          ("num-thread-per-eu " + ThreadsPerUnit[Mode]).str());
  }
  bool AsksForFastMath = Module.AsksForFastMath;
  if (Modes.empty() && Decorations.empty() && !*Specialized)
    return TunedModule{{}, AsksForFastMath};

  std::vector<uint32_t> Capabilities;
  if (!Modes.empty())
    spirv::appendInstruction(Capabilities, Op::OpCapability,
                             {uint32_t(spv::Capability::SubgroupDispatch)});
  // The last place comes first, so that the other offsets stay valid.
  std::vector<uint32_t> Words = Copy.words();
  for (auto [At, Added] : {std::pair(Module.Decorations, &Decorations),
                           {Module.Modes, &Modes},
                           {spirv::HeaderWords, &Capabilities}})
    Words.insert(Words.begin() + At, Added->begin(), Added->end());
  return TunedModule{std::move(Words), AsksForFastMath};
}

} // namespace offload
