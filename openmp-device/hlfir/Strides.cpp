//===- Strides.cpp - Refuses sections with a stride -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// flang reports a stride in a clause only if the section has both bounds. It
// takes `a(::2)` for `a(:)`, and HLFIR has no trace of the stride. So this mend
// reads the directive in the source file.
//
//===----------------------------------------------------------------------===//

#include "Maps.h"
#include "Mends.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace offload::hlfir {
namespace {

/// Joins the lines of the directive at the start of \p Lines, in free or fixed
/// form. The result has no blanks, comments or sentinels.
std::string joinDirective(ArrayRef<StringRef> Lines) {
  constexpr size_t SentinelSize = 5;
  std::string Text;
  bool Continues = true;
  for (StringRef Line : Lines) {
    StringRef Rest = Line.ltrim();
    if (!Rest.substr(1).starts_with_insensitive("$omp")) {
      if (!Text.empty() && !Rest.empty() &&
          !StringRef("!#cC*").contains(Line[0]) && Rest[0] != '!')
        break;
      if (!Text.empty())
        continue;
    } else {
      Rest = Rest.drop_front(SentinelSize);
      // In fixed form, a mark in column 6 continues the line before.
      bool IsMarked = !Rest.empty() && !isSpace(Rest[0]) && Rest[0] != '0';
      if (!Continues && !IsMarked)
        break;
      Rest = Rest.drop_front(IsMarked && !Continues);
    }
    Rest = Rest.split('!').first.trim();
    Continues = Rest.ends_with("&");
    copy_if(Rest, std::back_inserter(Text),
            [](char C) { return !isSpace(C) && C != '&'; });
  }
  return Text;
}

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
  StringMap<std::unique_ptr<MemoryBuffer>> Files;
  StringMap<SmallVector<StringRef, 0>> Lines;
  for (const Map &Item : findMaps(M)) {
    if (!StringRef(Item.getName()).contains(':'))
      continue;
    Place Where = Item.Construct.getPlace();
    auto [File, IsNew] = Files.try_emplace(Where.File);
    // A `#line` directive may name a file that does not exist.
    if (IsNew)
      if (auto Read = MemoryBuffer::getFile(Where.File))
        (File->second = std::move(*Read))
            ->getBuffer()
            .split(Lines[Where.File], '\n');
    ArrayRef<StringRef> All = Lines[Where.File];
    if (Where.Line - 1 < All.size() &&
        hasStride(joinDirective(All.drop_front(Where.Line - 1))))
      return Item.Construct.refuse(StrideAdvice);
  }
  return Error::success();
}

} // namespace offload::hlfir
