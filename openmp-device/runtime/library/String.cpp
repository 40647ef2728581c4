//===- String.cpp - <string.h> and <strings.h> ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass omp-define-library supplies memcpy, memmove and memset.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

using namespace omprt;

namespace {

INLINE char *asResult(const void *Place) {
  return static_cast<char *>(const_cast<void *>(Place));
}

/// Copies `Size` bytes, and returns the end of the copy.
INLINE char *copy(void *To, const void *From, size_t Size) {
  return static_cast<char *>(__builtin_memcpy(To, From, Size)) + Size;
}

/// Copies `Length` characters and adds a null, whose place it returns.
INLINE char *copyText(char *To, const char *From, size_t Length) {
  char *End = copy(To, From, Length);
  *End = 0;
  return End;
}

INLINE char *copyPadded(char *To, const char *From, size_t Size) {
  size_t Length = boundedLength(From, Size);
  char *End = copy(To, From, Length);
  __builtin_memset(End, 0, Size - Length);
  return End;
}

/// Copies as much of `From` as fits with a null, and returns its whole length.
INLINE size_t copyTruncated(char *To, const char *From, size_t Size) {
  size_t Length = strlen(From);
  if (Size)
    copyText(To, From, min(Length, Size - 1));
  return Length;
}

INLINE char *duplicate(const char *Text, size_t Length) {
  auto *Copy = static_cast<char *>(malloc(Length + 1));
  if (Copy)
    copyText(Copy, Text, Length);
  return Copy;
}

template <bool IgnoresCase>
INLINE int compare(const char *Left, const char *Right, size_t Limit) {
  for (size_t I = 0; I < Limit; ++I) {
    int L = uint8_t(Left[I]), R = uint8_t(Right[I]);
    int Difference = IgnoresCase ? toLower(L) - toLower(R) : L - R;
    if (Difference || !L)
      return Difference;
  }
  return 0;
}

template <bool IgnoresCase>
INLINE char *findText(const char *Text, const char *Wanted) {
  for (size_t Length = strlen(Wanted);; ++Text) {
    if (compare<IgnoresCase>(Text, Wanted, Length) == 0)
      return asResult(Text);
    if (!*Text)
      return nullptr;
  }
}

/// The first `C` in `Text`, or else its null.
INLINE char *findOrEnd(const char *Text, int C) {
  while (*Text && *Text != char(C))
    ++Text;
  return asResult(Text);
}

INLINE char *findLast(const void *Memory, int C, size_t Size) {
  const auto *Bytes = static_cast<const char *>(Memory);
  while (Size--)
    if (Bytes[Size] == char(C))
      return asResult(Bytes + Size);
  return nullptr;
}

/// The length of the start of `Text` that is all in `Set`, or all outside it.
INLINE size_t span(const char *Text, const char *Set, bool Inside) {
  size_t Length = 0;
  while (Text[Length] && (*findOrEnd(Set, Text[Length]) != 0) == Inside)
    ++Length;
  return Length;
}

INLINE char *takeToken(char *Text, const char *Separators, char **Rest) {
  char *Token = Text ? Text : *Rest;
  Token += span(Token, Separators, true);
  char *End = Token + span(Token, Separators, false);
  *Rest = *End ? End + 1 : End;
  if (*End)
    *End = 0;
  return End == Token ? nullptr : Token;
}

} // namespace

