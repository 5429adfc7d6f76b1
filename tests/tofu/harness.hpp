#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <catch2/catch.hpp>

#include <costack/async/runtime.hpp>
#include <costack/provider/tofu.hpp>
#include <costack/value/json.hpp>

namespace costack::testing {

namespace asio = boost::asio;
namespace fs = std::filesystem;
using Catch::Contains;

inline Map object(std::string_view json) { return parse_json(json).value().as_object(); }

inline PropertyPath path(std::string_view text) { return PropertyPath::parse(text).value(); }

inline Value at(const Map& map, std::string_view place) { return path(place).get(map).value(); }

inline Map with(Map map, std::string_view place, const Value& value) {
  return path(place).set(std::move(map), value).value().as_object();
}

inline std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

inline fs::path peer(const std::string& name) { return COSTACK_PEERS_DIR "/bin/terraform-provider-" + name; }

/// A folder that goes with the test.
class Scratch {
 public:
  Scratch() {
    std::string name = "/tmp/costack-test-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    folder = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(folder); }

  fs::path script(const fs::path& name, const std::string& text) const {  // NOLINT(modernize-use-nodiscard)
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << "#!/bin/sh\n" << text << '\n';
    fs::permissions(folder / name, fs::perms::owner_all);
    return folder / name;
  }

  fs::path folder;
};

/// One provider, called as an engine would, from a test that waits for each answer.
struct Host : Scratch {
  template <class T>
  Resolution<T> wait(const Output<T>& output) {
    std::optional<Resolution<T>> end;
    output.async_wait(asio::bind_executor(io, [&end](Resolution<T> given) { end = std::move(given); }));
    while (!end) {
      io.run_one();
    }
    return *end;
  }

  template <class T, class... Request>
  Output<T> begin(Output<T> (Provider::*member)(Request...), std::type_identity_t<Request>... request) {
    return runtime.spawn([=, this] { return (*provider.*member)(request...); });
  }

  template <class T, class... Request>
  T ask(Output<T> (Provider::*member)(Request...), std::type_identity_t<Request>... request) {
    const Resolution<T> end = wait(begin(member, request...));
    if (end.failed()) {
      throw end.error();
    }
    if constexpr (!std::is_void_v<T>) {
      return end.value();
    }
  }

  template <class T, class... Request>
  Error refusal(Output<T> (Provider::*member)(Request...), std::type_identity_t<Request>... request) {
    const Resolution<T> end = wait(begin(member, request...));
    REQUIRE(end.failed());
    return end.error();
  }

  Resolution<std::shared_ptr<Provider>> try_launch(TofuOptions options) {
    options.schema_cache = folder / "schemas";
    return wait(runtime.spawn([&] { return launch_tofu_provider(io.get_executor(), options); }));
  }

  void launch(TofuOptions options, Map config = {}) {
    provider = try_launch(std::move(options)).value();
    const CheckReply checked = ask(&Provider::check_config, {.inputs = std::move(config)});
    REQUIRE(checked.failures.empty());
    ask(&Provider::configure, {.config = checked.inputs});
  }

  static ObjectState state_from(const ChangeReply& reply) {
    if (reply.error) {
      throw Error(*reply.error);
    }
    return reply.state.value();
  }

  ObjectState make(const std::string& type, const Map& inputs) {
    const CheckReply checked = ask(&Provider::check, {.type = type, .inputs = inputs});
    INFO((checked.failures.empty() ? "" : checked.failures[0].path.to_string() + ": " + checked.failures[0].reason));
    REQUIRE(checked.failures.empty());
    const DiffReply planned = ask(&Provider::diff, {.type = type, .inputs = checked.inputs});
    return state_from(ask(&Provider::create, {.type = type, .inputs = checked.inputs, .plan = planned.plan}));
  }

  asio::io_context io;
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
  Runtime runtime{io};
  std::shared_ptr<Provider> provider;
};

/// The changes of a diff, such as `+a ~b -c`.
inline std::string summary(const std::vector<PropertyChange>& changes) {
  std::string text;
  for (const PropertyChange& change : changes) {
    text += std::string(text.empty() ? "" : " ") + "+-~"[static_cast<int>(change.kind)] + change.path.to_string();
  }
  return text;
}

}  // namespace costack::testing
