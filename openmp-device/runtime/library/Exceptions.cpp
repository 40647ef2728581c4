//===- Exceptions.cpp - Where libstdc++ would throw -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A device has no exceptions, so what would throw ends the kernel.
//
//===----------------------------------------------------------------------===//

#include "Errors.h"
#include "Library.h"

using namespace omprt;

namespace std {

#define THROWS(Name)                                                           \
  [[noreturn]] void __throw_##Name() { fail("std::%s was thrown", #Name); }
#define THROWS_WITH_TEXT(Name)                                                 \
  [[noreturn]] void __throw_##Name(const char *What) {                         \
    fail("std::%s was thrown: %s", #Name, What);                               \
  }
THROWS(bad_alloc)
THROWS(bad_any_cast)
THROWS(bad_array_new_length)
THROWS(bad_cast)
THROWS(bad_exception)
THROWS(bad_function_call)
THROWS(bad_optional_access)
THROWS(bad_typeid)
THROWS(bad_weak_ptr)
THROWS_WITH_TEXT(bad_variant_access)
THROWS_WITH_TEXT(domain_error)
THROWS_WITH_TEXT(invalid_argument)
THROWS_WITH_TEXT(length_error)
THROWS_WITH_TEXT(logic_error)
THROWS_WITH_TEXT(out_of_range)
THROWS_WITH_TEXT(overflow_error)
THROWS_WITH_TEXT(range_error)
THROWS_WITH_TEXT(runtime_error)
THROWS_WITH_TEXT(underflow_error)

/// Newer releases of libstdc++ pass a number for the reason.
[[noreturn]] void __throw_bad_variant_access(unsigned) {
  fail("std::bad_variant_access was thrown");
}

[[noreturn]] void __throw_system_error(int Number) {
  fail("std::system_error was thrown, for the error %u", uint32_t(Number));
}

[[noreturn, gnu::noinline]] void __throw_out_of_range_fmt(const char *Format,
                                                          ...) {
  va_list List;
  va_start(List, Format);
  size_t Count = 0;
  for (const char *At = Format; *At; ++At)
    Count += *At == '%';
  auto Word = [&](size_t I) { return I < Count ? getWords(List)[I] : 0; };
  failWith(Format, Word(0), Word(1), Word(2), Word(3),
           "std::out_of_range was thrown: ");
}

[[noreturn]] void terminate() noexcept { fail("std::terminate was called"); }

[[noreturn]] void __glibcxx_assert_fail(const char *File, int Line,
                                        const char *Function,
                                        const char *Condition) noexcept {
  fail("%s:%u: %s: Assertion '%s' failed", File, Line, Function, Condition);
}

} // namespace std

extern "C" [[noreturn]] void __cxa_throw_bad_array_new_length() {
  std::__throw_bad_array_new_length();
}
