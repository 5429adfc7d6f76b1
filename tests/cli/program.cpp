// The program under test. It declares what resources.json lists, with the real random and local providers.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <boost/asio/deferred.hpp>
#include <boost/asio/steady_timer.hpp>

#include <costack/costack.hpp>
#include <costack/provider.hpp>
#include <costack/tofu_package.hpp>
#include <costack/value/json.hpp>

namespace {

using namespace costack;

/// Its create writes the file NAME.begun, and ends once there is a file NAME.open.
class Gates final : public Provider {
 public:
  explicit Gates(asio::any_io_executor executor) : executor_(std::move(executor)) {}

  Output<ChangeReply> create(CreateRequest request) override {
    const std::string name(request.urn.name());
    std::ofstream(name + ".begun").put('\n');
    while (!std::filesystem::exists(name + ".open")) {
      if (stopped_) {
        co_return Error::disclosed(Errc::unavailable, "gave up");
      }
      asio::steady_timer timer(executor_, std::chrono::milliseconds(10));
      co_await timer.async_wait(asio::deferred);
    }
    co_return ChangeReply{.state = ObjectState{.id = name, .outputs = request.inputs}};
  }

  Output<ChangeReply> remove(RemoveRequest /*request*/) override { co_return ChangeReply{}; }

  Output<ObjectReply> import_object(ImportRequest request) override {
    co_return ObjectReply{.state = ObjectState{.id = request.id}};
  }

  Output<void> stop() override {
    stopped_ = true;
    co_return;
  }

 private:
  asio::any_io_executor executor_;
  bool stopped_ = false;
};

/// Each entry has a `name`, a `type` and inputs. An input `@NAME` is another's id, and `$KEY` a secret of
/// the configuration.
void declare(Context& ctx) {
  std::ostringstream text;
  text << std::ifstream("resources.json").rdbuf();
  const Value listed = parse_json(text.str()).value();
  std::map<std::string, Resource> declared;
  std::map<std::string, CustomResource> custom;
  const auto resolve = [&](const Value& input) -> Value {
    const std::string word(input.is_string() ? input.as_string() : "");
    if (word.starts_with('@')) {
      return custom.at(word.substr(1)).id();
    }
    return word.starts_with('$') ? Value(ctx.config().require_secret(word.substr(1))) : input;
  };
  for (const Value& entry : listed.as_array()) {
    Map inputs = map_children(entry, resolve).as_object();
    const auto take = [&inputs](std::string_view key) {
      std::string word(inputs.contains(key) ? inputs.at(key).as_string() : "");
      inputs.erase(key);
      return word;
    };
    const std::string name = take("name");
    const std::string type = take("type");
    ResourceOptions options{.protect = inputs.erase("protect")};
    if (const std::string parent = take("parent"); !parent.empty()) {
      options.parent = declared.at(parent);
    }
    if (inputs.erase("only_in_preview") && !ctx.is_preview()) {
      continue;
    }
    if (type == "output") {
      ctx.output(name, inputs.at("value"));
    } else if (type == "print") {
      std::puts(name.c_str());
    } else if (type == "exit") {
      std::exit(0);
    } else if (type == "group") {
      declared.emplace(name, ComponentResource(ctx, "test:index:Group", name, {}, options));
    } else {
      const std::string package = type.substr(0, type.find('_'));
      if (package != "gate") {
        options.package = tofu_package(package, package == "local" ? "2.9.0" : "3.9.0");
      }
      const CustomResource resource(ctx, std::string(package).append(":index:").append(type), name, inputs, options);
      declared.emplace(name, resource);
      custom.emplace(name, resource);
    }
  }
}

Output<std::shared_ptr<Provider>> make_gates(asio::any_io_executor executor, std::optional<Parameterization> /*none*/) {
  co_return std::make_shared<Gates>(executor);
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, declare, {{"gate", make_gates}}); }
