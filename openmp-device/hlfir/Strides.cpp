//===- Strides.cpp - Refuses sections with a stride -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang reports a stride in a clause only if the section has both bounds. It
// takes `a(::2)` for `a(:)`, and HLFIR has no trace of the stride. So this mend
// reads the directive in the source file.
//
//===----------------------------------------------------------------------===//

#include "Directives.h"
#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

/// Whether a subscript in \p Directive has a stride other than 1.
bool hasStride(StringRef Directive) {
  // For each open parenthesis, the colons of its current item. The outermost
  // one belongs to a clause.
  SmallVector<unsigned> Colons;
  for (auto [At, C] : enumerate(Directive)) {
    StringRef Next = Directive.substr(At + 1, 2);
    if (C == '(')
      Colons.push_back(0);
    else if (Colons.empty())
      continue;
    else if (C == ')')
      Colons.pop_back();
    else if (C == ',')
      Colons.back() = 0;
    else if (C == ':' && ++Colons.back() == 2 && Colons.size() == 2 &&
             Next != "1)" && Next != "1,")
      return true;
  }
  return false;
}

} // namespace

Error refuseStrides(Module &M) {
  DirectiveReader Source;
  for (const Map &Item : findMaps(M))
    if (Item.getName().find(':') != std::string::npos &&
        hasStride(Source.read(Item.Construct)))
      return Item.Construct.refuse(StrideAdvice);
  return Error::success();
}

} // namespace offload::hlfir
