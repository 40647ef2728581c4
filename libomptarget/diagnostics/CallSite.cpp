//===- CallSite.cpp - Names of constructs and variables -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CallSite.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace omptarget {

/// Returns the four fields of ";file;function;line;column;;", or no fields if
/// the line is not known.
static SmallVector<StringRef, 4> splitFields(const char *Source) {
  SmallVector<StringRef, 4> Fields(4);
  StringRef Rest = StringRef(Source).trim(';');
  for (size_t I = 3; I > 0; --I)
    std::tie(Rest, Fields[I]) = Rest.rsplit(';');
  Fields[0] = Rest;
  if (Fields[2].empty() || Fields[2] == "0")
    Fields.clear();
  return Fields;
}

std::string CallSite::getLocation() const {
  if (auto Fields = splitFields(Location ? Location->Source : "");
      !Fields.empty())
    return join_items(':', Fields[0], Fields[2], Fields[3]);
  // __omp_offloading_<device>_<file>_<function>_l<line>[_<count>]
  StringRef Name = KernelName;
  if (!Name.consume_front("__omp_offloading_"))
    return "";
  auto [Function, Line] = Name.split('_').second.split('_').second.rsplit("_l");
  return ("line " + Line.split('_').first + " in " + demangle(Function)).str();
}

std::string CallSite::describe() const {
  std::string Place = getLocation();
  return ("'" + Twine(Directive) + (Place.empty() ? "'" : "' at ") + Place)
      .str();
}

void CallSite::fail(const Twine &Device, Error Cause) const {
  bool HasLocation = Location && !splitFields(Location->Source).empty();
  fatal(describe() + " on " + Device + ": " + toString(std::move(Cause)) +
        (HasLocation
             ? ""
             : "\n  Compile with -g or -gline-tables-only to see the names of "
               "files and variables."));
}

StringRef getVariableName(const char *Name) {
  StringRef Variable = Name;
  if (Variable.consume_front(";"))
    Variable = Variable.split(';').first;
  return Variable == "unknown" ? "" : Variable;
}

std::string describeStorage(const char *Name, const void *Begin, size_t Size) {
  std::string Place =
      std::to_string(Size) + " bytes at " + formatAddress(Begin);
  StringRef Variable = getVariableName(Name);
  if (Variable.empty())
    return Place;
  return ("'" + Variable + "' (" + Place + ")").str();
}

} // namespace omptarget
