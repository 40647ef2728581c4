//===- DeviceOutput.cpp - What kernels print ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DeviceOutput.h"

#include "Conversion.h"
#include "FortranStatements.h"
#include "Settings.h"
#include "Stream.h"

#include "llvm/Support/MathExtras.h"

#include <array>
#include <bit>
#include <cstdio>
#include <cstring>

using namespace llvm;
using namespace ompabi;

namespace omptarget {
namespace {

/// Prints the record of one call of printf. A kernel's stray store may have
/// damaged the record, so no length or format in it is trusted.
class RecordPrinter {
public:
  explicit RecordPrinter(StringRef Record) : Rest(Record) {}

  void print() {
    Out = getStream(takeNumber());
    // Both streams may lead to the same file, where their order must show.
    if (Out != stdout)
      std::fflush(stdout);
    std::string Format = takeText();
    for (const char *At = Format.c_str(); *At;) {
      size_t Plain = std::strcspn(At, "%");
      std::fwrite(At, 1, Plain, Out);
      At += Plain;
      if (*At)
        printConversion(At);
    }
  }

private:
  /// A region may also have got the host's own pointer to a stream.
  static std::FILE *getStream(uint64_t Word) {
    if (Word == StandardOutput || Word == uintptr_t(stdout))
      return stdout;
    if (Word == StandardError || Word == uintptr_t(stderr))
      return stderr;
    std::fflush(stdout);
    fatal("the device can print only to stdout and stderr, but a region has "
          "written to another stream");
  }

  std::string takeText() {
    StringRef Text;
    std::tie(Text, Rest) = Rest.split('\0');
    return Text.str();
  }

  uint64_t takeNumber() {
    uint64_t Number = 0;
    copy(Rest.take_front(sizeof(Number)), reinterpret_cast<char *>(&Number));
    Rest = Rest.substr(sizeof(Number));
    return Number;
  }

  void printConversion(const char *&At) {
    const char *Start = At++;
    Conversion Next(At);
    if (!Next.takesValue()) {
      std::fputc('%', Out);
      return;
    }
    int Width = Next.Width == Conversion::InArgument ? int(takeNumber())
                                                     : std::max(Next.Width, 0);
    int Precision = Next.Precision == Conversion::InArgument ? int(takeNumber())
                                                             : Next.Precision;
    auto Print = [&](const char *Length, auto Value) {
      std::string Format = std::string(Start, Next.NumFlags + 1) + "*.*" +
                           Length + Next.Specifier;
      std::fprintf(Out, Format.c_str(), Width, Precision, Value);
    };
    if (Next.takesText())
      return Print("", takeText().c_str());

    auto IsOneOf = [&](StringRef Set) { return Set.contains(Next.Specifier); };
    if (IsOneOf("nsSCm$")) {
      std::fflush(stdout);
      fatal("printf on the device has no %n, %m, wide strings or numbered "
            "arguments, but a format has '" +
            StringRef(Start, At - Start) + "'");
    }
    uint64_t Word = takeNumber();
    if (IsOneOf("di"))
      Print("l", SignExtend64(Word, Next.Bits));
    else if (IsOneOf("ouxXbB"))
      Print("l", Word & maxUIntN(Next.Bits));
    else if (Next.takesLongDouble())
      Print("L", std::bit_cast<long double>(std::array{Word, takeNumber()}));
    else if (IsOneOf("fFeEgGaA"))
      Print("", std::bit_cast<double>(Word));
    else if (IsOneOf("c"))
      Print(Next.Bits == 64 ? "l" : "", int(Word));
    else if (IsOneOf("p"))
      Print("", std::bit_cast<void *>(Word));
    else
      std::fwrite(Start, 1, At - Start, Out);
  }

  StringRef Rest;
  std::FILE *Out = nullptr;
};

} // namespace

Expected<OutputEnvironment> DeviceOutput::open(OffloadDevice &Target) {
  if (!Ring) {
    NumWords =
        std::bit_ceil(divideCeil(Settings::get().PrintfSize, sizeof(uint64_t)));
    if (Error Err =
            Target
                .allocate(sizeof(OutputRing) + NumWords * sizeof(uint64_t), 0,
                          OL_ALLOC_TYPE_HOST)
                .moveInto(Storage))
      return makeError("no room for the output of LIBOMPTARGET_PRINTF_SIZE: " +
                       toString(std::move(Err)));
    if (Error Err = Target.allocate(sizeof(OutputCounters)).moveInto(Counters))
      return Err;
    Stream Commands(Target);
    if (Error Err = Commands.fill(Counters.get(), 0, sizeof(OutputCounters)))
      return Err;
    if (Error Err = Commands.wait())
      return Err;
    Ring = new (Storage.get()) OutputRing{};
  }
  return OutputEnvironment{uintptr_t(Storage.get()), uintptr_t(Counters.get()),
                           NumWords};
}

void DeviceOutput::printRecords() {
  OutputRing &Head = *Ring;
  auto WordAt = [&](uint64_t Place) {
    return std::atomic_ref(
               reinterpret_cast<uint64_t *>(&Head + 1)[Place & (NumWords - 1)])
        .load();
  };
  auto HasRecord = [&](uint64_t Place) {
    return WordAt(Place) == getRecordStamp(Place);
  };
  std::atomic_ref Printed(Head.Printed), Overflowed(Head.Overflowed);
  if (!HasRecord(Printed) && !Overflowed)
    return;

  ScopedLock Lock(Mutex);
  flockfile(stdout);
  uint64_t Place = Printed;
  for (std::vector<uint64_t> Words; HasRecord(Place);) {
    Words.resize(std::clamp<uint64_t>(WordAt(Place + 1), 2, NumWords + 2) - 2);
    Place += 2;
    for (uint64_t &Word : Words)
      Word = WordAt(Place++);
    if (runFortranStatement(Words))
      continue;
    RecordPrinter({reinterpret_cast<const char *>(Words.data()),
                   Words.size() * sizeof(uint64_t)})
        .print();
  }
  std::fflush(stdout);
  funlockfile(stdout);
  Printed = Place;
  if (Overflowed.exchange(0))
    warn("output of printf on the device was lost: its buffer of " +
         Twine(NumWords * sizeof(uint64_t)) +
         " bytes was full; raise LIBOMPTARGET_PRINTF_SIZE");
}

} // namespace omptarget
