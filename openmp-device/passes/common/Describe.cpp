//===- Describe.cpp - Names symbols in the user's terms -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "SourcePlaces.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Metadata.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::link {

std::string describe(StringRef Symbol) {
  SmallVector<StringRef> Parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)")
          .match(Symbol, &Parts))
    return ("the target region at line " + Parts[2] + " of '" +
            demangle(Parts[1]) + "'")
        .str();
  return "'" + demangle(Symbol) + "'";
}

Origin::Origin(const Function &F)
    : Symbol(F.getName()),
      Place(F.getFnAttribute(ompabi::PlaceMark).getValueAsString()) {}

Origin::Origin(const Instruction &I) : Origin(*I.getFunction()) {
  MDNode *Mark = I.getMetadata(LLVMContext::MD_annotation);
  if (!Mark || Mark->getNumOperands() < 3 ||
      !Mark->getOperand(0).equalsStr(ompabi::PlaceMark))
    return;
  Place = cast<MDString>(Mark->getOperand(1))->getString();
  Symbol = cast<MDString>(Mark->getOperand(2))->getString();
  IsExact = true;
}

std::string describe(const Origin &Code) {
  return describe(Code.Symbol) +
         (Code.Place.empty() ? "" : (" (" + Code.Place + ")").str());
}

std::string Origin::introduce() const {
  return (Place + (Place.empty() ? "in " : ": in ") + describe(Symbol) + ": ")
      .str();
}

} // namespace offload::link
