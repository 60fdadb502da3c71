#include "link.hpp"

#include <arpa/inet.h>
#include <google/protobuf/message.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <thread>

namespace simscout::detail {
namespace {

const std::string https = "https://";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string trimmed(const std::string& text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address)) return ntohl(address.s_addr) >> 24 == 127;
  return host == "localhost" || host == "[::1]";
}

std::string stored_token() {
  std::string state = variable("XDG_STATE_HOME");
  if (state.empty()) state = variable("HOME") + "/.local/state";
  return trimmed(read_file(state + "/simscout/token"));
}

std::shared_ptr<grpc::ChannelCredentials> tls(const std::string& ca_file) {
  grpc::SslCredentialsOptions options;
  if (!ca_file.empty()) {
    options.pem_root_certs = read_file(ca_file);
    if (options.pem_root_certs.find("-----BEGIN CERTIFICATE") == std::string::npos) {
      throw Error(ca_file + ": cannot read a PEM certificate from it. Check SIMSCOUT_CA_FILE.");
    }
  }
  return grpc::SslCredentials(options);
}

bool is_transient(grpc::StatusCode code) {
  return code == grpc::UNAVAILABLE || code == grpc::DEADLINE_EXCEEDED || code == grpc::CANCELLED;
}

}  // namespace

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Link::Link(const std::string& address, const Options& options)
    : token_(options.token), patience_(options.patience_seconds), limit_(options.wait_seconds) {
  const bool is_tls = address.rfind(https, 0) == 0;
  target_ = address.substr(is_tls ? https.size() : 0);
  if (is_tls && !target_.empty() && target_.back() == '/') target_.pop_back();
  if (target_.empty() || target_.find_first_of("/ ") != std::string::npos) {
    throw Error('"' + address + "\" is no address. Write HOST:PORT, or https://HOST:PORT for TLS.");
  }
  if (target_.back() == ']' || target_.find(':') == std::string::npos) target_ += ":7340";
  advice_ = is_tls ? "Check that it runs with TLS, and that SIMSCOUT_CA_FILE vouches for it."
                   : "Check that it is running; with TLS, write https://.";
  is_loopback_ = is_loopback(target_.substr(0, target_.rfind(':')));

  if (const auto given = trimmed(variable("SIMSCOUT_TOKEN")); !token_ && !given.empty()) {
    token_ = given;
  }
  // gRPC would end the whole program over such a header.
  for (const char character : token_.value_or("")) {
    if (character < ' ' || character > '~') throw Error("A token is printable ASCII. Check yours.");
  }

  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // http_proxy would capture even 127.0.0.1
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetMaxReceiveMessageSize(1 << 26);
  const auto credentials = is_tls ? tls(options.ca_file.value_or(variable("SIMSCOUT_CA_FILE")))
                                  : grpc::InsecureChannelCredentials();
  channel_ = grpc::CreateCustomChannel("dns:///" + target_, credentials, arguments);
}

void Link::call(const std::string& rpc, const Message& request, Message& reply, double timeout) {
  std::optional<double> failing_since;
  bool has_warned = false;
  while (true) {
    const grpc::Status status = send(rpc, request, reply, timeout);
    if (status.ok()) break;
    if (!is_transient(status.error_code())) throw Error(status.error_message());
    if (!failing_since) failing_since = seconds_now();
    const double outage = seconds_now() - *failing_since;
    const std::string complaint =
        "No answer from the server at " + target_ + " (" + status.error_message() + "). " + advice_;
    if (outage >= limit_) throw Error(complaint);
    if (outage > 1 && !std::exchange(has_warned, true)) {
      std::fprintf(stderr, "%s Still trying.\n", complaint.c_str());
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(std::min(0.05 + outage / 4, 1.0)));
  }
  limit_ = patience_;
}

bool Link::attempt(const std::string& rpc, const Message& request, Message& reply, double timeout) {
  return send(rpc, request, reply, timeout).ok();
}

grpc::Status Link::send(const std::string& rpc, const Message& request, Message& reply,
                        double timeout) {
  // gRPC gets on with reconnecting only while some thread waits on it.
  channel_->WaitForConnected(std::chrono::system_clock::now() + std::chrono::milliseconds(250));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() +
                       std::chrono::milliseconds(static_cast<long>(timeout * 1000)));
  // Read each time, since a local server may only now have made its token.
  const std::string token = token_ ? *token_ : is_loopback_ ? stored_token() : "";
  context.AddMetadata("authorization", "Bearer " + token);

  const std::string method = "/simscout.v1.StudyService/" + rpc;
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call = grpc::TemplatedGenericStub<Message, Message>(channel_).PrepareUnaryCall(
      &context, method, request, &queue);
  call->StartCall();
  call->Finish(&reply, &status, &status);
  void* tag;
  bool is_done;
  queue.Next(&tag, &is_done);
  return status;
}

}  // namespace simscout::detail
