//===- DescriptorServer.cpp - Passing file descriptors --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "DescriptorServer.h"

#include "support/Thread.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/RandomNumberGenerator.h"

#include <cstring>
#include <sys/socket.h>
#include <sys/un.h>

using namespace llvm;

namespace offload {
namespace {

constexpr timeval ReplyTimeout{.tv_sec = 30};

enum class Verdict : uint8_t { No, Yes, YesWithFile, OtherUser };

struct SocketAddress {
  SocketAddress() = default;
  explicit SocketAddress(const DescriptorServer::Name &Name) {
    // A leading zero byte makes the name abstract, so it has no file.
    std::string Text = '\0' + ("liboffload-ipc-" + toHex(Name));
    llvm::copy(Text, Raw.sun_path);
    Size += Text.size();
  }
  const sockaddr *get() const {
    return reinterpret_cast<const sockaddr *>(&Raw);
  }

  sockaddr_un Raw{AF_UNIX};
  /// With this size, bind() picks a name.
  socklen_t Size = sizeof(Raw.sun_family);
};

struct Datagram {
  SocketAddress From;
  bool IsWhole = false, IsFromOurUser = false;
  OwnedFile File;
};

Error makeSocketError(const char *Call) {
  std::string Why = sys::StrError();
  return makeError(OL_ERRC_HOST_IO, Twine(Call) + " failed: " + Why);
}

Expected<OwnedFile> openSocket(const SocketAddress &At) {
  OwnedFile Socket(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!Socket)
    return makeSocketError("socket");
  int On = 1;
  if (setsockopt(Socket.get(), SOL_SOCKET, SO_PASSCRED, &On, sizeof(On)))
    return makeSocketError("setsockopt");
  if (bind(Socket.get(), At.get(), At.Size))
    return makeSocketError("bind");
  return Socket;
}

/// Receives one datagram. On failure, returns nothing and sets errno.
std::optional<Datagram> receive(int Socket, void *Data, size_t Size) {
  Datagram Got;
  iovec Bytes{Data, Size};
  alignas(cmsghdr) char
      Control[CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(int))];
  msghdr Header{&Got.From.Raw, sizeof(Got.From.Raw), &Bytes, 1,
                Control,       sizeof(Control)};
  ssize_t Count =
      sys::RetryAfterSignal(-1, recvmsg, Socket, &Header, MSG_CMSG_CLOEXEC);
  if (Count < 0)
    return std::nullopt;
  Got.From.Size = Header.msg_namelen;
  Got.IsWhole = size_t(Count) == Size;
  for (cmsghdr *Part = CMSG_FIRSTHDR(&Header); Part;
       Part = CMSG_NXTHDR(&Header, Part)) {
    if (Part->cmsg_type == SCM_CREDENTIALS) {
      ucred Sender{};
      std::memcpy(&Sender, CMSG_DATA(Part), sizeof(Sender));
      Got.IsFromOurUser = Sender.uid == getuid();
    } else if (Part->cmsg_type == SCM_RIGHTS) {
      for (size_t At = 0; CMSG_LEN(At) < Part->cmsg_len; At += sizeof(int)) {
        int Descriptor = -1;
        std::memcpy(&Descriptor, CMSG_DATA(Part) + At, sizeof(int));
        Got.File = OwnedFile(Descriptor);
      }
    }
  }
  return Got;
}

/// Sends a reply without blocking. If that fails, the client times out.
void reply(int Socket, SocketAddress To, Verdict What, int File = -1) {
  iovec Bytes{&What, sizeof(What)};
  alignas(cmsghdr) char Control[CMSG_SPACE(sizeof(int))] = {};
  msghdr Header{&To.Raw, To.Size, &Bytes, 1};
  if (File >= 0) {
    Header.msg_control = Control;
    Header.msg_controllen = sizeof(Control);
    cmsghdr *Part = CMSG_FIRSTHDR(&Header);
    Part->cmsg_len = CMSG_LEN(sizeof(int));
    Part->cmsg_level = SOL_SOCKET;
    Part->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(Part), &File, sizeof(int));
  }
  sendmsg(Socket, &Header, MSG_DONTWAIT | MSG_NOSIGNAL);
}

} // namespace

