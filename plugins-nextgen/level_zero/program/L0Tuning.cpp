//===- L0Tuning.cpp - Options that go into the SPIR-V ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "L0Tuning.h"
#include "support/IntelBuildOptions.h"

#include "SPIRVInterface.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

#include <spirv/unified1/spirv.hpp11>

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
  /// Where execution modes, and decorations, may be inserted.
  size_t Modes = 0, Decorations = 0;
  MapVector<uint64_t, TunedKernel> Kernels;
  bool AsksForFastMath = false;
};

constexpr size_t FirstInstruction = 5;

Preamble readPreamble(ArrayRef<uint32_t> Words) {
  using enum Op;
  Preamble Found;
  size_t &At = Found.Decorations = FirstInstruction;
  while (At < Words.size()) {
    ArrayRef<uint32_t> Inst = Words.slice(At, Words[At] >> spv::WordCountShift);
    auto Opcode = Op(Inst[0] & spv::OpCodeMask);
    if (Opcode == OpEntryPoint) {
      Found.Kernels[Inst[2]].Name = readLiteral(Inst.drop_front(3));
      Found.Modes = At + Inst.size();
    } else if (Opcode == OpModuleProcessed) {
      Found.AsksForFastMath |=
          readLiteral(Inst.drop_front()) == intel::FastMathOption;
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
    At += Inst.size();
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

/// Makes \p Constants the defaults. Returns whether the module has any of them.
Expected<bool> specialize(MutableArrayRef<uint32_t> Words,
                          ArrayRef<olx_constant_t> Constants) {
  using enum Op;
  DenseMap<uint64_t, const olx_constant_t *> ByID, ByResult;
  DenseMap<uint64_t, size_t> TypeSizes;
  for (const olx_constant_t &Constant : Constants)
    ByID[Constant.ID] = &Constant;
  bool Any = false;
  for (size_t At = FirstInstruction; !ByID.empty() && At < Words.size();) {
    auto Inst = Words.slice(At, Words[At] >> spv::WordCountShift);
    At += Inst.size();
    if (Inst.size() < 3)
      continue;
    auto Opcode = Op(Inst[0] & spv::OpCodeMask);
    if (Opcode == OpDecorate && Inst.size() == 4 &&
        spv::Decoration(Inst[2]) == spv::Decoration::SpecId)
      ByResult[Inst[1]] = ByID.lookup(Inst[3]);
    if (Opcode == OpTypeInt || Opcode == OpTypeFloat)
      TypeSizes[Inst[1]] = Inst[2] / 8;

    bool IsFlag = Opcode == OpSpecConstantTrue || Opcode == OpSpecConstantFalse;
    const olx_constant_t *Given =
        IsFlag || Opcode == OpSpecConstant ? ByResult.lookup(Inst[2]) : nullptr;
    if (!Given)
      continue;
    MutableArrayRef<uint32_t> Literal = Inst.drop_front(3);
    size_t Size = IsFlag ? 1
                         : std::min(TypeSizes.lookup(Inst[1]),
                                    Literal.size() * sizeof(uint32_t));
    if (Given->Size != Size)
      return makeError(OL_ERRC_INVALID_SIZE,
                       "the specialization constant " + Twine(Given->ID) +
                           " has " + Twine(Size) + " bytes, but " +
                           Twine(Given->Size) + " were given");
    Any = true;
    if (IsFlag) {
      bool IsSet = *static_cast<const uint8_t *>(Given->Value);
      Inst[0] = (Inst[0] & ~spv::OpCodeMask) |
                uint32_t(IsSet ? OpSpecConstantTrue : OpSpecConstantFalse);
    } else {
      fill(Literal, 0);
      std::memcpy(Literal.data(), Given->Value, Size);
    }
  }
  return Any;
}

void emit(std::vector<uint32_t> &Into, Op Opcode, ArrayRef<uint32_t> Operands,
          StringRef Text = {}) {
  size_t TextWords = Text.empty() ? 0 : Text.size() / sizeof(uint32_t) + 1;
  Into.push_back((1 + Operands.size() + TextWords) << spv::WordCountShift |
                 uint32_t(Opcode));
  append_range(Into, Operands);
  Into.resize(Into.size() + TextWords);
  copy(Text, reinterpret_cast<char *>(Into.data() + Into.size() - TextWords));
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
  std::vector<uint32_t> Words(SPIRV.size() / sizeof(uint32_t));
  std::memcpy(Words.data(), SPIRV.data(), SPIRV.size());
  Expected<bool> Specialized = specialize(Words, Constants);
  if (!Specialized)
    return Specialized.takeError();
  Preamble Module = readPreamble(Words);
  for (const KernelOptions &Options : Kernels)
    if (Error Err = applyOptions(Options, Module))
      return Err;

  // By olx_register_file_t. An execution unit shares its registers among its
  // threads; 0 lets the compiler choose.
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
      emit(Modes, Op::OpExecutionMode,
           {uint32_t(Id), uint32_t(spv::ExecutionMode::SubgroupSize), Size});
    }
    if (olx_register_file_t Mode = Kernel.Options.RegisterFile)
      emit(Decorations, Op::OpDecorate,
           {uint32_t(Id), uint32_t(spv::Decoration::UserSemantic)},
           ("num-thread-per-eu " + ThreadsPerUnit[Mode]).str());
  }
  bool AsksForFastMath = Module.AsksForFastMath;
  if (Modes.empty() && Decorations.empty() && !*Specialized)
    return TunedModule{{}, AsksForFastMath};

  std::vector<uint32_t> Capabilities;
  if (!Modes.empty())
    emit(Capabilities, Op::OpCapability,
         {uint32_t(spv::Capability::SubgroupDispatch)});
  for (auto [At, Added] : {std::pair(Module.Decorations, &Decorations),
                           {Module.Modes, &Modes},
                           {FirstInstruction, &Capabilities}})
    Words.insert(Words.begin() + At, Added->begin(), Added->end());
  return TunedModule{std::move(Words), AsksForFastMath};
}

} // namespace offload
