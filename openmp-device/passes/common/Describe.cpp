//===- Describe.cpp - Names symbols in the user's terms -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "SourcePlaces.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Metadata.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::link {

/// flang writes names in lower case, and a capital before each: `_QMgridPfill`
/// is `fill` in the module `grid`.
static std::string getSourceName(StringRef Symbol) {
  if (!Symbol.consume_front("_Q"))
    return demangle(Symbol);
  SmallVector<StringRef> Names;
  SplitString(Symbol, Names, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return join(Names, "::");
}

std::string describe(StringRef Symbol) {
  SmallVector<StringRef> Parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)")
          .match(Symbol, &Parts))
    return ("the target region at line " + Parts[2] + " of '" +
            getSourceName(Parts[1]) + "'")
        .str();
  return "'" + getSourceName(Symbol) + "'";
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
