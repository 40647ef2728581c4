//===- Directives.cpp - Reads a directive in its source -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Directives.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::hlfir {

/// Joins the lines of the directive at the start of \p Lines, in free or fixed
/// form.
static std::string joinDirective(ArrayRef<StringRef> Lines) {
  constexpr size_t SentinelSize = 5;
  std::string Text;
  bool Continues = true;
  for (StringRef Line : Lines) {
    StringRef Rest = Line.ltrim();
    if (Rest.substr(1).starts_with_insensitive("$omp")) {
      Rest = Rest.drop_front(SentinelSize);
      // In fixed form, a mark in column 6 continues the line before.
      bool IsMarked = !Rest.empty() && !isSpace(Rest[0]) && Rest[0] != '0';
      if (!Continues && !IsMarked)
        break;
      Rest = Rest.drop_front(IsMarked && !Continues);
    } else if (!Text.empty()) {
      // Comments and lines of the preprocessor may stand in between.
      if (Rest.empty() || Rest[0] == '!' || StringRef("#cC*").contains(Line[0]))
        continue;
      break;
    }
    Rest = Rest.split('!').first.trim();
    Continues = Rest.ends_with("&");
    for (char C : Rest)
      if (!isSpace(C) && C != '&')
        Text += toLower(C);
  }
  return Text;
}

std::string DirectiveReader::read(const Operation &Construct) {
  Place Where = Construct.getPlace();
  auto [Entry, IsNew] = Files.try_emplace(Where.File);
  File &Source = Entry->second;
  if (IsNew)
    if (auto Text = MemoryBuffer::getFile(Where.File)) {
      Source.Text = std::move(*Text);
      Source.Text->getBuffer().split(Source.Lines, '\n');
    }
  if (Where.Line - 1 >= Source.Lines.size())
    return "";
  return joinDirective(ArrayRef(Source.Lines).drop_front(Where.Line - 1));
}

} // namespace offload::hlfir