extern "C" {

//===-- Memory ------------------------------------------------------------===//

int memcmp(const void *Left, const void *Right, size_t Size) {
  const auto *L = static_cast<const unsigned char *>(Left);
  const auto *R = static_cast<const unsigned char *>(Right);
  for (size_t I = 0; I < Size; ++I)
    if (L[I] != R[I])
      return L[I] - R[I];
  return 0;
}

void *memchr(const void *Memory, int C, size_t Size) {
  for (const auto *At = static_cast<const char *>(Memory); Size; ++At, --Size)
    if (*At == char(C))
      return asResult(At);
  return nullptr;
}

void *memrchr(const void *Memory, int C, size_t Size) {
  return findLast(Memory, C, Size);
}

void *memmem(const void *Memory, size_t Size, const void *Wanted,
             size_t Length) {
  for (const char *At = asResult(Memory); Length <= Size; ++At, --Size) {
    if (memcmp(At, Wanted, Length) == 0)
      return asResult(At);
  }
  return nullptr;
}

void *mempcpy(void *To, const void *From, size_t Size) {
  return copy(To, From, Size);
}

void *memccpy(void *To, const void *From, int C, size_t Size) {
  char *Last = asResult(memchr(From, C, Size));
  char *End = copy(To, From, Last ? Last + 1 - asResult(From) : Size);
  return Last ? End : nullptr;
}

int bcmp(const void *Left, const void *Right, size_t Size) {
  return memcmp(Left, Right, Size);
}
void bcopy(const void *From, void *To, size_t Size) {
  __builtin_memmove(To, From, Size);
}
void bzero(void *Memory, size_t Size) { __builtin_memset(Memory, 0, Size); }

//===-- Measuring and comparing -------------------------------------------===//

size_t strlen(const char *Text) { return boundedLength(Text, SIZE_MAX); }
size_t strnlen(const char *Text, size_t Limit) {
  return boundedLength(Text, Limit);
}

int strncmp(const char *Left, const char *Right, size_t Limit) {
  return compare<false>(Left, Right, Limit);
}
int strcmp(const char *Left, const char *Right) {
  return compare<false>(Left, Right, SIZE_MAX);
}
int strcoll(const char *Left, const char *Right) { return strcmp(Left, Right); }
int strncasecmp(const char *Left, const char *Right, size_t Limit) {
  return compare<true>(Left, Right, Limit);
}
int strcasecmp(const char *Left, const char *Right) {
  return compare<true>(Left, Right, SIZE_MAX);
}

//===-- Copying -----------------------------------------------------------===//

char *stpcpy(char *To, const char *From) {
  return copyText(To, From, strlen(From));
}
char *strcpy(char *To, const char *From) {
  copyText(To, From, strlen(From));
  return To;
}
char *stpncpy(char *To, const char *From, size_t Size) {
  return copyPadded(To, From, Size);
}
char *strncpy(char *To, const char *From, size_t Size) {
  copyPadded(To, From, Size);
  return To;
}
size_t strlcpy(char *To, const char *From, size_t Size) {
  return copyTruncated(To, From, Size);
}
size_t strxfrm(char *To, const char *From, size_t Size) {
  return copyTruncated(To, From, Size);
}

char *strncat(char *To, const char *From, size_t Limit) {
  copyText(To + strlen(To), From, boundedLength(From, Limit));
  return To;
}
char *strcat(char *To, const char *From) { return strncat(To, From, SIZE_MAX); }
size_t strlcat(char *To, const char *From, size_t Size) {
  size_t Used = boundedLength(To, Size);
  return Used + copyTruncated(To + Used, From, Size - Used);
}

char *strdup(const char *Text) { return duplicate(Text, strlen(Text)); }
char *strndup(const char *Text, size_t Limit) {
  return duplicate(Text, boundedLength(Text, Limit));
}

//===-- Searching ---------------------------------------------------------===//

char *strchrnul(const char *Text, int C) { return findOrEnd(Text, C); }
char *strchr(const char *Text, int C) {
  char *Found = findOrEnd(Text, C);
  return *Found == char(C) ? Found : nullptr;
}
char *strrchr(const char *Text, int C) {
  return findLast(Text, C, strlen(Text) + 1);
}
char *index(const char *Text, int C) { return strchr(Text, C); }
char *rindex(const char *Text, int C) { return strrchr(Text, C); }

char *strstr(const char *Text, const char *Wanted) {
  return findText<false>(Text, Wanted);
}
char *strcasestr(const char *Text, const char *Wanted) {
  return findText<true>(Text, Wanted);
}

size_t strspn(const char *Text, const char *Set) {
  return span(Text, Set, true);
}
size_t strcspn(const char *Text, const char *Set) {
  return span(Text, Set, false);
}
char *strpbrk(const char *Text, const char *Set) {
  Text += span(Text, Set, false);
  return *Text ? asResult(Text) : nullptr;
}

char *strtok_r(char *Text, const char *Separators, char **Rest) {
  return takeToken(Text, Separators, Rest);
}
char *strtok(char *Text, const char *Separators) {
  static char *Rest;
  return takeToken(Text, Separators, &Rest);
}
char *strsep(char **Rest, const char *Separators) {
  char *Token = *Rest;
  if (!Token)
    return nullptr;
  char *End = strpbrk(Token, Separators);
  *Rest = End ? End + 1 : nullptr;
  if (End)
    *End = 0;
  return Token;
}

int ffs(int Bits) { return __builtin_ffs(Bits); }
int ffsl(long Bits) { return __builtin_ffsl(Bits); }
int ffsll(long long Bits) { return __builtin_ffsll(Bits); }

//===-- Errors ------------------------------------------------------------===//

/// The texts of the errors from 0 on, each with a null, and then an empty one.
/// The pass omp-link-library takes them from the host's C library.
extern const char __omp_error_texts[];

const char *strerror(int Number) {
  const char *Text = __omp_error_texts;
  for (unsigned Left = Number; Left && *Text; --Left)
    Text += strlen(Text) + 1;
  return *Text ? Text : "Unknown error";
}

} // extern "C"
