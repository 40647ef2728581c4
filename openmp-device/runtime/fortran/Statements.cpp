//===- Statements.cpp - PRINT, WRITE, FLUSH and STOP ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A thread collects the steps of a statement on the heap, and hands them to the
// host as one record; see FortranABI.h. So lines of different threads never
// mix.
//
//===----------------------------------------------------------------------===//

#include "DerivedTypes.h"

using namespace omprt;
using namespace omprt::fortran;

extern "C" int __omp_put_record(const uint64_t *Words, uint64_t Count);

namespace {

class Statement {
public:
  /// The statement lives until `send`.
  [[gnu::noinline]] static Statement *begin(Step::Kinds Kind, int Number,
                                            const char *Text, uint64_t Size,
                                            Site Where) {
    auto *New = static_cast<Statement *>(allocate(sizeof(Statement)));
    New->Where = Where;
    New->Words = nullptr;
    New->Count = New->Capacity = 0;
    *New->append(1) = StatementMark;
    copyBytes(New->add({Kind, {}, false, Number, Size}), Text, Size);
    uint64_t Length = 0;
    while (Where.File && Where.File[Length])
      ++Length;
    copyBytes(New->add({Step::Source, {}, false, Where.Line, Length}),
              Where.File, Length);
    return New;
  }

  /// Adds a step, and returns the place for its data.
  [[gnu::noinline]] char *add(Step Head) {
    auto *New = reinterpret_cast<Step *>(
        append((sizeof(Step) + Head.Size + 7) / sizeof(uint64_t)));
    *New = Head;
    return reinterpret_cast<char *>(New + 1);
  }

  template <typename... Types>
  INLINE bool addValue(TypeCode Type, Types... Parts) {
    char *To = add({Step::Values, Type, false, 1, (sizeof(Parts) + ...)});
    ((*reinterpret_cast<Types *>(To) = Parts, To += sizeof(Parts)), ...);
    return true;
  }

  INLINE bool addBytes(Step::Kinds Kind, TypeCode Type, const char *From,
                       uint64_t Size, int Values = 1) {
    copyBytes(add({Kind, Type, false, Values, Size}), From, Size);
    return true;
  }

  [[gnu::noinline]] void send() {
    __omp_put_record(Words, Count);
    heap::release(Words);
    heap::release(this);
  }

  Site Where;

private:
  static INLINE void *allocate(uint64_t Size) {
    return heap::allocate("the output of a Fortran statement", Size);
  }

  INLINE uint64_t *append(uint64_t More) {
    if (Count + More > Capacity) {
      Capacity = max(2 * Capacity, Count + More + 24);
      void *Larger = allocate(Capacity * sizeof(uint64_t));
      copyBytes(static_cast<char *>(Larger), reinterpret_cast<char *>(Words),
                Count * sizeof(uint64_t));
      heap::release(Words);
      Words = static_cast<uint64_t *>(Larger);
    }
    Count += More;
    return Words + Count - More;
  }

  uint64_t *Words, Count, Capacity;
};

/// A program ends once, so one thread writes the record, and needs no heap.
uint32_t Stopped;
constexpr uint32_t MaxStopText = 1024;
struct {
  uint64_t Mark;
  Step Head;
  char Text[MaxStopText];
} StopRecord;

/// The host ends the program when it finds the record. It prints the failure
/// only if the ring had no room for that.
[[noreturn, gnu::noinline, gnu::cold]] void
stop(Step::Kinds Kind, int Code, const char *Text, uint64_t Size, bool Quiet) {
  enum : uint32_t { Running, Writing, Written };
  if (OnDevice::replace(Stopped, Running, Writing)) {
    Size = min(Size, MaxStopText);
    StopRecord.Mark = StatementMark;
    StopRecord.Head = {Kind, {}, Quiet, Code, Size};
    copyBytes(StopRecord.Text, Text, Size);
    __omp_put_record(&StopRecord.Mark,
                     1 + divideUp(sizeof(Step) + Size, sizeof(uint64_t)));
    OnDevice::store(Stopped, Written);
  }
  // A trap may stop the writing thread too, so the others wait, as in failWith.
  for (uint32_t Try = 0; Try < 1 << 16; ++Try)
    if (OnDevice::load(Stopped) == Written)
      break;
  fail("a STOP or ERROR STOP statement was run");
}

} // namespace

#define SPECIFIER(Name)                                                        \
  bool _FortranAioSet##Name(Statement &Out, const char *Text, uint64_t Size) { \
    return Out.addBytes(Step::Name, {}, Text, Size);                           \
  }
