// pulumi-resource-things: keeps objects as files in the folder THINGS_WORLD, and notes each change in its journal.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <boost/asio/deferred.hpp>
#include <boost/asio/steady_timer.hpp>

#include <costack/async/operation.hpp>
#include <costack/async/values.hpp>
#include <costack/serve.hpp>
#include <costack/value/json.hpp>

namespace {

using namespace costack;
namespace fs = std::filesystem;

std::string text(const Map& properties, std::string_view key) {
  const Value* found = properties.find(key);
  return found != nullptr && found->unwrapped().is_string() ? std::string(found->unwrapped().as_string()) : "";
}

/// A thing's id is its `label` and a serial number. Its `shape` and `anchor` are fixed, and so is the region that the
/// provider put it in. A file `faults/ACTION-LABEL` makes that call fail, and `faults/hold-LABEL` holds a create up.
class Things final : public Provider {
 public:
  Things(boost::asio::any_io_executor executor, fs::path world)
      : executor_(std::move(executor)), world_(std::move(world)) {}

  Output<DiffReply> diff_config(DiffRequest request) override {
    DiffReply reply = co_await Provider::diff_config(request);
    for (const PropertyChange& change : reply.changes) {
      if (change.path.to_string() == "region") {
        reply.replace.push_back(change.path);
      }
    }
    co_return reply;
  }

  Output<Warnings> configure(ConfigureRequest request) override {
    region_ = text(request.config, "region");
    if (request.config.contains("token")) {
      std::ofstream(world_ / "token") << text(request.config, "token");
    }
    co_return Warnings{};
  }

  Output<ChangeReply> create(CreateRequest request) override {
    const std::string label = text(request.inputs, "label");
    begin("create", label, request.inputs);
    std::string id;
    for (int serial = 1; id.empty() || fs::exists(world_ / "ids" / id); ++serial) {
      id = label + "-" + std::to_string(serial);
    }
    std::ofstream(world_ / "ids" / id).put('\n');
    ChangeReply reply{.state = write("create", id, request.inputs)};
    for (boost::asio::steady_timer pause(executor_); is_faulty("hold", label);) {
      pause.expires_after(std::chrono::milliseconds(20));
      co_await pause.async_wait(boost::asio::deferred);
    }
    if (is_faulty("finish", label)) {
      reply.error = Error("cannot finish " + label);
    }
    co_return reply;
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    const std::string id = request.prior.id.value();
    begin("update", id, request.inputs);
    if (!fs::exists(file_of(id))) {
      co_return Error("there is no " + id);
    }
    co_return ChangeReply{.state = write("update", id, request.inputs)};
  }

  Output<ChangeReply> remove(RemoveRequest request) override {
    const std::string id = request.prior.id.value();
    begin("delete", id, request.prior_inputs);
    fs::remove(file_of(id));
    note("delete", id);
    co_return ChangeReply{};
  }

  Output<ObjectReply> read(RefreshRequest request) override { co_return look(request.prior.id.value()); }
  Output<ObjectReply> import_object(ImportRequest request) override { co_return look(request.id); }

 private:
  [[nodiscard]] bool can_update(std::string_view /*type*/, std::string_view property) const override {
    return property != "shape" && property != "anchor";
  }

  [[nodiscard]] fs::path file_of(const std::string& id) const { return world_ / "objects" / id; }

  [[nodiscard]] bool is_faulty(const std::string& action, const std::string& label) const {
    return fs::exists(world_ / "faults" / (action + "-" + label));
  }

  void note(const std::string& action, const std::string& subject) const {
    std::ofstream(world_ / "journal", std::ios::app) << action + " " + subject + " @" + region_ + "\n";
  }

  void begin(const std::string& action, const std::string& subject, const Map& inputs) const {
    if (is_faulty(action, text(inputs, "label"))) {
      note("refuse-" + action, subject);
      throw Error("cannot " + action + " " + subject + " with " + text(inputs, "value"));
    }
  }

  [[nodiscard]] ObjectState write(const std::string& action, const std::string& id, const Map& inputs) const {
    std::ofstream(file_of(id)) << to_json(inputs, {.secrets = JsonSecrets::reveal}).value();
    note(action, id);
    return {id, inputs, "opaque " + id};
  }

  [[nodiscard]] ObjectReply look(const std::string& id) const {
    std::ostringstream bytes;
    if (!(bytes << std::ifstream(file_of(id)).rdbuf())) {
      return {};
    }
    const Value inputs = parse_json(bytes.str()).value();
    return {.state = ObjectState{id, inputs.as_object(), "opaque " + id}, .inputs = inputs.as_object()};
  }

  boost::asio::any_io_executor executor_;
  fs::path world_;
  std::string region_;
};

}  // namespace

int main(int argc, char** argv) {
  const char* const world = std::getenv("THINGS_WORLD");
  return serve(
      argc, argv,
      [world](boost::asio::any_io_executor executor, const std::optional<Parameterization>& /*package*/) {
        return ready(std::shared_ptr<Provider>(std::make_shared<Things>(executor, world == nullptr ? "" : world)));
      },
      "1.0.0");
}
