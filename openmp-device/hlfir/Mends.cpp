//===- Mends.cpp - Works around flang's faults ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Mends.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace offload::hlfir {

Expected<std::string> mend(StringRef Text, ArrayRef<std::string> Skipped,
                           SourceFacts &Shared) {
  constexpr std::pair<Error (*)(Module &), StringLiteral> Mends[] = {
#define MEND(Function, Name) {Function, Name},
#include "Mends.def"
  };
  for (const std::string &Name : Skipped)
    if (Name != "constants" && !is_contained(make_second_range(Mends), Name))
      return createStringError("no mend is named '" + Name + "'");
  Expected<std::unique_ptr<Module>> M = Module::parse(Text);
  if (!M)
    return M.takeError();
  (*M)->Shared = &Shared;
  for (auto [Run, Name] : Mends)
    if (!is_contained(Skipped, Name))
      if (Error Err = Run(**M))
        return Err;
  return (*M)->print();
}

} // namespace offload::hlfir
