// pulumi-resource-brittle: keeps its objects as files in world/objects, and breaks where the file `trap` says.

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <costack/async/values.hpp>
#include <costack/serve.hpp>
#include <costack/value/json.hpp>

namespace {

using namespace costack;
namespace fs = std::filesystem;

/// Reads `HARM CALLS N MOMENT`, such as `engine changes 3 after`. When it springs, it describes the call in `sprung`.
class Trap {
 public:
  Trap() { std::ifstream("trap") >> harm_ >> calls_ >> countdown_ >> moment_; }

  template <class Effect>
  auto around(const std::string& call, const Urn& urn, Effect effect) {
    const bool counts = calls_ == "all" || call == "creating" || call == "updating" || call == "deleting";
    const bool is_due = counts && --countdown_ == 0;
    if (is_due && moment_ == "before") {
      spring(call, urn);
    }
    auto reply = effect();
    if (is_due && moment_ == "after") {
      spring(call, urn);
    }
    return reply;
  }

 private:
  void spring(const std::string& call, const Urn& urn) const {
    fs::remove("trap");
    std::ofstream("sprung") << call << ' ' << urn.name();
    if (harm_ == "provider") {
      std::raise(SIGKILL);
    } else if (harm_ == "engine" && ::getppid() == engine_) {
      ::kill(engine_, SIGKILL);
    }
    // Deaf to its connection meanwhile, so that an orphan would not end of its own accord.
    while (fs::exists("sprung")) {
      ::usleep(5000);
    }
  }

  pid_t engine_ = ::getppid();
  std::string harm_;
  std::string calls_;
  int countdown_ = 0;
  std::string moment_;
};

fs::path file_of(std::string_view id) { return fs::path("world/objects") / id; }

ObjectReply look(const std::string& id) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(file_of(id)).rdbuf())) {
    return {};
  }
  const Map inputs = parse_json(bytes.str()).value().as_object();
  return {.state = ObjectState{id, inputs}, .inputs = inputs};
}

ChangeReply store(const std::string& id, const Map& inputs) {
  std::ofstream(file_of(id)) << to_json(inputs).value();
  return {.state = ObjectState{id, inputs}};
}

bool any_object_has(std::string_view property, const Value& wanted) {
  return std::ranges::any_of(fs::directory_iterator("world/objects"), [&](const fs::directory_entry& file) {
    const Map inputs = look(file.path().filename()).inputs.value();
    return inputs.contains(property) && inputs.at(property) == wanted;
  });
}

/// As strict as a cloud: an `anchor` is the id of an object that must exist for as long as this one does, and no two
/// objects have the same `address`. No id is used twice.
class Brittle final : public Provider {
 public:
  Output<Warnings> configure(ConfigureRequest request) override {
    co_return trap_.around("configuring", request.urn, [] { return Warnings(); });
  }

  Output<CheckReply> check(CheckRequest request) override {
    return trap_.around("checking", request.urn, [&] { return Provider::check(request); });
  }

  Output<DiffReply> diff(DiffRequest request) override {
    return trap_.around("planning", request.urn, [&] { return Provider::diff(request); });
  }

  Output<ChangeReply> create(CreateRequest request) override {
    const Map& inputs = request.inputs;
    if (inputs.contains("anchor") && !fs::exists(file_of(inputs.at("anchor").as_string()))) {
      co_return Error("its anchor does not exist");
    }
    if (inputs.contains("address") && any_object_has("address", inputs.at("address"))) {
      co_return Error("its address is taken");
    }
    co_return trap_.around("creating", request.urn, [&] {
      std::ofstream("world/serial", std::ios::app).put('.');
      const std::string serial = std::to_string(fs::file_size("world/serial"));
      return store(std::string(inputs.at("label").as_string()) + "-" + serial, inputs);
    });
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    if (!fs::exists(file_of(*request.prior.id))) {
      co_return Error("it does not exist");
    }
    co_return trap_.around("updating", request.urn, [&] { return store(*request.prior.id, request.inputs); });
  }

  Output<ChangeReply> remove(RemoveRequest request) override {
    if (!fs::exists(file_of(*request.prior.id))) {
      co_return Error("it does not exist");
    }
    if (any_object_has("anchor", *request.prior.id)) {
      co_return Error("it is in use");
    }
    trap_.around("deleting", request.urn, [&] { return fs::remove(file_of(*request.prior.id)); });
    co_return ChangeReply{};
  }

  Output<ObjectReply> read(RefreshRequest request) override {
    co_return trap_.around("reading", request.urn, [&] { return look(*request.prior.id); });
  }

  Output<ObjectReply> import_object(ImportRequest request) override {
    co_return trap_.around("importing", request.urn, [&] { return look(request.id); });
  }

 private:
  [[nodiscard]] bool can_update(std::string_view /*type*/, std::string_view property) const override {
    return property == "link";
  }

  Trap trap_;
};

}  // namespace

int main(int argc, char** argv) {
  // Only the engine's disk is full.
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_FSIZE, &limit);
  // The lock shows that this process lives.
  if (::flock(::open("alive", O_RDONLY | O_CLOEXEC), LOCK_SH) != 0) {
    return 1;
  }
  return serve(argc, argv, std::make_shared<Brittle>(), "1.0.0");
}