Expected<std::unique_ptr<DescriptorServer>>
DescriptorServer::start(AnswerFn Look) {
  std::unique_ptr<DescriptorServer> Server(new DescriptorServer);
  if (std::error_code Why = getRandomBytes(Server->Own.data(), sizeof(Name)))
    return addContext("reading random bytes", errorCodeToError(Why),
                      OL_ERRC_HOST_IO);
  if (Error Err =
          openSocket(SocketAddress(Server->Own)).moveInto(Server->Socket))
    return Err;
  Server->Thread = startThread(
      [Self = Server.get(), Look = std::move(Look)] { Self->serve(Look); });
  return Server;
}

DescriptorServer::~DescriptorServer() {
  if (!Thread.joinable())
    return;
  Stopping = true;
  // Wake the thread. If the socket is too full for this, the thread is awake.
  reply(Socket.get(), SocketAddress(Own), Verdict::No);
  Thread.join();
  // A forked child may keep the socket open without answering. After a
  // shutdown, clients fail at once.
  shutdown(Socket.get(), SHUT_RD);
}

void DescriptorServer::serve(const AnswerFn &Look) {
  while (true) {
    Question What{};
    std::optional<Datagram> Got = receive(Socket.get(), &What, sizeof(What));
    if (Stopping || (!Got && errno != ENOMEM))
      return;
    if (!Got || !Got->IsWhole)
      continue;
    if (!Got->IsFromOurUser)
      reply(Socket.get(), Got->From, Verdict::OtherUser);
    else if (Answer File = Look(What))
      reply(Socket.get(), Got->From,
            *File ? Verdict::YesWithFile : Verdict::Yes, File->get());
    else
      reply(Socket.get(), Got->From, Verdict::No);
  }
}

Expected<std::optional<OwnedFile>> DescriptorServer::ask(const Name &Server,
                                                         const Question &What) {
  Expected<OwnedFile> Opened = openSocket({});
  if (!Opened)
    return addContext("cannot be asked", Opened.takeError());
  int Socket = Opened->get();
  for (int Option : {SO_SNDTIMEO, SO_RCVTIMEO})
    setsockopt(Socket, SOL_SOCKET, Option, &ReplyTimeout, sizeof(timeval));

  SocketAddress To(Server);
  Verdict Said = Verdict::No;
  std::optional<Datagram> Got;
  if (connect(Socket, To.get(), To.Size) == 0 &&
      sys::RetryAfterSignal(-1, send, Socket, &What, sizeof(What),
                            MSG_NOSIGNAL) >= 0)
    Got = receive(Socket, &Said, sizeof(Said));
  if (!Got && errno == EAGAIN)
    return makeError(OL_ERRC_HOST_IO, "has not answered in " +
                                          Twine(ReplyTimeout.tv_sec) + " s");
  if (!Got && errno != ECONNREFUSED && errno != EPIPE)
    return addContext("cannot be asked", makeSocketError("the socket"));
  if (Said == Verdict::OtherUser)
    return makeError(OL_ERRC_INVALID_ARGUMENT,
                     "is another user's, and shares only with that user");
  // Once the server has gone, anyone may take its name.
  if (!Got || !Got->IsFromOurUser)
    return makeError(OL_ERRC_NOT_FOUND,
                     "has ended or called olShutDown, or is on another node or "
                     "in another network namespace");
  if (Said == Verdict::YesWithFile && !Got->File)
    return makeError(OL_ERRC_OUT_OF_RESOURCES,
                     "sent a file, but this process may open no more");
  if (Said == Verdict::No)
    return std::nullopt;
  return std::move(Got->File);
}

} // namespace offload
