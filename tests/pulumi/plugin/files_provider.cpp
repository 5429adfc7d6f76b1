// pulumi-resource-files: a provider of real files, which also misbehaves on request.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <costack/async/promise.hpp>
#include <costack/provider/diff.hpp>
#include <costack/serve.hpp>

namespace {

using namespace costack;
namespace fs = std::filesystem;

std::string text(const Map& properties, std::string_view key) {
  const Value* found = properties.find(key);
  return found != nullptr && found->unwrapped().is_string() ? std::string(found->unwrapped().as_string()) : "";
}

std::string contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return std::move(bytes).str();
}

void journal(const std::string& line) {
  if (const char* const file = std::getenv("PROBE_JOURNAL")) {
    std::ofstream(file, std::ios::app) << line << '\n';
  }
}

void expect(bool condition, const std::string& what) {
  if (!condition) {
    throw Error("expected " + what);
  }
}

/// Like a careless provider, it drops the secrecy of what it echoes. Only its opaque part says where a file is.
class Files final : public Provider {
 public:
  Output<Warnings> configure(ConfigureRequest request) override {
    expect(!request.config.contains("version"), "none of Pulumi's own keys");
    co_return Warnings{};
  }

  Output<CheckReply> check(CheckRequest request) override {
    CheckReply reply{.inputs = request.inputs};
    if (!request.inputs.contains("path")) {
      reply.failures.push_back({PropertyPath().child("path"), "a file needs a path"});
    }
    if (request.inputs.erase("passcode")) {
      reply.without_write_only = request.inputs;
    }
    if (text(request.inputs, "quirk") == "warn") {
      reply.warnings.push_back("think twice about " + text(request.inputs, "content"));
    }
    co_return reply;
  }

  Output<DiffReply> diff(DiffRequest request) override {
    request.inputs.erase("passcode");
    DiffReply reply = co_await Provider::diff(request);
    reply.delete_first = true;
    reply.plan = "write " + text(request.inputs, "path");
    if (reply.changed) {
      reply.planned_outputs = Map{{"path", request.inputs.at("path")}, {"size", Value::computed()}};
    }
    co_return reply;
  }

  Output<ChangeReply> create(CreateRequest request) override {
    const std::string path = text(request.inputs, "path");
    const std::string quirk = text(request.inputs, "quirk");
    ChangeReply reply = write("create", request.inputs, request.plan);
    if (quirk == "crash") {
      std::fputs(("giving up on " + text(request.inputs, "content") + "\n").c_str(), stderr);
      std::_Exit(7);
    } else if (quirk == "wait") {
      co_await stopped().output();
      reply.error = Error("stopped early");
    } else if (quirk == "no-id") {
      reply.state->id.reset();
    } else if (quirk == "inexact") {
      reply.state->outputs.set("serial", inexact);
    } else if (fs::exists(path + ".obstacle")) {
      reply.error = Error("cannot finish writing " + text(request.inputs, "content"));
    }
    co_return reply;
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    expect(path_of(request.prior) == text(request.inputs, "path"), "the same path");
    if (fs::exists(path_of(request.prior) + ".obstacle")) {
      co_return ChangeReply{.state = request.prior, .error = Error("cannot update it")};
    }
    co_return write("update", request.inputs, request.plan);
  }

  Output<ChangeReply> remove(RemoveRequest request) override {
    const std::string quirk = text(request.prior_inputs, "quirk");
    expect(request.prior.id.has_value() == (quirk != "no-id"), "the id that was given");
    expect(quirk != "inexact" || request.prior.outputs.at("serial") == Value(inexact), "the exact number");
    journal("remove " + path_of(request.prior));
    fs::remove(path_of(request.prior));
    co_return ChangeReply{};
  }

  Output<ObjectReply> read(RefreshRequest request) override {
    ObjectReply reply = look(path_of(request.prior), request.prior_inputs);
    if (reply.state) {
      reply.state->id = request.prior.id;
    }
    co_return reply;
  }

  Output<ObjectReply> import_object(ImportRequest request) override { co_return look(request.id, {}); }

  Output<FunctionReply> invoke(FunctionRequest request) override {
    const std::string given = text(request.arguments, "text");
    co_return FunctionReply{.result = {{"text", std::string(given.rbegin(), given.rend())}}};
  }

  Output<void> stop() override {
    stopped().resolve();
    co_return;
  }

 private:
  static constexpr std::int64_t inexact = (std::int64_t{1} << 53U) + 1;
  static constexpr std::string_view opaque_mark = "\xff\xfe";

  [[nodiscard]] bool can_update(std::string_view /*type*/, std::string_view property) const override {
    return property == "content";
  }

  const Promise<void>& stopped() { return stopped_ ? *stopped_ : stopped_.emplace(); }

  static std::string path_of(const ObjectState& state) {
    expect(state.opaque.starts_with(opaque_mark) && !state.outputs.contains("__costack"), "the state that was given");
    return state.opaque.substr(opaque_mark.size());
  }

  static ObjectState state_of(const std::string& path) {
    return {path,
            {{"content", contents(path)}, {"path", path}, {"size", fs::file_size(path)}},
            std::string(opaque_mark) + path};
  }

  static ChangeReply write(const std::string& action, const Map& inputs, const std::string& plan) {
    const std::string path = text(inputs, "path");
    expect(plan == "write " + path, "a plan");
    journal(action + " " + path);
    std::ofstream(path) << text(inputs, "content");
    if (inputs.contains("passcode")) {
      std::ofstream(path + ".passcode") << text(inputs, "passcode");
    }
    return {.state = state_of(path)};
  }

  static ObjectReply look(const std::string& path, Map inputs) {
    if (!fs::exists(path)) {
      return {};
    }
    inputs.set("content", contents(path));
    inputs.set("path", path);
    return {.state = state_of(path), .inputs = std::move(inputs)};
  }

  std::optional<Promise<void>> stopped_;
};

}  // namespace

int main(int argc, char** argv) { return serve(argc, argv, std::make_shared<Files>(), "1.0.0"); }
