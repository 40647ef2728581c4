//===- SPIRVSpecialize.cpp - Sets specialization constants ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SPIRVSpecialize.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;

namespace offload::spirv {

static Error checkValueSize(const SpecConstant &Given, size_t Size) {
  // Without a size from the caller, a damaged type must not make us read far
  // past the value.
  if (Given.Size ? *Given.Size == Size : Size <= sizeof(uint64_t))
    return Error::success();
  return createStringError("the specialization constant " + Twine(Given.Id) +
                           " has " + Twine(Size) + " bytes, but " +
                           (Given.Size ? Twine(*Given.Size) + " were given"
                                       : Twine("the limit is 8")));
}

Expected<bool> specialize(Module &Subject, ArrayRef<SpecConstant> Constants) {
  using enum spv::Op;
  if (Constants.empty())
    return false;
  // The keys are wider than a module's ids, so that no id is one of DenseMap's
  // reserved keys.
  DenseMap<uint64_t, const SpecConstant *> BySpecId, ByResult;
  DenseMap<uint64_t, uint32_t> TypeWidths;
  for (const SpecConstant &Constant : Constants) {
    assert(Constant.Value && "callers refuse a constant without a value");
    BySpecId[Constant.Id] = &Constant;
  }

  // Decorations precede types, and types precede constants, so one pass is
  // enough.
  bool Any = false;
  for (Instruction Inst : Subject) {
    if (Inst.size() < 3)
      continue;
    spv::Op Opcode = Inst.opcode();
    if (Inst.isDecoration(spv::Decoration::SpecId) && Inst.size() == 4)
      ByResult[Inst[1]] = BySpecId.lookup(Inst[3]);
    if (Opcode == OpGroupDecorate)
      if (const SpecConstant *OfGroup = ByResult.lookup(Inst[1]))
        for (uint32_t Target : Inst.drop_front(2))
          ByResult[Target] = OfGroup;
    if (Opcode == OpTypeInt || Opcode == OpTypeFloat)
      TypeWidths[Inst[1]] = Inst[2];

    bool IsFlag = Opcode == OpSpecConstantTrue || Opcode == OpSpecConstantFalse;
    const SpecConstant *Given =
        IsFlag || Opcode == OpSpecConstant ? ByResult.lookup(Inst[2]) : nullptr;
    if (!Given)
      continue;
    MutableArrayRef<uint32_t> Words = Subject.edit(Inst),
                              Literal = Words.drop_front(3);
    uint64_t Width = IsFlag ? 1
                            : std::min<uint64_t>(TypeWidths.lookup(Inst[1]),
                                                 Literal.size() * 32);
    size_t Size = divideCeil(Width, 8);
    if (Error Err = checkValueSize(*Given, Size))
      return Err;
    Any = true;
    if (IsFlag) {
      bool IsSet = *static_cast<const uint8_t *>(Given->Value);
      Words[0] = (Words[0] & ~spv::OpCodeMask) |
                 uint32_t(IsSet ? OpSpecConstantTrue : OpSpecConstantFalse);
      continue;
    }
    fill(Literal, 0);
    std::memcpy(Literal.data(), Given->Value, Size);
    // In a kernel module, the bits above a type's width are zero.
    if (Width % 32)
      Literal[Width / 32] &= maskTrailingOnes<uint32_t>(Width % 32);
  }
  return Any;
}

} // namespace offload::spirv
