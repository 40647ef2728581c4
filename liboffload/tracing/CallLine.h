//===- CallLine.h - The lines of OFFLOAD_TRACE ------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With OFFLOAD_TRACE set, each API call prints one line on stderr, in the form
// that LLVM's liboffload uses. The table of API functions chooses the method
// for each argument, so a pointer is followed only where that is safe.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRACING_CALLLINE_H
#define OFFLOAD_TRACING_CALLLINE_H

#include "offload/OffloadExtensions.h"

#include "llvm/ADT/StringExtras.h"

#include <OffloadPrint.hpp>

namespace offload::tracing {

/// Builds the line of one call that has returned.
class CallLine {
public:
  CallLine(const char *Function, ol_result_t Result) : Result(Result) {
    OS << "---> " << Function << "(";
  }

  /// Adds a number, an enumerator or an address.
  template <typename T> void addValue(const char *Name, T Value) {
    OS << Separator << "." << Name << " = ";
    print(Value);
  }

  void addText(const char *Name, const char *Value) {
    addValue(Name, Value);
    if (Value) {
      OS << " (";
      llvm::printEscapedString(Value, OS);
      OS << ")";
    }
  }

  template <typename T> void addStruct(const char *Name, const T *Value) {
    addValue(Name, Value);
    if (Value)
      OS << " (" << *Value << ")";
  }

  /// Adds an output parameter, and a scalar that the call has stored there.
  template <typename T> void addResult(const char *Name, T *Out) {
    addValue(Name, Out);
    if constexpr (std::is_scalar_v<T>)
      if (Out && !Result) {
        OS << " (";
        print(*Out);
        OS << ")";
      }
  }

  /// Adds the buffer of a query, whose answer has the type that \p Key implies.
  template <typename KeyT> void addInfo(const char *Name, void *Out, KeyT Key) {
    if (Result)
      return addValue(Name, Out);
    OS << Separator << "." << Name << " = ";
    printTagged(OS, Out, Key, 0);
  }

  /// Ends the line and prints it.
  void emit(const ol_code_location_t *Location) {
    OS << ")-> " << Result;
    if (Location) {
      OS << " at ";
      llvm::printEscapedString(Location->SourceFile, OS);
      OS << ":" << Location->LineNumber << ":" << Location->ColumnNumber
         << " in ";
      llvm::printEscapedString(Location->FunctionName, OS);
    }
    OS << "\n";
    // A single write keeps the lines of different threads apart.
    fputs(Text.c_str(), stderr);
  }

private:
  template <typename T> void print(T Value) {
    if constexpr (!std::is_pointer_v<T>)
      OS << Value;
    else if (Value)
      OS << reinterpret_cast<const void *>(Value);
    else
      OS << "nullptr";
  }

  ol_result_t Result;
  std::string Text;
  llvm::raw_string_ostream OS{Text};
  llvm::ListSeparator Separator;
};

/// Prints a call's line. \p AddArguments is called with the CallLine.
template <typename AdderT>
[[gnu::cold, gnu::noinline]] void
printCall(const char *Function, const ol_code_location_t *Location,
          ol_result_t Result, AdderT AddArguments) {
  CallLine Line(Function, Result);
  AddArguments(Line);
  Line.emit(Location);
}

} // namespace offload::tracing

#endif
