//===- Protocol.cpp - Messages between driver and compiler ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Protocol.h"

#include <cerrno>
#include <sys/socket.h>

namespace zep::compiler {

/// Calls \p Transfer, which is send or recv, until all \p Size bytes are done.
template <typename ByteT>
static bool transferAll(auto Transfer, int Socket, ByteT *Bytes, size_t Size,
                        int Flags) {
  while (Size) {
    ssize_t Done = Transfer(Socket, Bytes, Size, Flags);
    // EAGAIN is the end of a time-out that was set on the socket.
    if (Done < 0 && (errno == EINTR || errno == EAGAIN))
      continue;
    if (Done <= 0)
      return false;
    Bytes += Done;
    Size -= Done;
  }
  return true;
}

bool sendMessage(int Socket, llvm::StringRef Payload) {
  ArchiveWriter Write;
  Write('\0', Payload);
  return transferAll(send, Socket, Write.Bytes.data(), Write.Bytes.size(),
                     MSG_NOSIGNAL);
}

std::optional<std::string> receiveMessage(int Socket, std::string &Printed) {
  auto Receive = [&](void *To, size_t Size) {
    return transferAll(recv, Socket, static_cast<char *>(To), Size, 0);
  };
  for (char Next = 0;; Printed += Next) {
    if (!Receive(&Next, 1))
      return std::nullopt;
    if (!Next)
      break;
  }
  // A size beyond all reason shows that the zero was part of printed text.
  uint64_t Size = 0;
  if (!Receive(&Size, sizeof(Size)) || Size >> 40)
    return std::nullopt;
  std::string Payload(Size, '\0');
  if (!Receive(Payload.data(), Size))
    return std::nullopt;
  return Payload;
}

} // namespace zep::compiler
