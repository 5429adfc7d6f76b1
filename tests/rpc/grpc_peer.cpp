// gRPC's own library as the other end of a connection. It is a process of its own, since it is not built with the
// sanitizers that the tests may be.
//
//   grpc_peer                             serves, and prints its port
//   grpc_peer ADDRESS METHOD TEXT COPIES  calls with COPIES of TEXT, and prints whether each reply echoes it, then the
//   status

#include <cstdio>
#include <memory>
#include <string>
#include <thread>

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/server_builder.h>
#include <unistd.h>

namespace {

grpc::ByteBuffer to_buffer(const std::string& text) {
  const grpc::Slice slice(text);
  return {&slice, 1};
}

std::string to_text(const grpc::ByteBuffer& buffer) {
  grpc::Slice slice;
  return buffer.DumpToSingleSlice(&slice).ok() ? std::string(slice.begin(), slice.end()) : "";
}

void print(const std::string& line) {
  std::printf("%s\n", line.c_str());
  std::fflush(stdout);
}

// NOLINTBEGIN(readability-identifier-naming)
class Call final : public grpc::ServerGenericBidiReactor {
 public:
  Call(grpc::GenericCallbackServerContext& context, grpc::Server& server) : context_(&context), server_(&server) {
    StartRead(&buffer_);
  }

  void OnReadDone(bool /*ok*/) override {
    if (is("/t/Fail")) {
      Finish({grpc::StatusCode::NOT_FOUND, to_text(buffer_)});
      return;
    }
    if (is("/t/Stop")) {
      std::thread([server = server_] { server->Shutdown(); }).detach();
    }
    StartWrite(&buffer_);
  }

  void OnWriteDone(bool /*ok*/) override {
    if (is("/t/Thrice") && ++writes_ < 3) {
      StartWrite(&buffer_);
    } else if (is("/t/Cancel")) {
      context_->TryCancel();
    } else if (!is("/t/Hold")) {
      Finish(grpc::Status::OK);
    }
  }

  void OnCancel() override {
    if (is("/t/Hold") || is("/t/Cancel")) {
      print("cancelled");
      Finish(grpc::Status::CANCELLED);
    }
  }

  void OnDone() override { delete this; }

 private:
  [[nodiscard]] bool is(const char* method) const { return context_->method() == method; }

  grpc::GenericCallbackServerContext* context_;
  grpc::Server* server_;
  grpc::ByteBuffer buffer_;
  int writes_ = 0;
};

struct Service final : grpc::CallbackGenericService {
  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    return new Call(*context, *server);
  }

  std::unique_ptr<grpc::Server> server;
};
// NOLINTEND(readability-identifier-naming)

void serve() {
  Service service;
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 4);
  builder.SetMaxReceiveMessageSize(-1).RegisterCallbackGenericService(&service);
  service.server = builder.BuildAndStart();
  print(std::to_string(port));
  service.server->Wait();
  ::pause();
}

void call(const std::string& address, const std::string& method, const std::string& text, int copies) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  grpc::GenericStub stub(grpc::CreateCustomChannel("ipv4:" + address, grpc::InsecureChannelCredentials(), arguments));
  grpc::CompletionQueue queue;
  const auto done = [&queue] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  std::string request;
  while (copies-- > 0) {
    request += text;
  }
  grpc::ClientContext context;
  const auto stream = stub.PrepareCall(&context, method, &queue);
  stream->StartCall(&queue);
  done();
  stream->WriteLast(to_buffer(request), {}, &queue);
  done();
  for (grpc::ByteBuffer reply; stream->Read(&reply, &queue), done();) {
    print(to_text(reply) == request ? "same" : "different");
    if (method == "/t/Hold") {
      context.TryCancel();
    }
  }
  grpc::Status status;
  stream->Finish(&status, &queue);
  done();
  print(std::to_string(status.error_code()) + " " + status.error_message());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 5) {
    call(argv[1], argv[2], argv[3], std::stoi(argv[4]));
  } else {
    serve();
  }
}
