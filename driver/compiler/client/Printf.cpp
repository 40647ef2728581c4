//===- Printf.cpp - What kernels print ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Printf.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <vector>

using namespace llvm;

namespace zep::compiler {

static void printLane(raw_ostream &Out, const PrintfConversion &C,
                      uint64_t Lane, const char *Text) {
  auto Print = [&](const char *Length, auto Value) {
    constexpr int Limit = 1 << 20;
    std::string Format =
        "%" + std::string(C.Flags, C.NumFlags) + "*.*" + Length + C.Specifier;
    Out << format(Format.c_str(), std::clamp(C.Width, -Limit, Limit),
                  std::min(C.Precision, Limit), Value);
  };
  if (C.Specifier == 's')
    Print("", Text);
  else if (C.Specifier == 'c')
    Print("", int(Lane));
  else if (C.Specifier == 'p')
    Print("", reinterpret_cast<void *>(Lane));
  else if (StringRef("di").contains(C.Specifier))
    Print("l", SignExtend64(Lane, C.Bits));
  else if (StringRef("ouxX").contains(C.Specifier))
    Print("l", Lane & maxUIntN(C.Bits));
  else
    Print("", bit_cast<double>(Lane));
}

/// \p Strings holds the format and then the text of each %s. A zero must follow
/// its end.
static void printRecord(raw_ostream &Out, PrintfArguments Arguments,
                        StringRef Strings) {
  const char *At = Strings.data();
  while (*At) {
    const char *Start = At;
    if (*At++ != '%') {
      Out << *Start;
      continue;
    }
    PrintfConversion C(At);
    if (C.Specifier == '%') {
      Out << '%';
      continue;
    }
    Arguments.fill(C);
    const uint64_t *Lanes = nullptr;
    unsigned Count = Arguments.next(Lanes);
    // A conversion that we cannot or must not do, such as %n, is printed as it
    // was written.
    if (!Count || !StringRef("diouxXfFeEgGaAcsp").contains(C.Specifier)) {
      Out << StringRef(Start, At - Start);
      continue;
    }
    if (C.Specifier == 's')
      Strings = Strings.split('\0').second;
    for (unsigned I = 0; I < Count; ++I)
      printLane(Out << (I ? "," : ""), C, Lanes[I],
                Strings.empty() ? "" : Strings.data());
  }
}

PrintedText formatPrintfRecords(std::span<const uint8_t> Records) {
  PrintedText Text;
  // A stray store of a kernel may have damaged the records, so check each size.
  while (Records.size() >= sizeof(PrintfRecord)) {
    PrintfRecord Record;
    std::memcpy(&Record, Records.data(), sizeof(Record));
    size_t StringsAt = sizeof(Record) + Record.Words * sizeof(uint64_t);
    if (Record.Size > Records.size() || StringsAt >= Record.Size)
      break;
    std::vector<uint64_t> Copy(Record.Size / sizeof(uint64_t) + 1);
    std::memcpy(Copy.data(), Records.data(), Record.Size);
    StringRef Bytes(reinterpret_cast<const char *>(Copy.data()), Record.Size);
    StringRef Strings = Bytes.drop_front(StringsAt);
    raw_string_ostream Out(
        Strings.consume_front(PrintfErrorMark) ? Text.Errors : Text.Output);
    printRecord(Out, PrintfArguments(&Copy[1], Record.Words), Strings);
    Records = Records.subspan(Record.Size);
  }
  return Text;
}

void printRecords(std::span<const uint8_t> Records) {
  auto [Output, Errors] = formatPrintfRecords(Records);
  std::fwrite(Output.data(), 1, Output.size(), stdout);
  std::fflush(stdout);
  std::fwrite(Errors.data(), 1, Errors.size(), stderr);
}

} // namespace zep::compiler