#define SCALAR_OUTPUT(Name, T, Type)                                           \
  bool _FortranAioOutput##Name(Statement &Out, T Value) {                      \
    return Out.addValue(Type, Value);                                          \
  }

extern "C" {

Statement *_FortranAioBeginExternalListOutput(int Unit, const char *File,
                                              int Line) {
  return Statement::begin(Step::ListOutput, Unit, nullptr, 0, {File, Line});
}

/// The format is either a text, or an array of characters.
Statement *_FortranAioBeginExternalFormattedOutput(const char *Format,
                                                   uint64_t Size,
                                                   const Descriptor *Array,
                                                   int Unit, const char *File,
                                                   int Line) {
  if (!Format) {
    if (!Array->isContiguous())
      Site{File, Line}.fail("on the device, a format must be contiguous");
    Format = Array->Base;
    Size = Array->count() * Array->ElementSize;
  }
  return Statement::begin(Step::FormattedOutput, Unit, Format, Size,
                          {File, Line});
}

Statement *_FortranAioBeginFlush(int Unit, const char *File, int Line) {
  return Statement::begin(Step::Flush, Unit, nullptr, 0, {File, Line});
}

int _FortranAioEndIoStatement(Statement &Out) {
  Out.send();
  return 0;
}

SPECIFIER(Advance)
SPECIFIER(Decimal)
SPECIFIER(Delim)
SPECIFIER(Round)
SPECIFIER(Sign)

SCALAR_OUTPUT(Integer8, int8_t, Integer1)
SCALAR_OUTPUT(Integer16, int16_t, Integer2)
SCALAR_OUTPUT(Integer32, int32_t, Integer4)
SCALAR_OUTPUT(Integer64, int64_t, Integer8)
SCALAR_OUTPUT(Real32, float, Real4)
SCALAR_OUTPUT(Real64, double, Real8)
SCALAR_OUTPUT(Logical, bool, Logical1)

bool _FortranAioOutputComplex32(Statement &Out, float Re, float Im) {
  return Out.addValue(Complex4, Re, Im);
}

bool _FortranAioOutputComplex64(Statement &Out, double Re, double Im) {
  return Out.addValue(Complex8, Re, Im);
}

bool _FortranAioOutputAscii(Statement &Out, const char *Text, uint64_t Size) {
  return Out.addBytes(Step::Values, Character1, Text, Size);
}

[[gnu::noinline]] bool _FortranAioOutputDescriptor(Statement &Out,
                                                   const Descriptor &Array) {
  int64_t Count = Array.count();
  uint64_t Size = Array.ElementSize;
  char *To =
      Out.add({Step::Values, Array.Type, false, int(Count), Count * Size});
  for (int64_t I = 0; I < Count; ++I)
    copyBytes(To + I * Size, Array.at(I), Size);
  return true;
}

[[gnu::noinline]] bool _FortranAioOutputDerivedType(Statement &Out,
                                                    const Descriptor &Array,
                                                    const uint64_t *Generics) {
  auto Enter = [&](char *, const DerivedType &Type) {
    constexpr uint32_t FormattedWrite = 1 << 5;
    // The first word of flang's table counts the generic interfaces in scope.
    if (Type.SpecialKinds & FormattedWrite || (Generics && *Generics))
      Out.Where.fail("the device cannot call a defined output procedure; write "
                     "the components one by one");
  };
  auto Visit = [&](char *Address, const Component &Part) -> Objects {
    int64_t Count = Part.count();
    if (Part.derivedType())
      return {Address, Count, Part.derivedType()};
    Out.addBytes(Step::Values, Part.typeCode(), Address,
                 Count * Part.elementSize(), int(Count));
    return {};
  };
  for (int64_t I = 0, Count = Array.count(); I < Count; ++I)
    walk({Array.at(I), 1, Array.derivedType()}, Enter, Visit);
  return true;
}

[[noreturn]] void _FortranAStopStatement(int Code, bool IsError, bool Quiet) {
  stop(IsError ? Step::ErrorStop : Step::Stop, Code, nullptr, 0, Quiet);
}

[[noreturn]] void _FortranAStopStatementText(const char *Text, uint64_t Size,
                                             bool IsError, bool Quiet) {
  stop(IsError ? Step::ErrorStopWithText : Step::StopWithText, 0, Text, Size,
       Quiet);
}

[[noreturn]] void _FortranAExit(int Code) {
  stop(Step::Stop, Code, nullptr, 0, /*Quiet=*/true);
}

[[noreturn]] void _FortranAAbort() { fail("ABORT was called"); }

[[noreturn]] void _FortranAReportFatalUserError(const char *Message,
                                                const char *File, int Line) {
  Site{File, Line}.fail(Message);
}

} // extern "C"
