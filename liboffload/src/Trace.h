//===- Trace.h - OFFLOAD_TRACE ----------------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One line on stderr for each call, in upstream's form. What a pointer leads to
// is shown only where that is known to be safe to read.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TRACE_H
#define OFFLOAD_TRACE_H

#include "offload/OffloadExtensions.h"
#include "support/Settings.h"

#include "llvm/ADT/StringExtras.h"

#include <OffloadPrint.hpp>

namespace offload {

inline bool isTracing() {
  static const bool Enabled = setting::PrintCalls.read();
  return Enabled;
}

/// Builds the line of one call.
class TraceLine {
public:
  TraceLine(const char *Function, const char *Parameters, ol_result_t Result)
      : Names(Parameters), Result(Result) {
    OS << "---> " << Function << "(";
  }

  template <typename T> void add(T Value) {
    auto [Name, Rest] = Names.split(", ");
    OS << "." << Name << " = ";
    print(Value, Name);
    OS << (Rest.empty() ? "" : ", ");
    Names = Rest;
  }

  void emit(const ol_code_location_t *Location) {
    OS << ")-> " << Result;
    if (Location) {
      OS << " at ";
      printText(Location->SourceFile);
      OS << ":" << Location->LineNumber << ":" << Location->ColumnNumber
         << " in ";
      printText(Location->FunctionName);
    }
    OS << "\n";
    // One write, so that threads do not mix their lines.
    fputs(Text.c_str(), stderr);
  }

private:
  void printText(const char *UserText) {
    llvm::printEscapedString(UserText, OS);
  }

  template <typename T> void print(T Value, llvm::StringRef Name) {
    if constexpr (!std::is_pointer_v<T>) {
      OS << Value;
      if constexpr (llvm::is_one_of<T, ol_platform_info_t, ol_device_info_t,
                                    ol_mem_info_t, ol_queue_info_t,
                                    ol_event_info_t, ol_symbol_info_t>::value)
        PrintInfo = [this, Value](const void *Ptr) {
          printTagged(OS, Ptr, Value, 0);
        };
    } else if (!Value) {
      OS << "nullptr";
    } else if constexpr (std::is_void_v<std::remove_pointer_t<T>>) {
      if (Name == "PropValue" && !Result)
        PrintInfo(Value);
      else
        OS << Value;
    } else {
      OS << reinterpret_cast<const void *>(Value);
      printTarget(Value, Name);
    }
  }

  template <typename T> void printTarget(T *Ptr, llvm::StringRef Name) {
    if constexpr (std::is_same_v<T, const char>) {
      OS << " (";
      printText(Ptr);
      OS << ")";
    } else if constexpr (std::is_same_v<T,
                                        const ol_kernel_launch_size_args_t>) {
      OS << " (" << *Ptr << ")";
    } else if constexpr (std::is_scalar_v<T> && !std::is_const_v<T>) {
      // A list of events may be empty; the others are results.
      if (!Result && Name != "Events") {
        OS << " (";
        print(*Ptr, "");
        OS << ")";
      }
    }
  }

  llvm::StringRef Names;
  ol_result_t Result;
  std::string Text;
  llvm::raw_string_ostream OS{Text};
  std::function<void(const void *)> PrintInfo;
};

template <typename... Given>
[[gnu::cold, gnu::noinline]] void
trace(const char *Function, const char *Parameters,
      const ol_code_location_t *Location, ol_result_t Result, Given... Values) {
  TraceLine Line(Function, Parameters, Result);
  (Line.add(Values), ...);
  Line.emit(Location);
}

} // namespace offload

#endif
