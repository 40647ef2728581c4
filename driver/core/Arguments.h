//===- Arguments.h - Checks of what a client passes -------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ZEP_CORE_ARGUMENTS_H
#define ZEP_CORE_ARGUMENTS_H

#include "Object.h"

namespace zep {

/// The error of a call that breaks one of the numbered rules of real drivers.
class RuleError : public llvm::ErrorInfo<RuleError, ResultError> {
public:
  static inline char ID;

  RuleError(const char *Rule, ze_result_t Code, std::string Text)
      : ErrorInfo(Code, std::move(Text)), Rule(Rule) {}

  const char *Rule; ///< The rule's id in docs/reference/bundled-driver.md.
};

inline Error violation(const char *Rule, ze_result_t Code,
                       const llvm::Twine &Text) {
  return llvm::make_error<RuleError>(Rule, Code, Text.str());
}

/// Formats an address for a message.
std::string formatAddress(const void *Address);

/// An argument that must be a live handle of its kind or, if its type is not a
/// handle, a non-null pointer.
struct Required {
  template <typename T>
  Required(T *Value) : Value(Value), Kind(HandleTraits<T *>::Kind) {}

  bool isValid() const {
    return Value && (Kind == ObjectKind::None ||
                     static_cast<const Object *>(Value)->is(Kind));
  }
  Error check() const { return isValid() ? Error::success() : makeRefusal(); }
  /// Returns the error for an argument that is not valid.
  Error makeRefusal() const;

  const void *Value;
  ObjectKind Kind;
};

/// Checks a handle that may be null.
template <typename Handle> Error checkOptional(Handle Value) {
  return Value ? Required(Value).check() : Error::success();
}

/// Checks an array of handles. The array may be null if it is empty.
template <typename Handle>
Error checkHandles(uint32_t Count, const Handle *Handles) {
  if (Count && !Handles)
    return makeError(ZE_RESULT_ERROR_INVALID_SIZE,
                     "the count is " + llvm::Twine(Count) +
                         ", but the array of " +
                         kindName(HandleTraits<Handle>::Kind) + "s is null");
  for (uint32_t I = 0; I < Count; ++I)
    if (Error Err = Required(Handles[I]).check())
      return Err;
  return Error::success();
}

/// Refuses any bit of \p Flags that is not in \p Known.
Error checkFlags(uint32_t Flags, uint32_t Known);

/// Returns the structure of \p Type in a pNext chain, or null.
template <typename T>
T *findExtension(const void *Chain, ze_structure_type_t Type) {
  auto *Link = static_cast<ze_base_properties_t *>(const_cast<void *>(Chain));
  while (Link && Link->stype != Type)
    Link = static_cast<ze_base_properties_t *>(Link->pNext);
  return reinterpret_cast<T *>(Link);
}

} // namespace zep

#endif
