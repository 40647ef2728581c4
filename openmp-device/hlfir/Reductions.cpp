//===- Reductions.cpp - Prepares reductions of arrays ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Threads exchange their copies of an array through helper functions, which
// give the received elements a descriptor of which only the address is set. And
// they exchange a single element of an array whose size is not a constant.
//
//===----------------------------------------------------------------------===//

#include "FortranABI.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::hlfir {

/// Has the code after \p Load use only the address in the loaded descriptor.
static void describeAnew(Module &M, Operation &Load, StringRef Array,
                         ArrayRef<StringRef> Extents) {
  Builder B(M, *std::next(Load.Self));
  SmallVector<std::string> Sizes;
  for (StringRef Extent : Extents)
    Sizes.push_back(B.value("arith.constant {0} : index", Extent));
  std::string Shape = B.value(
      "fir.shape {0} : ({1}) -> !fir.shape<{2}>", join(Sizes, ", "),
      join(SmallVector<StringRef>(Sizes.size(), "index"), ", "), Sizes.size());
  std::string Address = B.value("fir.box_addr {0} : ({1}) -> !fir.ref<{2}>",
                                Load.getResult(), Load.Rest, Array);
  Load.Parent->Owner->replaceUses(
      Load.getResult(),
      B.value("fir.embox {0}({1}) : (!fir.ref<{2}>, !fir.shape<{3}>) -> {4}",
              Address, Shape, Array, Sizes.size(), Load.Rest));
}

Error prepareArrayReductions(Module &M) {
  if (!M.isForDevice())
    return Error::success();
  constexpr StringLiteral Mark = ompabi::fortran::VariableReductionMark;
  constexpr unsigned CombinerRegion = 2;
  for (Operation *Reduction : M.findAll("omp.declare_reduction")) {
    StringRef Type = Reduction->get("type"), Element = Type;
    SmallVector<StringRef> Extents = consumeExtents(Element);
    if (Extents.empty())
      continue;
    Block &Combiner = Reduction->Regions[CombinerRegion].front();
    StringRef Box = unwrap(Type, "!fir.ref");
    if (is_contained(Extents, "?")) {
      M.declare(Mark, "func.func private @" + Mark + "()");
      Builder(M, Combiner.Operations.front())
          .line("fir.call @{0}() : () -> ()", Mark);
      continue;
    }
    for (Operation &Load : Combiner.Operations)
      if (Load.Name == "fir.load" && Load.Rest == Box)
        describeAnew(M, Load, unwrap(Box, "!fir.box"), Extents);
  }
  return Error::success();
}

} // namespace offload::hlfir
